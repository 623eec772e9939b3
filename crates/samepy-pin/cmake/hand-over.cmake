# Written by samepy. Prepares a search that CMake's own module, or the project's, will answer.

# For a module that is running already. Sets `_samepy_joined` to its package, and `_samepy_python`.
function(_samepy_join_search variable)
  string(REGEX REPLACE "_FIND_.*" "" package ${variable})
  if("${CMAKE_FIND_PACKAGE_NAME}" STREQUAL package)
    get_property(said GLOBAL PROPERTY _samepy_said_hook_failed)
    set_property(GLOBAL PROPERTY _samepy_said_hook_failed TRUE)
    if(NOT said)
      message(
        WARNING
        "samepy: find_package(${package}) did not reach samepy's module, because it has changed in "
        "CMake ${CMAKE_VERSION}. CMake's module is given the pinned files. Upgrade samepy."
      )
    endif()
  endif()
  _samepy_choose_python(${package})
  set(_samepy_joined ${package} PARENT_SCOPE)
  set(_samepy_python "${python}" PARENT_SCOPE)
endfunction()

# Sets the module's inputs in the caller's scope, until _samepy_take_back().
function(_samepy_lend package python)
  if(NOT python)
    return()
  endif()
  _samepy_pinned()
  _samepy_load(${python})
  get_property(current GLOBAL PROPERTY _samepy_current)
  set(chosen ${python})
  _samepy_settle_toolchain()
  set(p ${package}${${package}_ARTIFACTS_PREFIX})
  set(components ${${package}_FIND_COMPONENTS})

  if(package MATCHES "Interp|Libs")
    set(PYTHON_EXECUTABLE "${py_executable}" CACHE FILEPATH "${pin_help}")
  elseif(NOT cross OR NOT ${p}_EXECUTABLE)
    set(${p}_EXECUTABLE "${py_executable}" PARENT_SCOPE)
  endif()

  if(NOT "${package};${components}" MATCHES "Libs|Development|NumPy")
    # The executable is all that this search needs.
  elseif(cross AND NOT target)
    # The host's python3-config, headers and library must not be found for the target.
    get_property(path GLOBAL PROPERTY _samepy_original_path)
    if(DEFINED _samepy_package)
      set(_samepy_path_before "$ENV{PATH}" PARENT_SCOPE)
      set(ENV{PATH} "${path}")
      _samepy_host_folders_to_ignore()
      _samepy_lend_variable(CMAKE_IGNORE_PATH ignored)
    endif()
  elseif(package STREQUAL "PythonLibs")
    _samepy_require(answer-legacy _samepy_answer_legacy)
    if(current)
      _samepy_cache_development_files(${chosen})
    else()
      _samepy_find_development_files("${py_executable}")
    endif()
    # An empty value, unlike NOTFOUND, keeps the module from finding another Python's.
    foreach(name PYTHON_INCLUDE_DIR PYTHON_LIBRARY)
      if(NOT ${name})
        set(${name} "" PARENT_SCOPE)
      endif()
    endforeach()
  else()
    _samepy_lend_development_files()
  endif()
endfunction()

# A part of _samepy_lend.
macro(_samepy_lend_development_files)
  # A library that an earlier search cached makes one for Development.Module fail before CMake 3.25,
  # and vcpkg's wrapper sets these to its own Python's.
  foreach(name LIBRARY_RELEASE LIBRARY_DEBUG INCLUDE_DIR CONFIG)
    unset(_${p}_${name} CACHE)
    unset(_${p}_${name} PARENT_SCOPE)
  endforeach()
  if(current AND py_include_dir AND NOT IS_ABSOLUTE "${${p}_INCLUDE_DIR}")
    _samepy_lend_variable(${p}_INCLUDE_DIR py_include_dir)
  endif()
  if(current AND (components MATCHES "Development(;|$|[.]Embed)" OR py_modules_link))
    _samepy_choose_library(${p} ${chosen})
    # Old modules reject the name of PyPy's library, and the headers with it.
    if(NOT library OR (py_pypy_version AND CMAKE_VERSION VERSION_LESS 3.25))
      # A file that does not exist stops the search from taking another Python's.
      set(library "${py_base_prefix}/no-libpython")
    endif()
    _samepy_lend_variable(${p}_LIBRARY library)
  endif()
  if(py_is_target AND py_numpy_dir AND NOT ${p}_NumPy_INCLUDE_DIR)
    _samepy_lend_variable(${p}_NumPy_INCLUDE_DIR py_numpy_dir)
  endif()
  # Only the interpreter can stand in for unknown headers, or make free-threaded ones acceptable.
  if(
    NOT "Interpreter" IN_LIST components
    AND (py_free_threaded OR NOT (current AND py_include_dir))
  )
    set(${package}_FIND_COMPONENTS ${components} Interpreter PARENT_SCOPE)
  endif()
