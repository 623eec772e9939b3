# Written by samepy. Decides which Python a search gets, and who answers it.

include("${CMAKE_CURRENT_LIST_DIR}/redirects.cmake")

# Sets `_samepy_python` to the Python for _samepy_load() (empty: the search is not samepy's business),
# and `_samepy_module` to the module that must answer (empty: samepy does).
function(_samepy_search package)
  _samepy_load_pin()
  _samepy_load(pinned)
  _samepy_choose_python(${package})
  set(module "")
  foreach(folder IN LISTS CMAKE_MODULE_PATH)
    set(file "${folder}/Find${package}.cmake")
    if(EXISTS "${file}" AND NOT EXISTS "${folder}/../samepy-hook.cmake")
      # A module that calls find_package for its own name expects to get CMake's.
      if(NOT file IN_LIST _samepy_running AND NOT folder STREQUAL "${CMAKE_ROOT}/Modules")
        set(module "${file}")
      endif()
      break()
    endif()
  endforeach()

  if(module)
    set(reason "the project has its own Find${package}.cmake")
  elseif(NOT python)
    set(reason "the project asks for another Python")
  else()
    _samepy_reason_to_hand_over(${package} ${python})
  endif()
  if(reason)
    if(NOT module)
      set(module "${CMAKE_ROOT}/Modules/Find${package}.cmake")
    endif()
    message(VERBOSE "samepy: ${module} answers this search, because ${reason}")
  endif()
  set(_samepy_module "${module}" PARENT_SCOPE)
  set(_samepy_python "${python}" PARENT_SCOPE)
endfunction()

# Sets `_samepy_package` to the one that a file in the pin's folder `modules` stands in for.
function(_samepy_package_of file)
  string(REGEX MATCH "Python(3|Interp|Libs)?(Config)?[.]cmake$" name "${file}")
  string(REGEX REPLACE "(Config)?[.]cmake$" "" name "${name}")
  set(_samepy_package ${name} PARENT_SCOPE)
endfunction()

# Sets `family` to what the variables of a package start with.
macro(_samepy_family package)
  set(family ${package})
  if(family MATCHES "Interp|Libs")
    set(family PYTHON)
  endif()
endmacro()

# Sets `python` to the one that this search gets, or to nothing.
function(_samepy_choose_python p)
  set_property(GLOBAL APPEND PROPERTY _samepy_searched ${p})
  # After a failure, samepy looks there for a requirements file.
  if(NOT CMAKE_CURRENT_SOURCE_DIR IN_LIST _SAMEPY_SEARCHED_FROM)
    get_property(folders CACHE _SAMEPY_SEARCHED_FROM PROPERTY VALUE)
    set(_SAMEPY_SEARCHED_FROM ${folders} "${CMAKE_CURRENT_SOURCE_DIR}" CACHE INTERNAL "")
  endif()
  _samepy_settle_toolchain()
  _samepy_follow_project(${p} ${python})
  set(python "${python}" PARENT_SCOPE)
endfunction()

# Sets `changed`: the project may have installed or upgraded a package since this configure began.
function(_samepy_may_have_changed witness)
  get_property(pythonpath GLOBAL PROPERTY _samepy_pythonpath)
  _samepy_get_environment(now PYTHONPATH)
  set(changed TRUE PARENT_SCOPE)
  if(EXISTS "${witness}" AND now STREQUAL "${pythonpath}")
    set(changed FALSE PARENT_SCOPE)
  endif()
endfunction()

# Sets `cross` to whether this build is for another machine, `target` to where that machine's Python
# is described, if that is known, and `python` to the one that searches get.
function(_samepy_settle_toolchain)
  set(cross FALSE)
  set(target "")
  set(python pinned)
  if(CMAKE_CROSSCOMPILING OR SAMEPY_TARGET_PYTHON OR _SAMEPY_NAMES_TARGET_LIBRARY)
    _samepy_require(cross _samepy_ask_about_toolchain)
    _samepy_ask_about_toolchain()
  elseif(CMAKE_TOOLCHAIN_FILE)
    _samepy_offer_to_pkg_config(pkgconfig)
  endif()
  set(cross ${cross} PARENT_SCOPE)
  set(target "${target}" PARENT_SCOPE)
  set(python ${python} PARENT_SCOPE)
endfunction()

# Sets `reason`, which is empty if samepy answers.
function(_samepy_reason_to_hand_over package python)
  _samepy_load(${python})
  get_property(state GLOBAL PROPERTY _samepy_state)
  _samepy_get_environment(stock_find SAMEPY_STOCK_FIND)
  set(reason "")
  if(state STREQUAL "orphaned")
    set(reason "samepy is no longer installed")
  elseif(py_is_target AND NOT ${package}_ARTIFACTS_PREFIX)
    # CMake's module cannot learn what the target's Python is.
  elseif(SAMEPY_STOCK_FIND OR "${stock_find}")
    set(reason "SAMEPY_STOCK_FIND is on")
  elseif(CMAKE_CROSSCOMPILING OR _SAMEPY_NAMES_TARGET_LIBRARY)
    set(reason "this is a cross build")
  elseif(NOT CMAKE_HOST_SYSTEM_NAME MATCHES "^(Linux|Windows)$" OR py_is_mingw)
    set(reason "samepy's answers have not been compared with it on this system")
  elseif(CMAKE_VERSION VERSION_GREATER_EQUAL pin_unknown_cmake OR CMAKE_VERSION VERSION_LESS 3.18)
    set(reason "samepy's answers have not been compared with CMake ${CMAKE_VERSION}")
  elseif(${package}_ARTIFACTS_PREFIX)
    set(reason "${package}_ARTIFACTS_PREFIX is set")
  elseif(DEFINED ${package}_FIND_ABI)
    set(reason "${package}_FIND_ABI is set")
  elseif(
    package MATCHES "^Python3?$"
    AND DEFINED ${package}_FIND_VERSION
    AND NOT ${package}_FIND_VERSION MATCHES "^(3|$)"
  )
    set(reason "the version asked for does not start with 3")
  elseif(CMAKE_SIZEOF_VOID_P AND NOT CMAKE_SIZEOF_VOID_P EQUAL py_pointer_size)
    set(reason "the compiler and the Python differ in pointer size")
  endif()

  # For a search that must fail, CMake's module could only give less advice, or fill the gap with
  # another Python's files.
  if(
    reason
    AND NOT (state STREQUAL "orphaned" OR CMAKE_CROSSCOMPILING OR _SAMEPY_NAMES_TARGET_LIBRARY)
  )
    if(${package}_FIND_REQUIRED OR package STREQUAL "PythonLibs")
      _samepy_require(advice _samepy_advise)
      _samepy_describe_needs(${package} ${python})
      if(NOT met)
        set(reason "")
      endif()
    endif()
  endif()
  set(reason "${reason}" PARENT_SCOPE)
endfunction()
