# Written by samepy. Prepares a search that CMake's own module, or the project's, will answer.

_samepy_require(answer _samepy_answer)

# Sets the module's inputs in the caller's scope, until _samepy_take_back().
function(_samepy_hand_over package python)
  if(NOT python)
    return()
  endif()
  _samepy_load_pin()
  _samepy_load(${python})
  get_property(state GLOBAL PROPERTY _samepy_state)
  string(COMPARE NOTEQUAL "${state}" orphaned current)
  set(chosen ${python})
  _samepy_settle_toolchain()
  _samepy_may_be_unset(${package}_ARTIFACTS_PREFIX ${package}_FIND_COMPONENTS)
  set(p ${package}${${package}_ARTIFACTS_PREFIX})
  _samepy_may_be_unset(${p}_INCLUDE_DIR)
  set(components ${${package}_FIND_COMPONENTS})

  if(package MATCHES "Interp|Libs")
    set(PYTHON_EXECUTABLE "${py_executable}" CACHE FILEPATH "${pin_help}")
  elseif(NOT cross OR NOT ${p}_EXECUTABLE OR ${p}_EXECUTABLE STREQUAL pin_executable)
    set(${p}_EXECUTABLE "${py_executable}" PARENT_SCOPE)
  endif()

  if(NOT "${package};${components}" MATCHES "Libs|Development|NumPy")
    # The executable is all that this search needs.
  elseif(cross AND NOT target)
    # The host's python3-config, headers and library must not be found for the target.
    get_property(serves_target GLOBAL PROPERTY _samepy_serves_target)
    if(DEFINED _samepy_package AND NOT serves_target)
      set(_samepy_path_before "$ENV{PATH}" PARENT_SCOPE)
      _samepy_remove_from_environment(PATH ${pin_commands})
      _samepy_host_folders_to_ignore()
      _samepy_override_variable(CMAKE_IGNORE_PATH ignored)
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
    _samepy_hand_over_development_files()
  endif()
endfunction()

# A part of _samepy_hand_over.
macro(_samepy_hand_over_development_files)
  # A library that an earlier search cached makes one for Development.Module fail before CMake 3.25,
  # and vcpkg's wrapper sets these to its own Python's.
  foreach(name LIBRARY_RELEASE LIBRARY_DEBUG INCLUDE_DIR CONFIG)
    unset(_${p}_${name} CACHE)
    unset(_${p}_${name} PARENT_SCOPE)
  endforeach()
  if(current AND py_include_dir AND NOT IS_ABSOLUTE "${${p}_INCLUDE_DIR}")
    _samepy_override_variable(${p}_INCLUDE_DIR py_include_dir)
  endif()
  if(current AND (components MATCHES "Development(;|$|[.]Embed)" OR py_modules_link))
    _samepy_choose_library(${p} ${chosen})
    # Old modules reject the name of PyPy's library, and the headers with it.
    if(NOT library OR (py_pypy_version AND CMAKE_VERSION VERSION_LESS 3.25))
      # A file that does not exist stops the search from taking another Python's.
      set(library "${py_base_prefix}/no-libpython")
    endif()
    _samepy_override_variable(${p}_LIBRARY library)
  endif()
  if(py_is_target AND py_numpy_dir AND NOT ${p}_NumPy_INCLUDE_DIR)
    _samepy_override_variable(${p}_NumPy_INCLUDE_DIR py_numpy_dir)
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
  _samepy_package_of("${module_file}")
  _samepy_may_be_unset(${_samepy_package}_ARTIFACTS_PREFIX)
  set(p ${_samepy_package}${${_samepy_package}_ARTIFACTS_PREFIX})
  _samepy_restore_variables(${p}_INCLUDE_DIR ${p}_LIBRARY ${p}_NumPy_INCLUDE_DIR CMAKE_IGNORE_PATH)
  foreach(name LIBRARIES LIBRARY_RELEASE)
    if(${p}_${name} MATCHES "/no-libpython$")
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
  _samepy_may_be_unset(CMAKE_SYSTEM_PROCESSOR)
  get_property(serves_target GLOBAL PROPERTY _samepy_serves_target)
  if(target AND ${p}_SOABI)
    set(${p}_SOABI "${py_soabi}" PARENT_SCOPE)
  elseif(
    cross
    AND NOT serves_target
    AND ${p}_SOABI STREQUAL py_soabi
    AND NOT py_soabi MATCHES "${CMAKE_SYSTEM_PROCESSOR}-"
  )
    set(${p}_SOABI "" PARENT_SCOPE)
  endif()
  # On Windows one pyconfig.h serves both ABIs, and CMake's module defines this only from 3.30 on.
  foreach(name Module SABIModule Python)
    if(WIN32 AND py_free_threaded AND TARGET ${p}::${name} AND NOT ${p}_DEFINITIONS)
      set_property(
        TARGET ${p}::${name}
        APPEND
        PROPERTY INTERFACE_COMPILE_DEFINITIONS Py_GIL_DISABLED=1
      )
    endif()
  endforeach()
endfunction()

function(_samepy_host_folders_to_ignore)
  _samepy_load(pinned)
  _samepy_may_be_unset(CMAKE_IGNORE_PATH)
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
