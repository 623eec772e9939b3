# Written by samepy. Stands in for the CMake module of the same name.

if(NOT COMMAND _samepy_search)
  # A sub-build that was handed the module path, and nothing else.
  include("${CMAKE_CURRENT_LIST_DIR}/../enter.cmake")
endif()

get_filename_component(_samepy_package "${CMAKE_CURRENT_LIST_FILE}" NAME_WE)
string(SUBSTRING "${_samepy_package}" 4 -1 _samepy_package)
# Policies are the caller's here, and samepy's own inside its functions.
set(_samepy_numpy_policy "")
if(POLICY CMP0201)
  cmake_policy(GET CMP0201 _samepy_numpy_policy)
endif()

_samepy_search(${_samepy_package})
if(_samepy_module)
  _samepy_lend(${_samepy_package})
  _samepy_allow_deprecated_modules()
  include("${_samepy_module}")
  _samepy_take_back("${CMAKE_CURRENT_LIST_FILE}")
else()
  _samepy_answer(${_samepy_package})
  if(
    TARGET ${_samepy_package}::Module
    OR TARGET ${_samepy_package}::SABIModule
    OR TARGET ${_samepy_package}::Python
  )
    # Defined here, because a target records the policies in force where it is made.
    if(NOT COMMAND ${_samepy_package}_add_library)
      function(${_samepy_package}_add_library name)
        _samepy_plan_library(${CMAKE_CURRENT_FUNCTION} ${ARGV})
        if(type)
          add_library(${name} ${type} ${sources})
          target_link_libraries(${name} PRIVATE ${p}::${needs})
          _samepy_finish_library(${name})
        endif()
      endfunction()
    endif()
  endif()
endif()

unset(_samepy_advice)
unset(_samepy_facts)
unset(_samepy_module)
unset(_samepy_numpy_policy)
unset(_samepy_package)
