# Written by samepy. Leads find_package() to samepy's find modules, and gives CMake's own the pinned
# files where include() has reached them. The project never sees a change in its variables.

# CMake parses the value of a watched variable again, and stops at a backslash. So no variable that
# may hold a user's path is watched.
function(_samepy_watch_searches)
  foreach(package Python3 Python PythonInterp PythonLibs)
    variable_watch(CMAKE_DISABLE_FIND_PACKAGE_${package} _samepy_on_find_package)
    variable_watch(${package}_FIND_COMPONENTS _samepy_on_components)
    variable_watch(${package}_VERSION_COUNT _samepy_on_config_result)
    variable_watch(${package}_CONSIDERED_VERSIONS _samepy_on_config_result)
  endforeach()
  # Each module reads its variable once, before it looks for headers.
  foreach(variable Python3_FIND_ABI Python_FIND_ABI PythonLibs_FIND_VERSION)
    variable_watch(${variable} _samepy_on_other_module)
  endforeach()
  variable_watch(PKG_CONFIG_VERSION _samepy_on_pkg_config)
  # find_program() reads this variable when it has to search, and not when its result is cached.
  _samepy_forget_program_searches()
  variable_watch(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM _samepy_on_find_program)
endfunction()

# Defines the callback for a first search, which replaces it. Only a macro sees which function is reading.
function(_samepy_forget_program_searches)
  macro(_samepy_on_find_program)
    _samepy_require(programs _samepy_prepare_program_search)
    _samepy_prepare_program_search("${CMAKE_CURRENT_LIST_FILE}" "${CMAKE_CURRENT_FUNCTION_LIST_FILE}")
    _samepy_outrank_prefixes()
  endmacro()
endfunction()

# Gives the caller's `name` the value of the variable `source`, until _samepy_return_variable().
# These two are macros for use in a function.
macro(_samepy_lend_variable name source)
  if(NOT _samepy_lent_${name})
    set(_samepy_lent_${name} TRUE PARENT_SCOPE)
    if(DEFINED ${name} AND NOT (DEFINED CACHE{${name}} AND "${${name}}" STREQUAL "$CACHE{${name}}"))
      set(_samepy_kept_${name} "${${name}}" PARENT_SCOPE)
    endif()
  endif()
  set(${name} "${${source}}" PARENT_SCOPE)
endmacro()

macro(_samepy_return_variable name)
  if(_samepy_lent_${name})
    _samepy_restore_variable(${name})
  endif()
endmacro()

# Apart from its caller, since CMake copies a macro's whole body at each call.
macro(_samepy_restore_variable name)
  if(DEFINED _samepy_kept_${name})
    set(${name} "${_samepy_kept_${name}}" PARENT_SCOPE)
    unset(_samepy_kept_${name} PARENT_SCOPE)
  else()
    unset(${name} PARENT_SCOPE)
  endif()
  unset(_samepy_lent_${name} PARENT_SCOPE)
endmacro()

# Every call of find_package() reads this variable first. A dependency provider runs next, and then
# the call sets <package>_FIND_COMPONENTS and looks for a module.
function(_samepy_on_find_package variable)
  set_property(GLOBAL PROPERTY _samepy_called "${variable}")
  # A package manager, which enters through a toolchain file or a provider, may have a configuration
  # file for a Python of its own.
  if((CMAKE_TOOLCHAIN_FILE OR CMAKE_PROJECT_TOP_LEVEL_INCLUDES) AND NOT CMAKE_CROSSCOMPILING)
    _samepy_expect_config_mode("${variable}")
  endif()
endfunction()

# Any watch on every search slows each by a tenth, so this one starts with the first call that needs it.
function(_samepy_expect_config_mode variable)
  get_property(is_watching GLOBAL PROPERTY _samepy_caller SET)
  set_property(GLOBAL PROPERTY _samepy_caller "${variable} ${CMAKE_CURRENT_LIST_FILE}")
  if(NOT is_watching)
    variable_watch(CMAKE_SYSTEM_IGNORE_PATH _samepy_on_any_search)
  endif()
endfunction()

