# Written by samepy. All the watches that the pin sets. CMake documents none of the moments at which
# they fire, so the pin checks that each has done its job.
#
# CMake parses a watched value again and stops at a backslash, so none of these holds a user's path.

function(_samepy_set_watches)
  variable_watch(CMAKE_FIND_PACKAGE_NAME _samepy_on_package_name)
  foreach(package Python3 Python PythonInterp PythonLibs)
    variable_watch(${package}_VERSION_COUNT _samepy_on_config_file)
  endforeach()
  foreach(
    variable
    Python3_FIND_ABI
    Python_FIND_ABI
    PythonInterp_FIND_VERSION
    PythonLibs_FIND_VERSION
  )
    variable_watch(${variable} _samepy_on_module_input)
  endforeach()
  variable_watch(done_stamp_file _samepy_on_done_stamp_file)

  _samepy_load_pin()
  foreach(
    package
    Python3
    Python
    PythonInterp
    PythonLibs
    PkgConfig
    pybind11
    nanobind
    ${pin_packages}
  )
    set_property(GLOBAL PROPERTY _samepy_steers_${package} TRUE)
  endforeach()
endfunction()

# find_package() sets this variable as it starts, and restores it as it ends. A callback is a macro
# where the function that it calls must set the project's variables.
macro(
  _samepy_on_package_name
  variable
  access
  package
  file
  stack
)
  if("${access}" STREQUAL "MODIFIED_ACCESS" OR "${access}" STREQUAL "REMOVED_ACCESS")
    _samepy_follow_find_package("${package}" "${stack}")
  endif()
endmacro()

# A call ends with the stack of files that it started with, and a call within it has another.
function(_samepy_follow_find_package package stack)
  get_property(calls GLOBAL PROPERTY _samepy_calls)
  get_property(is_steered GLOBAL PROPERTY _samepy_steers_${package})
  if(NOT calls AND NOT is_steered)
    return()
  endif()
  _samepy_require(find-package _samepy_begin_call)
  string(MD5 call "${stack}")
  if("${calls}" MATCHES "(^|;)${call} ([^;]*)$")
    list(POP_BACK calls)
    _samepy_end_call("${CMAKE_MATCH_2}" ${call})
  else()
    list(APPEND calls "${call} ${package}")
    if(is_steered)
      set_property(GLOBAL PROPERTY _samepy_callers "${stack}")
      _samepy_begin_call(${package} ${call})
    endif()
  endif()
  set_property(GLOBAL PROPERTY _samepy_calls "${calls}")
endfunction()

# A search in CONFIG mode starts no find module. It sets this variable before it loads a file.
macro(_samepy_on_config_file)
  if(_samepy_overrides_CMAKE_MODULE_PATH)
    _samepy_restore_search_path(${CMAKE_FIND_PACKAGE_NAME})
  endif()
endmacro()

# Each of CMake's modules reads one of these before it searches, also where include() has started it.
macro(_samepy_on_module_input variable)
  if(NOT DEFINED _samepy_package AND NOT _samepy_running)
    _samepy_require(find-package _samepy_begin_call)
    _samepy_join_included_module(${variable})
  endif()
endmacro()

# A wrapper around ExternalProject_Add would hide the caller's policies from it. Instead this runs when
# that function sets `done_stamp_file`: by then it has stored its arguments in properties of the target
# `name`, and has not yet made the configure step from them.
function(_samepy_on_done_stamp_file variable access)
  if(access STREQUAL "MODIFIED_ACCESS" AND DEFINED name)
    _samepy_require(sub-builds _samepy_pin_external_project)
    _samepy_pin_external_project("${name}")
  endif()
endfunction()

function(_samepy_warn_of_failed_watch what)
  message(
    WARNING
    "samepy: ${what}, because CMake ${CMAKE_VERSION} differs from those that samepy knows. "
    "Upgrade samepy."
  )
endfunction()
