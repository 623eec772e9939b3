# Written by samepy. Answers FindPythonInterp and FindPythonLibs from the facts.

function(_samepy_answer_interp)
  cmake_language(EVAL CODE "${_samepy_facts}")
  set(PYTHON_EXECUTABLE "${py_executable}" CACHE FILEPATH "${pin_help}")
  mark_as_advanced(PYTHON_EXECUTABLE)
  if(NOT "${PYTHON_EXECUTABLE}" STREQUAL py_executable)
    set(PYTHON_EXECUTABLE "${py_executable}")
    set(PYTHON_EXECUTABLE "${py_executable}" PARENT_SCOPE)
  endif()
  string(REGEX REPLACE "[.]0$" "" PYTHON_VERSION_STRING ${py_version})
  set(PYTHON_VERSION_STRING ${PYTHON_VERSION_STRING} PARENT_SCOPE)
  set(PYTHON_VERSION_MAJOR ${py_major} PARENT_SCOPE)
  set(PYTHON_VERSION_MINOR ${py_minor} PARENT_SCOPE)
  set(PYTHON_VERSION_PATCH ${py_patch} PARENT_SCOPE)
  _samepy_advise(PythonInterp)
  _samepy_report(PythonInterp REQUIRED_VARS PYTHON_EXECUTABLE VERSION_VAR PYTHON_VERSION_STRING)
endfunction()

function(_samepy_cache_development_files)
  _samepy_choose_library(PYTHON)
  set(INCLUDE_DIR "${py_include_dir}")
  set(LIBRARY "${library}")
  set(types PATH FILEPATH)
  foreach(part INCLUDE_DIR LIBRARY)
    if(NOT ${part})
      set(${part} PYTHON_${part}-NOTFOUND)
    endif()
    list(POP_FRONT types type)
    set(PYTHON_${part} "${${part}}" CACHE ${type} "${pin_help}" FORCE)
    mark_as_advanced(PYTHON_${part})
  endforeach()
endfunction()

function(_samepy_answer_libs)
  cmake_language(EVAL CODE "${_samepy_facts}")
  _samepy_cache_development_files()
  set(PYTHON_LIBRARIES "$CACHE{PYTHON_LIBRARY}")
  set(PYTHON_LIBRARY_RELEASE "${PYTHON_LIBRARIES}")
  set(PYTHON_LIBRARY_DEBUG "")
  set(PYTHON_DEBUG_LIBRARIES "")
  set(PYTHON_INCLUDE_DIRS "$CACHE{PYTHON_INCLUDE_DIR}")
  set(PYTHON_INCLUDE_PATH "${PYTHON_INCLUDE_DIRS}")
  foreach(
    name
    LIBRARIES
    LIBRARY_RELEASE
    LIBRARY_DEBUG
    DEBUG_LIBRARIES
    INCLUDE_DIRS
    INCLUDE_PATH
  )
    set(PYTHON_${name} "${PYTHON_${name}}" PARENT_SCOPE)
  endforeach()
  set(PYTHON_LIBRARY "${PYTHON_LIBRARIES}" PARENT_SCOPE)
  if(py_include_dir)
    set(PYTHONLIBS_VERSION_STRING "${py_full_version}")
    set(PYTHONLIBS_VERSION_STRING "${py_full_version}" PARENT_SCOPE)
  endif()
  _samepy_define_legacy_functions()
  _samepy_advise(PythonLibs)
  _samepy_report(PythonLibs REQUIRED_VARS PYTHON_LIBRARIES PYTHON_INCLUDE_DIRS VERSION_VAR PYTHONLIBS_VERSION_STRING)
endfunction()

# FindPythonLibs has two undocumented commands. Whoever calls one gets CMake's own.
function(_samepy_define_legacy_functions)
  foreach(command PYTHON_ADD_MODULE PYTHON_WRITE_MODULES_HEADER)
    if(NOT COMMAND ${command})
      cmake_language(
        EVAL CODE
          "function(${command})\n_samepy_load_legacy_functions()\n${command}(\${ARGV})\nendfunction()"
      )
    endif()
  endforeach()
endfunction()

function(_samepy_load_legacy_functions)
  set(_samepy_package PythonLibs)
  set(PythonLibs_FIND_QUIETLY TRUE)
  _samepy_allow_deprecated_modules()
  include("${CMAKE_ROOT}/Modules/FindPythonLibs.cmake")
endfunction()
