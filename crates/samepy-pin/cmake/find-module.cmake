# Written by samepy. Stands in for CMake's module, or a package configuration, of the same name.

if(NOT COMMAND _samepy_search)
  # A sub-build that was handed the module path, and nothing else.
  include("${CMAKE_CURRENT_LIST_DIR}/../enter.cmake")
endif()

string(
  REGEX MATCH
  "Python(3|Interp|Libs)?(Config)?[.]cmake$"
  _samepy_package
  "${CMAKE_CURRENT_LIST_FILE}"
)
set(_samepy_package "Python${CMAKE_MATCH_1}")
_samepy_return_search_path(${_samepy_package})
# Policies are the caller's here, and samepy's own inside its functions.
set(_samepy_numpy_policy "")
if(POLICY CMP0201)
  cmake_policy(GET CMP0201 _samepy_numpy_policy)
endif()

_samepy_search(${_samepy_package})
if(_samepy_module)
  _samepy_require(hand-over _samepy_lend)
  _samepy_lend(${_samepy_package} "${_samepy_python}")
  list(APPEND _samepy_running "${_samepy_module}")
  _samepy_allow_deprecated_modules(${_samepy_package})
  include("${_samepy_module}")
  # The module may have searched too, and changed the variables of this file.
  _samepy_take_back("${CMAKE_CURRENT_LIST_FILE}")
elseif(_samepy_package MATCHES "Interp|Libs")
  _samepy_require(answer-legacy _samepy_answer_legacy)
  _samepy_answer_legacy(${_samepy_package} ${_samepy_python})
else()
  _samepy_answer(${_samepy_package} ${_samepy_python} "${_samepy_numpy_policy}")
  if(
    TARGET ${_samepy_package}::Module
    OR TARGET ${_samepy_package}::SABIModule
    OR TARGET ${_samepy_package}::Python
  )
    # Defined here, because a target records the policies in force where it is made.
    if(NOT COMMAND ${_samepy_package}_add_library)
      function(${_samepy_package}_add_library name)
        _samepy_require(add-library _samepy_plan_library)
        _samepy_plan_library(${CMAKE_CURRENT_FUNCTION} ${ARGV})
        if(type)
          add_library(${name} ${type} ${sources})
          target_link_libraries(${name} PRIVATE ${p}::${needs})
          _samepy_finish_library(${name} ${p} ${type} "${definition}" "${tag}")
        endif()
      endfunction()
    endif()
  endif()
endif()

unset(_samepy_module)
unset(_samepy_numpy_policy)
unset(_samepy_package)
unset(_samepy_python)
unset(_samepy_reason)