# Every kind of search reads this variable once it has its folders. If no find module has started
# since the call, it is find_package() that is about to look for a package configuration file.
function(_samepy_on_any_search)
  get_property(caller GLOBAL PROPERTY _samepy_caller)
  if(NOT caller OR NOT CMAKE_FIND_PACKAGE_NAME)
    return()
  endif()
  set(package "${CMAKE_FIND_PACKAGE_NAME}")
  if(caller STREQUAL "CMAKE_DISABLE_FIND_PACKAGE_${package} ${CMAKE_CURRENT_LIST_FILE}")
    set_property(GLOBAL PROPERTY _samepy_caller "")
    if(package MATCHES "^Python(3|Interp|Libs)?$")
      _samepy_take_over_config_mode(${package}_DIR)
    else()
      _samepy_offer_package(${package})
      if(roots)
        _samepy_lend_variable(CMAKE_FIND_ROOT_PATH roots)
      endif()
    endif()
  endif()
endfunction()

macro(_samepy_on_components variable access)
  if("${access}" STREQUAL "MODIFIED_ACCESS")
    _samepy_lend_search_path()
  endif()
endmacro()

function(_samepy_lend_search_path)
  get_property(called GLOBAL PROPERTY _samepy_called)
  if("${called}" STREQUAL "CMAKE_DISABLE_FIND_PACKAGE_${CMAKE_FIND_PACKAGE_NAME}")
    set_property(GLOBAL PROPERTY _samepy_called "")
    set(folders "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/modules" ${CMAKE_MODULE_PATH})
    _samepy_lend_variable(CMAKE_MODULE_PATH folders)
    # Conan's toolchain turns this on, and would put its own Python first.
    if(CMAKE_FIND_PACKAGE_PREFER_CONFIG)
      set(off OFF)
      _samepy_lend_variable(CMAKE_FIND_PACKAGE_PREFER_CONFIG off)
    endif()
  endif()
endfunction()

# The first thing that samepy's find module does.
function(_samepy_return_search_path package)
  _samepy_return_variable(CMAKE_MODULE_PATH)
  _samepy_return_variable(CMAKE_FIND_PACKAGE_PREFER_CONFIG)
  _samepy_return_variable(${package}_DIR)
endfunction()

# A search in CONFIG mode starts no find module. It sets one of these variables before it loads a file,
# and the other when it has ended.
macro(_samepy_on_config_result)
  _samepy_return_search_path("${CMAKE_FIND_PACKAGE_NAME}")
endmacro()

# samepy's configuration file takes the place of a package manager's. A part of _samepy_on_any_search.
macro(_samepy_take_over_config_mode variable)
  get_property(help CACHE ${variable} PROPERTY HELPSTRING)
  if(NOT ${variable} OR help MATCHES "^The directory containing")
    set(folder "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/modules")
    _samepy_lend_variable(${variable} folder)
  endif()
endmacro()

macro(_samepy_on_other_module variable)
  if(NOT DEFINED _samepy_package)
    _samepy_join_other_module(${variable})
  endif()
endmacro()

# CMake's module, or the project's copy of it, may be running although samepy did not start it.
macro(_samepy_join_other_module variable)
  _samepy_is_in_other_module()
  if(_samepy_joined)
    _samepy_require(hand-over _samepy_lend)
    _samepy_join_search(${variable})
    _samepy_lend(${_samepy_joined} "${_samepy_python}")
    unset(_samepy_joined)
    unset(_samepy_python)
  endif()
endmacro()

# Sets `_samepy_joined` if so. A function, because a match would replace the project's last one.
function(_samepy_is_in_other_module)
  if(
    NOT _samepy_running
    AND CMAKE_CURRENT_LIST_FILE MATCHES "/FindPython(/Support|3|Libs)?[.]cmake$"
  )
    set(_samepy_joined TRUE PARENT_SCOPE)
  endif()
endfunction()

# The pin's `.pc` files are the host's until the toolchain is known.
function(_samepy_on_pkg_config)
  if(CMAKE_SYSTEM_NAME)
    _samepy_settle_toolchain()
  endif()
endfunction()