endmacro()

function(_samepy_take_back module_file)
  string(REGEX MATCH "Python(3|Interp|Libs)?(Config)?[.]cmake$" package "${module_file}")
  set(package "Python${CMAKE_MATCH_1}")
  set(p ${package}${${package}_ARTIFACTS_PREFIX})
  foreach(name ${p}_INCLUDE_DIR ${p}_LIBRARY ${p}_NumPy_INCLUDE_DIR CMAKE_IGNORE_PATH)
    _samepy_return_variable(${name})
  endforeach()
  foreach(name LIBRARIES LIBRARY_RELEASE)
    if("${${p}_${name}}" MATCHES "/no-libpython$")
      set(${p}_${name} ${p}_LIBRARY-NOTFOUND PARENT_SCOPE)
    endif()
  endforeach()
  list(POP_BACK _samepy_running)
  set(_samepy_running ${_samepy_running} PARENT_SCOPE)

  if(DEFINED _samepy_path_before)
    set(ENV{PATH} "${_samepy_path_before}")
    unset(_samepy_path_before PARENT_SCOPE)
  endif()

  # The module has the suffix from the host's interpreter.
  _samepy_settle_toolchain()
  _samepy_load(${python})
  if(target AND ${p}_SOABI)
    set(${p}_SOABI "${py_soabi}" PARENT_SCOPE)
  elseif(
    cross
    AND "${${p}_SOABI}" STREQUAL py_soabi
    AND NOT py_soabi MATCHES "${CMAKE_SYSTEM_PROCESSOR}-"
  )
    set(${p}_SOABI "" PARENT_SCOPE)
  endif()
endfunction()

function(_samepy_host_folders_to_ignore)
  _samepy_load(pinned)
  set(ignored ${CMAKE_IGNORE_PATH})
  # Folders are ignored before they are moved under the target's root, which has a /usr too.
  if(NOT (py_base_prefix MATCHES "^/usr(/local)?$" AND (CMAKE_SYSROOT OR CMAKE_FIND_ROOT_PATH)))
    list(APPEND ignored ${py_include_dir})
    foreach(file IN LISTS py_shared_library py_static_library)
      get_filename_component(folder "${file}" DIRECTORY)
      string(REGEX REPLACE "^/usr/" "/" alias "${folder}")
      list(APPEND ignored "${folder}" "${alias}")
    endforeach()
  endif()
  set(ignored "${ignored}" PARENT_SCOPE)
endfunction()

# Without samepy, FindPython3 is the way from an executable to its headers and library.
function(_samepy_find_development_files executable)
  set(Python3_EXECUTABLE "${executable}")
  find_package(Python3 QUIET COMPONENTS Interpreter Development)
  _samepy_cache_legacy_files("${Python3_INCLUDE_DIRS}" "${Python3_LIBRARY_RELEASE}")
endfunction()

# The pin serves these searches under any policy version. Going back to a version without CMP0148,
# unlike setting it to OLD, draws no warning. A macro, to reach the caller's policies.
macro(_samepy_allow_deprecated_modules package)
  if(POLICY CMP0148 AND "${package}" MATCHES "Interp|Libs")
    cmake_policy(GET CMP0148 _samepy_removed)
    if(_samepy_removed STREQUAL "NEW")
      cmake_policy(VERSION 3.26)
    endif()
    unset(_samepy_removed)
  endif()
endmacro()
