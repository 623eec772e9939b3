# Written by samepy. Stands in for CMake's module, or a package configuration, of the same name.

# A sub-build may have been handed the module path, and nothing else.
if(NOT COMMAND _samepy_start)
  include("${CMAKE_CURRENT_LIST_DIR}/../enter.cmake")
endif()
_samepy_require(find-package _samepy_begin_call)

_samepy_package_of("${CMAKE_CURRENT_LIST_FILE}")
_samepy_restore_search_path(${_samepy_package})
# Policies are the caller's here, and samepy's own inside its functions.
set(_samepy_numpy_policy "")
if(POLICY CMP0201)
  cmake_policy(GET CMP0201 _samepy_numpy_policy)
endif()

_samepy_search(${_samepy_package})
_samepy_replace_absent_files()
if(_samepy_module)
  _samepy_require(hand-over _samepy_hand_over)
  _samepy_hand_over(${_samepy_package} "${_samepy_python}")
  list(APPEND _samepy_running "${_samepy_module}")
  include("${CMAKE_CURRENT_LIST_DIR}/../include-module.cmake")
  # The module may have searched too, and changed the variables of this file.
  _samepy_take_back("${CMAKE_CURRENT_LIST_FILE}")
elseif(_samepy_package STREQUAL "PythonInterp" OR _samepy_package STREQUAL "PythonLibs")
  _samepy_require(answer-legacy _samepy_answer_legacy)
  _samepy_answer_legacy(${_samepy_package} ${_samepy_python})
  # FindPythonLibs has two undocumented commands. Whoever calls one gets CMake's own, which is loaded
  # here since it records the policies in force.
  if(_samepy_package STREQUAL "PythonLibs" AND NOT COMMAND PYTHON_ADD_MODULE)
    foreach(_samepy_command PYTHON_ADD_MODULE PYTHON_WRITE_MODULES_HEADER)
      function(${_samepy_command})
        set(_samepy_running TRUE)
        set(PythonLibs_FIND_QUIETLY TRUE)
        set(_samepy_module "${CMAKE_ROOT}/Modules/FindPythonLibs.cmake")
        include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/../include-module.cmake")
        cmake_language(CALL ${CMAKE_CURRENT_FUNCTION} ${ARGV})
      endfunction()
    endforeach()
  endif()
else()
  _samepy_require(answer _samepy_answer)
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
