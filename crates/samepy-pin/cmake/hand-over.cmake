# Written by samepy. Prepares a search that CMake's own module, or the project's, will answer.

# Sets an input until the search is over. This and the other macros here are parts of _samepy_lend.
macro(_samepy_lend_variable name source)
  set(_samepy_before_${name} "${${name}}" PARENT_SCOPE)
  set(${name} "${${source}}" PARENT_SCOPE)
  list(APPEND lent ${name})
endmacro()

function(_samepy_lend package)
  set(_samepy_running ${_samepy_running} "${_samepy_module}" PARENT_SCOPE)
  if(NOT _samepy_facts)
    return()
  endif()
  cmake_language(EVAL CODE "${_samepy_facts}")
  get_property(current GLOBAL PROPERTY _samepy_current)
  set(p ${package}${${package}_ARTIFACTS_PREFIX})
  set(components ${${package}_FIND_COMPONENTS})
  set(lent "")

  if(package MATCHES "Interp|Libs")
    set(PYTHON_EXECUTABLE "${py_executable}" CACHE FILEPATH "${pin_help}")
  elseif(NOT CMAKE_CROSSCOMPILING OR NOT ${p}_EXECUTABLE)
    set(${p}_EXECUTABLE "${py_executable}" PARENT_SCOPE)
  endif()

  if(NOT "${package};${components}" MATCHES "Libs|Development|NumPy")
    # The executable is all that this search needs.
  elseif(CMAKE_CROSSCOMPILING)
    _samepy_hide_host_files()
  elseif(package STREQUAL "PythonLibs")
    if(NOT current)
      _samepy_find_development_files()
    endif()
    _samepy_cache_development_files()
  else()
    _samepy_lend_development_files()
  endif()
  set(_samepy_lent_${package} "${lent}" PARENT_SCOPE)
endfunction()

macro(_samepy_lend_development_files)
  # A library that an earlier search cached makes one for Development.Module fail before CMake 3.25.
  foreach(name LIBRARY_RELEASE INCLUDE_DIR CONFIG)
    unset(_${p}_${name} CACHE)
  endforeach()
  if(current AND py_include_dir)
    _samepy_lend_variable(${p}_INCLUDE_DIR py_include_dir)
  endif()
  if(current AND components MATCHES "Development(;|$|[.]Embed)")
    _samepy_choose_library(${p})
    # Old modules reject the name of PyPy's library, and the headers with it.
    if(NOT library OR (py_pypy_version AND CMAKE_VERSION VERSION_LESS 3.25))
      # A file that does not exist stops the search from taking another Python's.
      set(library "${py_base_prefix}/no-libpython")
    endif()
    _samepy_lend_variable(${p}_LIBRARY library)
  endif()
  # Only the interpreter can stand in for unknown headers, or make free-threaded ones acceptable.
  if(
    NOT "Interpreter" IN_LIST components
    AND (py_free_threaded OR NOT (current AND py_include_dir))
  )
    set(${package}_FIND_COMPONENTS ${components} Interpreter PARENT_SCOPE)
  endif()
endmacro()

# The host's python3-config, headers and library must not be found for the target.
macro(_samepy_hide_host_files)
  get_property(path GLOBAL PROPERTY _samepy_original_path)
  set(_samepy_path_before "$ENV{PATH}" PARENT_SCOPE)
  set(ENV{PATH} "${path}")
  _samepy_host_folders_to_ignore()
  _samepy_lend_variable(CMAKE_IGNORE_PATH ignored)
endmacro()

function(_samepy_take_back module_file)
  get_filename_component(package "${module_file}" NAME_WE)
  string(SUBSTRING "${package}" 4 -1 package)
  foreach(name IN LISTS _samepy_lent_${package})
    if("${_samepy_before_${name}}" STREQUAL "$CACHE{${name}}")
      unset(${name} PARENT_SCOPE)
    else()
      set(${name} "${_samepy_before_${name}}" PARENT_SCOPE)
    endif()
    unset(_samepy_before_${name} PARENT_SCOPE)
  endforeach()
  unset(_samepy_lent_${package} PARENT_SCOPE)
  set(p ${package}${${package}_ARTIFACTS_PREFIX})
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
  _samepy_pinned()
  _samepy_targets_another_machine()
  if(
    foreign
    AND "${${package}_SOABI}" STREQUAL py_soabi
    AND NOT py_soabi MATCHES "${CMAKE_SYSTEM_PROCESSOR}-"
  )
    set(${package}_SOABI "" PARENT_SCOPE)
  endif()
endfunction()

# Naming a system in a toolchain file makes a cross build even of a native one.
function(_samepy_targets_another_machine)
  set(foreign FALSE)
  if(CMAKE_CROSSCOMPILING)
    if(CMAKE_SYSROOT OR NOT CMAKE_SYSTEM_NAME STREQUAL CMAKE_HOST_SYSTEM_NAME)
      set(foreign TRUE)
    elseif(
      CMAKE_SYSTEM_PROCESSOR
      AND NOT CMAKE_SYSTEM_PROCESSOR STREQUAL CMAKE_HOST_SYSTEM_PROCESSOR
    )
      set(foreign TRUE)
    endif()
  endif()
  set(foreign ${foreign} PARENT_SCOPE)
endfunction()

function(_samepy_host_folders_to_ignore)
  set(ignored ${CMAKE_IGNORE_PATH})
  _samepy_targets_another_machine()
  # Folders are ignored before they are moved under the target's root, which has a /usr too.
  if(
    foreign
    AND NOT (py_base_prefix MATCHES "^/usr(/local)?$" AND (CMAKE_SYSROOT OR CMAKE_FIND_ROOT_PATH))
  )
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
function(_samepy_find_development_files)
  set(Python3_EXECUTABLE "${py_executable}")
  find_package(Python3 QUIET COMPONENTS Interpreter Development)
  set(py_include_dir "${Python3_INCLUDE_DIRS}" PARENT_SCOPE)
  set(py_shared_library "${Python3_LIBRARY_RELEASE}" PARENT_SCOPE)
  set(py_static_library "" PARENT_SCOPE)
endfunction()

# The pin serves these searches under any policy version. Going back to a version without CMP0148,
# unlike setting it to OLD, draws no warning. A macro, to reach the caller's policies.
macro(_samepy_allow_deprecated_modules)
  if(POLICY CMP0148 AND _samepy_package MATCHES "Interp|Libs")
    cmake_policy(GET CMP0148 _samepy_removed)
    if(_samepy_removed STREQUAL "NEW")
      cmake_policy(VERSION 3.26)
    endif()
    unset(_samepy_removed)
  endif()
endmacro()
