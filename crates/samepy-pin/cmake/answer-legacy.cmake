# Written by samepy. Answers FindPythonInterp and FindPythonLibs from the facts.

_samepy_require(answer _samepy_answer)
_samepy_require(advice _samepy_advise)

macro(_samepy_answer_legacy package python)
  if("${package}" STREQUAL "PythonInterp")
    _samepy_answer_interp(${python})
  else()
    _samepy_answer_libs(${python})
  endif()
endmacro()

function(_samepy_answer_interp python)
  _samepy_load(${python})
  _samepy_show_in_cache(PYTHON_EXECUTABLE "${py_executable}")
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
  if(py_is_target AND DEFINED PythonLibsNew_FIND_COMPONENTS)
    _samepy_tell_classic_pybind11()
  endif()
  _samepy_advise(PythonInterp ${python})
  set(reason "${advice}")
  _samepy_report(PythonInterp REQUIRED_VARS PYTHON_EXECUTABLE VERSION_VAR PYTHON_VERSION_STRING)
endfunction()

function(_samepy_cache_development_files python)
  _samepy_load(${python})
  _samepy_may_be_unset(PYTHON_INCLUDE_DIR)
  _samepy_choose_library(PYTHON ${python})
  # Scripts pass the library that sysconfig names, which conda and others do not ship.
  if(library AND NOT EXISTS "${library}")
    message(
      WARNING
      "samepy: PYTHON_LIBRARY is ${library}, which does not exist; the pinned Python's is used."
    )
    set(PYTHON_LIBRARY "")
    _samepy_choose_library(PYTHON ${python})
  endif()
  if(IS_ABSOLUTE "${PYTHON_INCLUDE_DIR}" AND NOT EXISTS "${PYTHON_INCLUDE_DIR}")
    message(
      WARNING
      "samepy: PYTHON_INCLUDE_DIR is ${PYTHON_INCLUDE_DIR}, which does not exist; the pinned Python's is used."
    )
  endif()
  _samepy_cache_legacy_files("${py_include_dir}" "${library}")
  if(py_runtime_library)
    # Else CMake's module may find another Python's.
    set(PYTHON_DEBUG_LIBRARY "${py_debug_library}" CACHE FILEPATH "Path to a library.")
  endif()
endfunction()

function(_samepy_cache_legacy_files INCLUDE_DIR LIBRARY)
  _samepy_load_pin()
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

function(_samepy_answer_libs python)
  _samepy_load(${python})
  _samepy_cache_development_files(${python})
  set(PYTHON_LIBRARIES "$CACHE{PYTHON_LIBRARY}")
  set(PYTHON_LIBRARY_RELEASE "${PYTHON_LIBRARIES}")
  set(PYTHON_LIBRARY_DEBUG "${py_debug_library}")
  set(PYTHON_DEBUG_LIBRARIES "${py_debug_library}")
  get_property(is_multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(py_debug_library AND (is_multi_config OR CMAKE_BUILD_TYPE))
    set(PYTHON_LIBRARIES optimized "${PYTHON_LIBRARIES}" debug "${py_debug_library}")
  endif()
  set(PYTHON_INCLUDE_DIRS "$CACHE{PYTHON_INCLUDE_DIR}")
  if(py_include_dir)
    set(PYTHON_INCLUDE_DIRS "${py_include_dirs}")
    set(PYTHONLIBS_VERSION_STRING "${py_full_version}")
    set(PYTHONLIBS_VERSION_STRING "${py_full_version}" PARENT_SCOPE)
  endif()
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
  # Projects use these commands without loading them, since CMake's module has.
  include(SelectLibraryConfigurations)
  _samepy_advise(PythonLibs ${python})
  set(reason "${advice}")
  _samepy_report(PythonLibs REQUIRED_VARS PYTHON_LIBRARIES PYTHON_INCLUDE_DIRS VERSION_VAR PYTHONLIBS_VERSION_STRING)
endfunction()
