# SamePython.cmake: one Python for the whole build, and extension modules for that Python.
# SPDX-License-Identifier: MIT OR Apache-2.0
#
# It needs CMake 3.18 and nothing else. `samepy init` upgrades it, unless it has been edited.
#
#   samepy_find_python([version] [REQUIRED] [COMPONENTS ...])
#     find_package(Python3 ...) that reads the inputs of FindPython3, FindPython and the deprecated
#     modules alike, and leaves all three agreeing. Call it before any other search for Python.
#   samepy_find_bindings(pybind11|nanobind [version])
#     Takes <name>_DIR if given, else the copy installed in this Python, else the system's.
#   samepy_add_extension(<name> SOURCES ... [BINDINGS pybind11|nanobind] [LINK_LIBRARIES ...]
#                        [OUTPUT_NAME ...] [OUTPUT_DIRECTORY ...] [INSTALL_DIR ...] [STABLE_ABI 3.x])
#     Adds a module. With SAMEPY_VERSION_LOCKED on, it links libpython.
#   samepy_forward_args(<var>)
#     The arguments that carry this Python into an ExternalProject.
#   samepy_verify()
#     Fails if any search so far has ended at another Python. Call it last.

if(CMAKE_VERSION VERSION_LESS 3.18)
  message(FATAL_ERROR "SamePython.cmake needs CMake 3.18 or later; this is ${CMAKE_VERSION}.")
endif()
# Commands keep the policies that they are defined under, whatever the project's are.
cmake_policy(PUSH)
cmake_policy(VERSION 3.18...4.0)

set(SAMEPY_MODULE_VERSION 1)

# --- Inputs ---------------------------------------------------------------------------------------

# Gives a value to later searches in every directory. The help text marks the entry as ours: CMake
# replaces that text on each -D, so even a value that the user passes again shows as theirs.
function(_samepython_publish name type value)
  set(${name} "${value}" CACHE ${type} "Set by SamePython.cmake" FORCE)
  set(_SAMEPYTHON_PUBLISHED_${name} "${value}" CACHE INTERNAL "")
  mark_as_advanced(${name})
endfunction()

# The value of a variable, unless it is only what _samepython_publish() left there.
function(_samepython_given out name)
  get_property(help CACHE ${name} PROPERTY HELPSTRING)
  set(${out} "" PARENT_SCOPE)
  if(help STREQUAL "Set by SamePython.cmake" AND ${name} STREQUAL _SAMEPYTHON_PUBLISHED_${name})
    return()
  endif()
  if(NOT "${${name}}" MATCHES "NOTFOUND$")
    set(${out} "${${name}}" PARENT_SCOPE)
  endif()
endfunction()

# Finds a program without leaving a cache entry.
function(_samepython_find_program out)
  unset(_SAMEPYTHON_PROGRAM CACHE)
  find_program(_SAMEPYTHON_PROGRAM ${ARGN} NO_CMAKE_FIND_ROOT_PATH)
  set(${out} "${_SAMEPYTHON_PROGRAM}" PARENT_SCOPE)
  unset(_SAMEPYTHON_PROGRAM CACHE)
endfunction()

function(_samepython_python_in out)
  set(names "NAMES;python3;python;pypy3;NAMES_PER_DIR")
  _samepython_find_program(found ${names} PATHS ${ARGN} PATH_SUFFIXES bin Scripts NO_DEFAULT_PATH)
  set(${out} "${found}" PARENT_SCOPE)
endfunction()

# The text of pyvenv.cfg; empty if the interpreter is not a venv's.
function(_samepython_venv_config out executable)
  get_filename_component(config "${executable}/../../pyvenv.cfg" ABSOLUTE)
  set(text "")
  if(EXISTS "${config}")
    file(READ "${config}" text)
  endif()
  set(${out} "${text}" PARENT_SCOPE)
endfunction()

# FindPython ignores an executable that is not an absolute path.
function(_samepython_absolute_executable out name)
  set(path "${${name}}")
  if(NOT path MATCHES "[/\\]")
    _samepython_find_program(path NAMES "${path}")
  elseif(NOT IS_ABSOLUTE "${path}")
    # Giving the entry a type resolves it against the directory that CMake was started in.
    set(${name} "" CACHE FILEPATH "")
    get_filename_component(path "${${name}}" ABSOLUTE)
  elseif(CMAKE_HOST_WIN32)
    file(TO_CMAKE_PATH "${path}" path)
  endif()
  if(NOT EXISTS "${path}" OR IS_DIRECTORY "${path}")
    message(
      FATAL_ERROR
      "${name} is \"${${name}}\", which is not a program. Name an interpreter, "
      "or drop it from the cache: `cmake -U ${name} .`"
    )
  endif()
  set(${out} "${path}" PARENT_SCOPE)
endfunction()

# A form of an input in which two spellings of the same thing are equal.
function(_samepython_comparable out input value)
  if(input STREQUAL "EXECUTABLE")
    # The folder tells a venv from its base. In a venv, `python` and `python3` may be copies.
    get_filename_component(folder "${value}" DIRECTORY)
    get_filename_component(folder "${folder}" REALPATH)
    get_filename_component(program "${value}" REALPATH)
    _samepython_venv_config(venv "${value}")
    if(venv)
      set(program "${folder}")
    endif()
    set(value "${program}")
  elseif(IS_ABSOLUTE "${value}")
    get_filename_component(value "${value}" REALPATH)
  else()
    string(TOUPPER "${value}" value)
    string(REGEX REPLACE "^(TRUE|YES|1)$" "ON" value "${value}")
    string(REGEX REPLACE "^(FALSE|NO|0)$" "OFF" value "${value}")
  endif()
  set(${out} "${value}" PARENT_SCOPE)
endfunction()

# Reads one input from all three families. Sets <input>, and <input>_NAME to its spelling.
function(_samepython_read_input input)
  set(first "")
  set(first_value "")
  foreach(name IN ITEMS Python3_${input} Python_${input} PYTHON_${input})
    _samepython_given(value ${name})
    # Projects use the other PYTHON_* names for purposes of their own.
    if(
      value STREQUAL ""
      OR (name MATCHES "^PYTHON_" AND NOT input MATCHES "^(EXECUTABLE|INCLUDE_DIR|LIBRARY)$")
    )
      continue()
    endif()
    if(input STREQUAL "EXECUTABLE")
      _samepython_absolute_executable(value ${name})
    endif()
    _samepython_comparable(key ${input} "${value}")
    if(NOT first)
      set(first ${name})
      set(first_value "${value}")
      set(first_key "${key}")
    elseif(NOT key STREQUAL first_key)
      message(
        FATAL_ERROR
        "These inputs contradict each other:\n  ${first}=${first_value}\n  ${name}=${value}\n"
        "One is enough. Drop the other from the cache with -U, as in `cmake -U ${name} .`, "
        "and call samepy_find_python() before any other search for Python."
      )
    endif()
  endforeach()
  set(${input} "${first_value}" PARENT_SCOPE)
  set(${input}_NAME "${first}" PARENT_SCOPE)
endfunction()

# --- Choosing the interpreter ---------------------------------------------------------------------

function(_samepython_active_environment out)
  set(python "")
  if(FIND_VIRTUALENV STREQUAL "STANDARD")
    # The user has asked for active environments to be passed over.
  elseif(NOT "$ENV{VIRTUAL_ENV}" STREQUAL "")
    _samepython_python_in(python "$ENV{VIRTUAL_ENV}")
  elseif(NOT "$ENV{CONDA_PREFIX}" STREQUAL "")
    _samepython_python_in(python "$ENV{CONDA_PREFIX}")
  endif()
  set(${out} "${python}" PARENT_SCOPE)
endfunction()

# Prints a Python expression, framed because site hooks may print too. Empty on failure.
function(_samepython_ask out executable module expression)
  execute_process(
    COMMAND
      "${executable}" -c
      "import os, sys; sys.path = [p for p in sys.path if p]; import ${module}; sys.stdout.buffer.write(b'<samepy>' + os.fsencode(str(${expression})) + b'</samepy>')"
    OUTPUT_VARIABLE output
    ERROR_QUIET
    TIMEOUT 30
    ENCODING UTF8
  )
  set(${out} "" PARENT_SCOPE)
  if(output MATCHES "<samepy>(.*)</samepy>")
    string(REPLACE "\\" "/" answer "${CMAKE_MATCH_1}")
    set(${out} "${answer}" PARENT_SCOPE)
  endif()
endfunction()

# Empties the variable `name` unless its interpreter suits the version among the arguments.
function(_samepython_require_version name)
  set(Python3_EXECUTABLE "${${name}}")
  list(FILTER ARGN INCLUDE REGEX "^([0-9].*|EXACT)$")
  if(Python3_EXECUTABLE)
    find_package(Python3 ${ARGN} QUIET COMPONENTS Interpreter)
    if(NOT Python3_FOUND)
      set(${name} "" PARENT_SCOPE)
    endif()
  endif()
endfunction()

# The plain `python3` of the hinted prefix or of PATH, if its version suits the arguments. FindPython
# tries versioned names first, which under pyenv run another Python, and skips free-threaded ones.
function(_samepython_default_python out)
  set(${out} "" PARENT_SCOPE)
  set(environment_roots $ENV{Python3_ROOT_DIR} $ENV{Python_ROOT_DIR})
  if(FIND_ABI OR FIND_IMPLEMENTATIONS OR FIND_FRAMEWORK OR FIND_STRATEGY STREQUAL "VERSION")
    return()
  elseif(ROOT_DIR)
    _samepython_python_in(python ${ROOT_DIR})
  elseif(environment_roots)
    _samepython_python_in(python ${environment_roots})
  else()
    _samepython_find_program(python NAMES python3 python NAMES_PER_DIR)
  endif()
  if(python)
    _samepython_ask(python "${python}" sys "sys.executable")
    _samepython_require_version(python ${ARGN})
    set(${out} "${python}" PARENT_SCOPE)
  endif()
endfunction()

# Sets `python`, or leaves it empty for FindPython to search. Reads the inputs from its caller.
function(_samepython_choose_interpreter)
  _samepython_active_environment(active)
  set(previous "${_SAMEPYTHON_PUBLISHED_Python3_EXECUTABLE}")
  if(NOT DEFINED CACHE{Python3_EXECUTABLE} OR NOT ROOT_DIR STREQUAL "${_SAMEPYTHON_ROOT_DIR}")
    set(previous "")
  elseif(
    NOT _SAMEPYTHON_NAMED
    AND NOT (EXISTS "${previous}" AND hints STREQUAL "${_SAMEPYTHON_HINTS}")
  )
    set(previous "")
  elseif(NOT _SAMEPYTHON_NAMED AND NOT own_search AND NOT EXECUTABLE AND ARGN MATCHES "^[0-9]")
    # Nobody asked for it, and the project may have raised its minimum since.
    _samepython_require_version(previous ${ARGN})
  endif()

  set(python "")
  set(named OFF)
  set(files "${INCLUDE_DIR};${LIBRARY}")
  set(layout "([^;]*)/(include|lib|lib64)/[^;]*(python3\\.[0-9]+[a-z]*)")
  if(EXECUTABLE)
    set(python "${EXECUTABLE}")
    set(named ON)
  elseif(previous)
    _samepython_absolute_executable(python Python3_EXECUTABLE)
    set(named "${_SAMEPYTHON_NAMED}")
    _samepython_comparable(active_key EXECUTABLE "${active}")
    _samepython_comparable(key EXECUTABLE "${python}")
    if(active AND NOT named AND NOT ROOT_DIR AND NOT key STREQUAL active_key)
      message(NOTICE "Switching from ${python} to the active environment's ${active}")
      set(python "${active}")
    endif()
  elseif(ROOT_DIR)
    _samepython_default_python(python ${ARGN})
  elseif(NOT CMAKE_CROSSCOMPILING AND NOT active AND files MATCHES "${layout}")
    _samepython_find_program(python NAMES ${CMAKE_MATCH_3} PATHS "${CMAKE_MATCH_1}/bin" NO_DEFAULT_PATH)
  elseif(active)
    set(python "${active}")
  elseif(NOT "$ENV{VIRTUAL_ENV}" STREQUAL "" AND NOT FIND_VIRTUALENV STREQUAL "STANDARD")
    message(
      FATAL_ERROR
      "The active venv, $ENV{VIRTUAL_ENV}, has no Python that exists. Recreate or deactivate it."
    )
  else()
    _samepython_default_python(python ${ARGN})
  endif()
  set(python "${python}" PARENT_SCOPE)
  set(_SAMEPYTHON_NAMED "${named}" CACHE INTERNAL "")
  set(_SAMEPYTHON_HINTS "${hints}" CACHE INTERNAL "")
  set(_SAMEPYTHON_ROOT_DIR "${ROOT_DIR}" CACHE INTERNAL "")
endfunction()

# Changes when the interpreter does, even at the same path: a venv recreated, a base upgraded.
function(_samepython_fingerprint out executable)
  get_filename_component(program "${executable}" REALPATH)
  file(TIMESTAMP "${program}" time UTC)
  _samepython_venv_config(venv "${executable}")
  string(MD5 fingerprint "${executable};${program};${time};${venv}")
  set(${out} ${fingerprint} PARENT_SCOPE)
endfunction()

# Drops what FindPython, pybind11 and nanobind have cached about an earlier Python.
function(_samepython_forget_python)
  get_cmake_property(names CACHE_VARIABLES)
  set(pybind11 "^PYBIND11_PYTHON_|^PYTHON_(INCLUDE_DIRS|LIBRARIES|IS_DEBUG|VERSION|MODULE_[DEP])")
  list(FILTER names INCLUDE REGEX "^_Python3?_|${pybind11}|^NB_SUFFIX|^(pybind11|nanobind)_DIR$")
  foreach(name IN LISTS names)
    get_property(type CACHE ${name} PROPERTY TYPE)
    get_property(help CACHE ${name} PROPERTY HELPSTRING)
    if(type STREQUAL "INTERNAL" OR help MATCHES "^The directory containing a CMake config")
      unset(${name} CACHE)
    endif()
  endforeach()
  unset(NB_PY_PATH CACHE)
endfunction()

# The deprecated modules cache their results under the names of their inputs. In a build directory
# that is older than the project's use of this file, those must not contradict the user's flag.
function(_samepython_forget_deprecated_results)
  set(flags "${Python3_EXECUTABLE}${Python_EXECUTABLE}")
  foreach(name IN ITEMS PYTHON_EXECUTABLE PYTHON_INCLUDE_DIR PYTHON_LIBRARY)
    get_property(help CACHE ${name} PROPERTY HELPSTRING)
    if(flags AND help MATCHES "^Path to a " AND NOT CMAKE_CROSSCOMPILING)
      unset(${name} CACHE)
    endif()
    string(APPEND flags "${PYTHON_EXECUTABLE}")
  endforeach()
endfunction()

# --- samepy_find_python ---------------------------------------------------------------------------

function(_samepython_declare_locking)
  set(reason "")
  set(wheel_builder "$ENV{CIBUILDWHEEL}$ENV{_PYPROJECT_HOOKS_BUILD_BACKEND}")
  if(SKBUILD OR PY_BUILD_CMAKE_VERSION OR wheel_builder)
    set(reason ", as it is by default in a wheel build")
  elseif(APPLE)
    # There, a second copy of libpython crashes an interpreter that is linked statically.
    set(reason ", as it is by default on macOS")
  endif()
  string(COMPARE EQUAL "${reason}" "" default)
  option(SAMEPY_VERSION_LOCKED "Link extension modules to libpython" ${default})
  set_property(GLOBAL PROPERTY _samepython_unlocked_reason "SAMEPY_VERSION_LOCKED is off${reason}")
endfunction()

# Adds the components that the rest of this file, pybind11 and nanobind rely on.
function(_samepython_search_arguments out)
  set(arguments ${ARGN})
  # Without the interpreter, nothing steers the search for headers.
  if(NOT "Interpreter" IN_LIST ARGN AND NOT CMAKE_CROSSCOMPILING)
    list(APPEND arguments COMPONENTS Interpreter)
  endif()
  set(optional "")
  if((CMAKE_C_COMPILER_LOADED OR CMAKE_CXX_COMPILER_LOADED) AND NOT CMAKE_CROSSCOMPILING)
    list(APPEND optional Development.Module)
  endif()
  if(optional OR ARGN MATCHES "Development")
    set(embed ${SAMEPY_VERSION_LOCKED})
    if(Python3_LIBRARY)
      set(embed ON)
    elseif(CMAKE_CROSSCOMPILING)
      set(embed OFF) # An unguided search may find the host's library.
    elseif(embed AND CMAKE_VERSION VERSION_LESS 3.25)
      # There, an optional libpython that is missing takes the headers with it.
      find_package(Python3 QUIET COMPONENTS Interpreter Development.Embed)
      set(embed ${Python3_FOUND})
    endif()
    if(embed)
      list(APPEND optional Development.Embed)
    endif()
    if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.26)
      list(APPEND optional Development.SABIModule)
    endif()
  endif()
  if("Development" IN_LIST ARGN)
    list(REMOVE_ITEM optional Development.Module Development.Embed)
  endif()
  list(REMOVE_ITEM optional "" ${ARGN})
  if(optional)
    list(APPEND arguments OPTIONAL_COMPONENTS ${optional})
  endif()
  set(${out} "${arguments}" PARENT_SCOPE)
endfunction()

# Before CMake 3.25, a search for Development.Module alone fails if it knows of a library. Later
# versions, having found none once, go on to take another Python's.
function(_samepython_forget_library)
  foreach(family IN ITEMS _Python3 _Python)
    if(CMAKE_VERSION VERSION_LESS 3.25)
      unset(${family}_LIBRARY_RELEASE CACHE)
    elseif(${family}_LIBRARY_RELEASE MATCHES "NOTFOUND$")
      foreach(name IN ITEMS LIBRARY_RELEASE INCLUDE_DIR INTERPRETER_PROPERTIES)
        unset(${family}_${name} CACHE)
      endforeach()
    endif()
  endforeach()
endfunction()

# Sets the inputs of both modern families in the caller's scope.
function(_samepython_before_search)
  # As part of a larger build that has searched already, leave what it has cached alone.
  get_property(packages GLOBAL PROPERTY PACKAGES_FOUND)
  get_property(own_search GLOBAL PROPERTY _samepython_executable)
  if(packages MATCHES "Python" AND NOT own_search)
    set_property(GLOBAL PROPERTY _samepython_is_guest ON)
  endif()
  get_property(is_guest GLOBAL PROPERTY _samepython_is_guest)
  if(NOT is_guest)
    _samepython_forget_deprecated_results()
  endif()

  set(hints "")
  set(paths "ROOT_DIR;INCLUDE_DIR;LIBRARY;SABI_LIBRARY;NumPy_INCLUDE_DIR")
  set(kinds "FIND_ABI;FIND_IMPLEMENTATIONS;USE_STATIC_LIBS")
  set(order "FIND_FRAMEWORK;FIND_REGISTRY;FIND_STRATEGY;FIND_UNVERSIONED_NAMES;FIND_VIRTUALENV")
  foreach(input IN LISTS paths kinds order)
    _samepython_read_input(${input})
    string(APPEND hints "${${input}}|")
    foreach(name IN ITEMS Python3_${input} Python_${input})
      if(${input}_NAME STREQUAL "PYTHON_LIBRARY" AND CMAKE_VERSION VERSION_LESS 3.25)
        # See _samepython_forget_library().
      elseif(${input}_NAME)
        set(${name} "${${input}}" PARENT_SCOPE)
      elseif(DEFINED _SAMEPYTHON_PUBLISHED_${name})
        unset(${name} CACHE)
        unset(${name} PARENT_SCOPE)
      endif()
    endforeach()
    set_property(GLOBAL PROPERTY _samepython_given_${input} "${${input}_NAME}")
  endforeach()
  _samepython_read_input(EXECUTABLE)
  _samepython_choose_interpreter(${ARGN})

  _samepython_fingerprint(fingerprint "${python}")
  if(NOT is_guest AND NOT fingerprint STREQUAL "${_SAMEPYTHON_FINGERPRINT}")
    _samepython_forget_python()
  endif()
  if(python)
    _samepython_share_interpreter("${python}")
  else()
    foreach(family IN ITEMS Python3 Python PYTHON)
      unset(${family}_EXECUTABLE CACHE)
    endforeach()
  endif()
endfunction()

function(_samepython_share_interpreter python)
  foreach(family IN ITEMS Python3 Python PYTHON)
    _samepython_publish(${family}_EXECUTABLE FILEPATH "${python}")
  endforeach()
  _samepython_fingerprint(fingerprint "${python}")
  set(_SAMEPYTHON_FINGERPRINT ${fingerprint} CACHE INTERNAL "")
endfunction()

function(_samepython_is_inside out path folder)
  get_filename_component(path "${path}" REALPATH)
  get_filename_component(folder "${folder}" REALPATH)
  string(FIND "${path}/" "${folder}/" position)
  string(COMPARE EQUAL "${position}" 0 inside)
  set(${out} ${inside} PARENT_SCOPE)
endfunction()

# Sets `headers` and `library`: what the search found, or else what lies beside the standard library.
function(_samepython_development_files)
  set(found_headers ${Python3_INCLUDE_DIRS})
  set(found_library ${Python3_LIBRARY} ${Python3_LIBRARY_RELEASE})
  if(Python3_STDLIB AND NOT CMAKE_CROSSCOMPILING)
    get_filename_component(lib "${Python3_STDLIB}" DIRECTORY)
    get_filename_component(prefix "${lib}" DIRECTORY)
    set(name "python${Python3_VERSION_MAJOR}.${Python3_VERSION_MINOR}")
    if(Python3_SOABI MATCHES "^(cpython-|cp)[0-9]+([a-z]+)")
      string(APPEND name ${CMAKE_MATCH_2})
    endif()
    string(REPLACE "." "" windows_name "${name}")
    list(APPEND found_headers "${prefix}/include/${name}" "${lib}/include")
    list(
      APPEND
      found_library
      "${lib}/lib${name}${CMAKE_SHARED_LIBRARY_SUFFIX}"
      "${lib}/${CMAKE_LIBRARY_ARCHITECTURE}/lib${name}${CMAKE_SHARED_LIBRARY_SUFFIX}"
      "${lib}/libs/${windows_name}.lib"
      "${lib}/lib${name}.a"
    )
  endif()
  foreach(kind IN ITEMS headers library)
    set(${kind} "" PARENT_SCOPE)
    foreach(path IN LISTS found_${kind})
      if(EXISTS "${path}")
        set(${kind} "${path}" PARENT_SCOPE)
        break()
      endif()
    endforeach()
  endforeach()
endfunction()

# Whether a libpython is of this Python's version and installation.
function(_samepython_is_our_library out path)
  get_property(stdlib GLOBAL PROPERTY _samepython_stdlib)
  get_property(minor GLOBAL PROPERTY _samepython_minor)
  get_filename_component(folder "${stdlib}" DIRECTORY)
  if(path MATCHES "\\.framework/|/lib64/")
    # These layouts may keep the library one level further up.
    get_filename_component(folder "${folder}" DIRECTORY)
  endif()
  _samepython_is_inside(ours "${path}" "${folder}")
  if(path MATCHES "python3\\.?([0-9]+)[^/]*$" AND NOT CMAKE_MATCH_1 EQUAL minor)
    set(ours OFF)
  endif()
  set(${out} ${ours} PARENT_SCOPE)
endfunction()

# FindPython takes a prefix as a mere hint, and headers or a library on trust.
function(_samepython_check_inputs)
  foreach(input IN ITEMS ROOT_DIR INCLUDE_DIR LIBRARY)
    get_property(name GLOBAL PROPERTY _samepython_given_${input})
    if(NOT name OR CMAKE_CROSSCOMPILING OR NOT Python3_STDLIB)
      continue()
    endif()
    set(value "${${name}}")
    set(agrees OFF)
    if(input STREQUAL "ROOT_DIR")
      get_filename_component(programs "${Python3_EXECUTABLE}" DIRECTORY)
      foreach(root IN LISTS value)
        foreach(part IN ITEMS "${programs}" "${Python3_STDLIB}")
          if(NOT agrees)
            _samepython_is_inside(agrees "${part}" "${root}")
          endif()
        endforeach()
      endforeach()
    elseif(input STREQUAL "LIBRARY" AND IS_DIRECTORY "${value}" AND NOT APPLE)
      message(FATAL_ERROR "${name} is the folder ${value}. Name the library itself, or drop it.")
    elseif(input STREQUAL "LIBRARY")
      _samepython_is_our_library(agrees "${value}")
    elseif(EXISTS "${value}/patchlevel.h")
      file(STRINGS "${value}/patchlevel.h" agrees REGEX "PY_VERSION.*\"${Python3_VERSION}[^0-9]")
    endif()
    if(NOT agrees)
      message(
        FATAL_ERROR
        "This input does not belong to Python ${Python3_VERSION} at ${Python3_EXECUTABLE}:\n"
        "  ${name}=${value}\n"
        "Correct it, or drop it from the cache: `cmake -U ${name} .`"
      )
    endif()
  endforeach()
endfunction()

# Hands the result to the other families, through the cache and the caller's scope.
function(_samepython_after_search)
  if(Python3_Interpreter_FOUND)
    _samepython_share_interpreter("${Python3_EXECUTABLE}")
  endif()
  set(PYTHONINTERP_FOUND "${Python3_Interpreter_FOUND}" PARENT_SCOPE)
  if(NOT Python3_FOUND)
    return()
  endif()

  get_property(earlier GLOBAL PROPERTY _samepython_stdlib)
  if(earlier AND NOT earlier STREQUAL Python3_STDLIB)
    get_property(earlier GLOBAL PROPERTY _samepython_executable)
    message(
      FATAL_ERROR
      "This build already uses ${earlier}; ${Python3_EXECUTABLE} is another Python."
    )
  endif()
  _samepython_development_files()
  set_property(GLOBAL PROPERTY _samepython_executable "${Python3_EXECUTABLE}")
  set_property(GLOBAL PROPERTY _samepython_stdlib "${Python3_STDLIB}")
  set_property(GLOBAL PROPERTY _samepython_minor "${Python3_VERSION_MINOR}")
  set_property(GLOBAL PROPERTY _samepython_headers "${headers}")
  _samepython_check_inputs()

  # A search without Interpreter, and FindPythonLibs, pay no heed to the executable.
  set(INCLUDE_DIR "${headers}")
  set(LIBRARY "${library}")
  get_filename_component(ROOT_DIR "${Python3_STDLIB}/../.." ABSOLUTE)
  set(names Python3_INCLUDE_DIR Python_INCLUDE_DIR PYTHON_INCLUDE_DIR PYTHON_LIBRARY)
  get_property(given_root GLOBAL PROPERTY _samepython_given_ROOT_DIR)
  if(CMAKE_VERSION VERSION_GREATER_EQUAL 3.25 OR WIN32)
    list(APPEND names Python3_LIBRARY Python_LIBRARY)
  elseif(NOT given_root AND NOT CMAKE_CROSSCOMPILING)
    list(APPEND names Python3_ROOT_DIR Python_ROOT_DIR)
  endif()
  get_property(is_guest GLOBAL PROPERTY _samepython_is_guest)
  foreach(name IN LISTS names)
    string(REGEX MATCH "INCLUDE_DIR|LIBRARY|ROOT_DIR" input ${name})
    get_property(given GLOBAL PROPERTY _samepython_given_${input})
    if(is_guest)
      set(${name} "${${input}}" PARENT_SCOPE)
    elseif(NOT name STREQUAL given)
      _samepython_publish(${name} STRING "${${input}}")
      unset(${name} PARENT_SCOPE)
    endif()
  endforeach()

  set(PYTHON_VERSION_STRING "${Python3_VERSION}" PARENT_SCOPE)
  foreach(part IN ITEMS MAJOR MINOR PATCH)
    set(PYTHON_VERSION_${part} "${Python3_VERSION_${part}}" PARENT_SCOPE)
  endforeach()
  set(PYTHON_INCLUDE_DIRS "${headers}" PARENT_SCOPE)
  set(PYTHON_LIBRARIES "${library}" PARENT_SCOPE)
  if(headers AND library)
    set(PYTHONLIBS_FOUND TRUE PARENT_SCOPE)
    set(PYTHONLIBS_VERSION_STRING "${Python3_VERSION}" PARENT_SCOPE)
  endif()
endfunction()

# A macro, so that the results land in the caller's scope as find_package's do.
macro(samepy_find_python)
  _samepython_declare_locking()
  _samepython_before_search(${ARGN})
  # The cache now holds the choice, and a plain variable would hide it.
  unset(Python3_EXECUTABLE)
  unset(Python_EXECUTABLE)
  unset(PYTHON_EXECUTABLE)
  _samepython_search_arguments(_samepython_arguments ${ARGN})
  _samepython_forget_library()
  find_package(Python3 ${_samepython_arguments})
  _samepython_after_search()
  if(Python3_FOUND)
    find_package(Python ${_samepython_arguments} QUIET)
  else()
    set(Python_FOUND FALSE)
  endif()
  _samepython_forget_library()
  unset(_samepython_arguments)
endmacro()

# --- samepy_find_bindings -------------------------------------------------------------------------

function(_samepython_require_python caller)
  if(Python3_FOUND AND NOT TARGET Python3::Module)
    message(
      FATAL_ERROR
      "${caller}() needs the headers of ${Python3_EXECUTABLE}. Install them (python3-dev or "
      "python3-devel on Linux), and enable C or C++ before samepy_find_python(). In a cross build, "
      "ask it for Development.Module."
    )
  elseif(NOT Python3_FOUND)
    message(
      FATAL_ERROR
      "${caller}() needs a Python. samepy_find_python() must have found one, in this directory or "
      "one above it, and not inside a function."
    )
  endif()
endfunction()

# Sets _samepython_places to the places to try, in order.
function(_samepython_before_bindings package)
  if(NOT package MATCHES "^(pybind11|nanobind)$")
    message(FATAL_ERROR "The bindings must be pybind11 or nanobind, not \"${package}\".")
  endif()
  _samepython_require_python(samepy_find_bindings)
  _samepython_given(folder ${package}_DIR)
  if(COMMAND ${package}_add_module AND ${package}_SOURCE_DIR)
    set(places "") # The project has added it as a subdirectory.
  elseif(folder)
    set(places ${package}_DIR)
  elseif(${package}_ROOT)
    set(places ${package}_ROOT)
  else()
    set(places interpreter system)
  endif()
  set(_samepython_places "${places}" PARENT_SCOPE)
endfunction()

# Sets _samepython_arguments to the arguments that confine find_package to one place.
function(_samepython_try_bindings package place)
  set(arguments "")
  if(place STREQUAL "system")
    message(CHECK_START "Looking for ${package} on the system")
  elseif(place STREQUAL "interpreter")
    message(CHECK_START "Looking for ${package} in ${Python3_EXECUTABLE}")
    string(REPLACE "pybind11." "pybind11.get_" query "${package}.cmake_dir()")
    _samepython_ask(folder "${Python3_EXECUTABLE}" ${package} "${query}")
    set(arguments PATHS "${folder}" NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
  else()
    message(CHECK_START "Looking for ${package} in ${place}")
    set(arguments PATHS "${${place}}" NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
  endif()
  if(NOT place MATCHES "_DIR$")
    # Our earlier answer, which `pip install` may have overtaken.
    unset(${package}_DIR CACHE)
  endif()
  set(_samepython_given_folder "${${package}_DIR}" PARENT_SCOPE)
  set(_samepython_arguments CONFIG ${arguments} PARENT_SCOPE)
endfunction()

function(_samepython_install_command out package version)
  set(requirement ${package})
  if(version MATCHES "^(.*);EXACT$")
    set(requirement "\"${package}==${CMAKE_MATCH_1}\"")
  elseif(version MATCHES "^(.*)\\.\\.\\.(.*)$")
    string(REPLACE "<=<" "<" requirement "\"${package}>=${CMAKE_MATCH_1},<=${CMAKE_MATCH_2}\"")
  elseif(package STREQUAL "nanobind" AND version MATCHES "^([0-9]+)")
    # nanobind's version file accepts only the major version that is asked for.
    set(requirement "\"${package}>=${version},==${CMAKE_MATCH_1}.*\"")
  elseif(version)
    set(requirement "\"${package}>=${version}\"")
  endif()
  _samepython_venv_config(venv "${Python3_EXECUTABLE}")
  if(venv MATCHES "\nuv *=")
    set(${out} "uv pip install --python \"${Python3_EXECUTABLE}\" ${requirement}" PARENT_SCOPE)
  else()
    set(${out} "\"${Python3_EXECUTABLE}\" -m pip install ${requirement}" PARENT_SCOPE)
  endif()
endfunction()

function(_samepython_tried_bindings package place)
  if(${package}_FOUND)
    message(CHECK_PASS "found ${${package}_VERSION} in ${${package}_DIR}")
    if(NOT place MATCHES "_DIR$")
      _samepython_publish(${package}_DIR PATH "${${package}_DIR}")
    endif()
    return()
  endif()
  list(REMOVE_DUPLICATES ${package}_CONSIDERED_VERSIONS)
  if(${package}_CONSIDERED_VERSIONS)
    message(CHECK_FAIL "found ${${package}_CONSIDERED_VERSIONS}, which does not suit")
  else()
    message(CHECK_FAIL "not found")
  endif()
  _samepython_install_command(install ${package} "${ARGV2}")
  string(STRIP "${package} ${ARGV2}" wanted)
  if(place STREQUAL "system")
    message(
      FATAL_ERROR
      "${wanted} is not installed for this Python. Install it with:\n  ${install}"
    )
  elseif(NOT place STREQUAL "interpreter")
    if(place MATCHES "_DIR$")
      # find_package has overwritten it, and the next configure would silently look elsewhere.
      set(${place} "${_samepython_given_folder}" CACHE PATH "" FORCE)
    endif()
    message(
      FATAL_ERROR
      "${place} is \"${${place}}\", which does not hold ${wanted}. Correct it, or drop it with "
      "`cmake -U ${place} .` and install the package:\n  ${install}"
    )
  endif()
endfunction()

macro(samepy_find_bindings _samepython_package)
  _samepython_before_bindings("${_samepython_package}")
  set(_samepython_version ${ARGN})
  list(FILTER _samepython_version EXCLUDE REGEX "^(REQUIRED|CONFIG|QUIET)$")
  foreach(_samepython_place IN LISTS _samepython_places)
    _samepython_try_bindings(${_samepython_package} ${_samepython_place})
    find_package(${_samepython_package} ${_samepython_version} QUIET ${_samepython_arguments})
    _samepython_tried_bindings(${_samepython_package} ${_samepython_place} "${_samepython_version}")
    if(${_samepython_package}_FOUND)
      break()
    endif()
  endforeach()
  unset(_samepython_places)
  unset(_samepython_version)
  unset(_samepython_arguments)
  unset(_samepython_given_folder)
endmacro()

# --- samepy_add_extension -------------------------------------------------------------------------

# Sets `limited_api` to the value for Py_LIMITED_API, or to nothing if the stable ABI can't be had.
function(_samepython_stable_abi target version bindings)
  if(NOT version MATCHES "^3\\.([2-9]|[1-9][0-9])$")
    message(FATAL_ERROR "${target}: STABLE_ABI takes a version such as 3.9, not \"${version}\".")
  endif()
  math(EXPR hex "(3 << 24) | (${CMAKE_MATCH_1} << 16)" OUTPUT_FORMAT HEXADECIMAL)
  if(bindings STREQUAL "pybind11")
    set(obstacle "pybind11 does not support it")
  elseif(bindings STREQUAL "nanobind" AND version VERSION_LESS 3.12)
    set(obstacle "nanobind supports it from 3.12 on")
  elseif(Python3_VERSION VERSION_LESS version)
    set(obstacle "this Python is ${Python3_VERSION}")
  elseif(Python3_INTERPRETER_ID MATCHES "PyPy|IronPython")
    set(obstacle "${Python3_INTERPRETER_ID} has no stable ABI")
  elseif(Python3_SOABI MATCHES "^(cpython-|cp)[0-9]+t")
    set(obstacle "a free-threaded Python does not load abi3 modules")
  elseif(WIN32 AND NOT TARGET Python3::SABIModule)
    set(obstacle "python3.lib was not found, which takes CMake 3.26")
  else()
    set(limited_api ${hex} PARENT_SCOPE)
    return()
  endif()
  set(problem "${target}: the stable ABI of ${version} can't be had: ${obstacle}.")
  if(SKBUILD_SABI_VERSION)
    message(FATAL_ERROR "${problem} The wheel would be tagged abi3 wrongly; unset wheel.py-api.")
  endif()
  message(WARNING "${problem} The module is built for Python ${Python3_VERSION} only.")
endfunction()

# Why a module is not linked to libpython; empty if it is.
function(_samepython_why_unlocked out stable_abi)
  set(reason "")
  if(stable_abi)
    set(reason "it asks for the stable ABI")
  elseif(NOT SAMEPY_VERSION_LOCKED)
    get_property(reason GLOBAL PROPERTY _samepython_unlocked_reason)
  elseif(NOT Python3_LIBRARIES OR NOT TARGET Python3::Python)
    set(reason "this Python has no libpython")
  elseif(Python3_LIBRARIES MATCHES "\\.a$" AND NOT Python3_LIBRARIES MATCHES "\\.dll\\.a$")
    set(reason "this Python has no shared libpython, only a static one")
  endif()
  set(${out} "${reason}" PARENT_SCOPE)
endfunction()

function(_samepython_extension_suffix out limited_api)
  set(suffix "")
  set(extension "${CMAKE_SHARED_MODULE_SUFFIX}")
  if(WIN32)
    set(extension .pyd)
  endif()
  if(limited_api AND WIN32)
    set(suffix .pyd)
  elseif(limited_api)
    set(suffix .abi3${extension})
  elseif(SAMEPY_EXTENSION_SUFFIX)
    set(suffix "${SAMEPY_EXTENSION_SUFFIX}")
  elseif(SKBUILD_SOABI)
    set(suffix .${SKBUILD_SOABI}${extension})
  elseif(Python3_SOABI MATCHES "^cpython-.*-" OR (Python3_SOABI AND CMAKE_CROSSCOMPILING))
    set(suffix .${Python3_SOABI}${extension})
  elseif(NOT CMAKE_CROSSCOMPILING)
    # Some versions of FindPython get SOABI wrong for PyPy and on Windows.
    _samepython_ask(suffix "${Python3_EXECUTABLE}" importlib.machinery "importlib.machinery.EXTENSION_SUFFIXES[0]")
  endif()
  if(NOT suffix)
    set(suffix ${extension})
    message(
      WARNING
      "The target Python's module suffix is unknown, so modules get a plain ${suffix}. Pass it as "
      "in -DSAMEPY_EXTENSION_SUFFIX=.cpython-312-aarch64-linux-gnu.so"
    )
  endif()
  set(${out} "${suffix}" PARENT_SCOPE)
endfunction()

function(_samepython_link_python target locked limited_api)
  set(elf_linker OFF)
  if(CMAKE_SYSTEM_NAME MATCHES "Linux|BSD|Android")
    set(elf_linker ON)
  endif()
  if(locked)
    target_link_libraries(${target} PRIVATE Python3::Python)
    # Clang leaves a sanitizer's symbols for the program to define.
    if(elf_linker AND NOT "${CMAKE_C_FLAGS} ${CMAKE_CXX_FLAGS}" MATCHES "-fsanitize=")
      target_link_options(${target} PRIVATE "LINKER:--no-undefined")
    endif()
    # Once installed, the module must still find a libpython that is outside the loader's path.
    set_property(TARGET ${target} PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
  elseif(limited_api AND WIN32)
    target_link_libraries(${target} PRIVATE Python3::SABIModule)
  else()
    target_link_libraries(${target} PRIVATE Python3::Module)
    get_target_property(options ${target} LINK_OPTIONS)
    if(elf_linker AND "${CMAKE_MODULE_LINKER_FLAGS} ${options}" MATCHES "z[, ]?defs|no-undefined")
      target_link_options(${target} PRIVATE "LINKER:-z,undefs")
    endif()
  endif()
endfunction()

# A library's options come after a target's own, so this one is linked last to have the last word.
function(_samepython_enable_rtti_and_exceptions target)
  if(NOT TARGET SamePython::cxx)
    add_library(SamePython::cxx INTERFACE IMPORTED GLOBAL)
    set(flags "-frtti -fexceptions")
    if(MSVC)
      set(flags "/GR /EHsc")
    endif()
    target_compile_options(SamePython::cxx INTERFACE "$<$<COMPILE_LANGUAGE:CXX>:SHELL:${flags}>")
  endif()
  target_link_libraries(${target} PRIVATE SamePython::cxx)
endfunction()

function(_samepython_link_bindings target bindings limited_api)
  if(bindings STREQUAL "pybind11")
    if(NOT TARGET pybind11::pybind11)
      samepy_find_bindings(pybind11)
    endif()
    target_link_libraries(${target} PRIVATE pybind11::pybind11 pybind11::windows_extras)
    return()
  endif()
  if(NOT bindings STREQUAL "nanobind" OR NOT COMMAND nanobind_build_library)
    samepy_find_bindings("${bindings}")
  endif()
  # nanobind_add_module() can only make a MODULE. nanobind reads its options from this name.
  set(runtime nanobind-static)
  if(limited_api)
    string(APPEND runtime -abi3)
  endif()
  nanobind_build_library(${runtime})
  if(limited_api)
    target_compile_definitions(${runtime} PRIVATE Py_LIMITED_API=0x030C0000)
  endif()
  _samepython_enable_rtti_and_exceptions(${runtime})
  target_link_libraries(${target} PRIVATE ${runtime})
  nanobind_compile_options(${target})
  nanobind_link_options(${target})
endfunction()

function(_samepython_hide_symbols target)
  set_target_properties(
    ${target}
    PROPERTIES C_VISIBILITY_PRESET hidden CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON
  )
  # Before 3.9, Python's headers do not export the entry point.
  if(Python3_VERSION VERSION_LESS 3.9 AND NOT WIN32)
    set(linkage "$<$<COMPILE_LANGUAGE:CXX>:extern \"C\" >")
    set(exported "__attribute__((visibility(\"default\")))")
    target_compile_definitions(${target} PRIVATE "PyMODINIT_FUNC=${linkage}${exported} PyObject*")
  endif()
endfunction()

function(samepy_add_extension target)
  set(single "BINDINGS;OUTPUT_NAME;OUTPUT_DIRECTORY;INSTALL_DIR;STABLE_ABI")
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "${single}" "SOURCES;LINK_LIBRARIES")
  list(REMOVE_ITEM arg_KEYWORDS_MISSING_VALUES LINK_LIBRARIES)
  set(call "samepy_add_extension(${target})")
  if(DEFINED arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "${call}: unknown arguments: ${arg_UNPARSED_ARGUMENTS}")
  elseif(NOT arg_SOURCES)
    message(FATAL_ERROR "${call} needs SOURCES.")
  elseif(arg_KEYWORDS_MISSING_VALUES)
    message(FATAL_ERROR "${call}: ${arg_KEYWORDS_MISSING_VALUES} needs a value.")
  endif()
  _samepython_require_python(samepy_add_extension)

  set(limited_api "")
  if(DEFINED arg_STABLE_ABI)
    _samepython_stable_abi(${target} "${arg_STABLE_ABI}" "${arg_BINDINGS}")
  endif()
  _samepython_why_unlocked(reason "${arg_STABLE_ABI}")
  if(reason)
    message(STATUS "${target}: a MODULE, not version-locked, because ${reason}")
    add_library(${target} MODULE ${arg_SOURCES})
    _samepython_link_python(${target} OFF "${limited_api}")
  else()
    message(STATUS "${target}: version-locked to ${Python3_LIBRARIES}")
    add_library(${target} SHARED ${arg_SOURCES})
    _samepython_link_python(${target} ON "")
  endif()
  if(limited_api)
    target_compile_definitions(${target} PRIVATE Py_LIMITED_API=${limited_api})
  endif()
  if(DEFINED arg_BINDINGS)
    _samepython_link_bindings(${target} "${arg_BINDINGS}" "${limited_api}")
  endif()
  target_link_libraries(${target} PRIVATE ${arg_LINK_LIBRARIES})
  _samepython_enable_rtti_and_exceptions(${target})
  _samepython_hide_symbols(${target})

  _samepython_extension_suffix(suffix "${limited_api}")
  set_target_properties(${target} PROPERTIES PREFIX "" SUFFIX "${suffix}")
  # A postfix such as CMAKE_DEBUG_POSTFIX would change the name that Python imports.
  foreach(config IN LISTS CMAKE_CONFIGURATION_TYPES CMAKE_BUILD_TYPE)
    string(TOUPPER "${config}" config)
    set_property(TARGET ${target} PROPERTY ${config}_POSTFIX "")
  endforeach()
  if(DEFINED arg_OUTPUT_NAME)
    set_property(TARGET ${target} PROPERTY OUTPUT_NAME "${arg_OUTPUT_NAME}")
  endif()
  if(DEFINED arg_OUTPUT_DIRECTORY)
    # The empty expression stops multi-configuration generators from adding a folder.
    set_property(TARGET ${target} PROPERTY LIBRARY_OUTPUT_DIRECTORY "${arg_OUTPUT_DIRECTORY}$<0:>")
    set_property(TARGET ${target} PROPERTY RUNTIME_OUTPUT_DIRECTORY "${arg_OUTPUT_DIRECTORY}$<0:>")
  endif()
  if(DEFINED arg_INSTALL_DIR)
    set(destination DESTINATION "${arg_INSTALL_DIR}")
    install(TARGETS ${target} LIBRARY ${destination} RUNTIME ${destination})
  endif()
endfunction()

# --- samepy_forward_args and samepy_verify --------------------------------------------------------

function(samepy_forward_args out)
  if(NOT Python3_FOUND)
    _samepython_require_python(samepy_forward_args)
  endif()
  set(names pybind11_DIR nanobind_DIR)
  foreach(input IN ITEMS EXECUTABLE INCLUDE_DIR LIBRARY ROOT_DIR)
    list(APPEND names Python3_${input} Python_${input} PYTHON_${input})
  endforeach()
  # With types, the arguments suit CMAKE_CACHE_ARGS as well as CMAKE_ARGS.
  set(arguments "-DSAMEPY_VERSION_LOCKED:BOOL=${SAMEPY_VERSION_LOCKED}")
  foreach(name IN LISTS names)
    # A list of prefixes would become several arguments, and the executable says enough.
    if(${name} AND NOT ${name} MATCHES ";")
      list(APPEND arguments "-D${name}:FILEPATH=${${name}}")
    endif()
  endforeach()
  set(${out} "${arguments}" PARENT_SCOPE)
endfunction()

# The real program behind an interpreter, which a venv shares with its base.
function(_samepython_installation out executable)
  _samepython_venv_config(venv "${executable}")
  if(NOT IS_SYMLINK "${executable}" AND venv MATCHES "(^|\n)home *= *([^\r\n]*)")
    _samepython_python_in(executable "${CMAKE_MATCH_2}")
  endif()
  get_filename_component(program "${executable}" REALPATH)
  set(${out} "${program}" PARENT_SCOPE)
endfunction()

# Whether the value of a result variable belongs to the Python that samepy_find_python() chose.
function(_samepython_agrees out name value)
  set(agrees ON)
  if(name MATCHES "EXECUTABLE")
    get_property(ours GLOBAL PROPERTY _samepython_executable)
    _samepython_installation(ours "${ours}")
    _samepython_installation(theirs "${value}")
    string(COMPARE EQUAL "${ours}" "${theirs}" agrees)
  elseif(name MATCHES "INCLUDE")
    get_property(ours GLOBAL PROPERTY _samepython_headers)
    list(GET value 0 theirs)
    _samepython_is_inside(agrees "${theirs}" "${ours}")
  elseif(name MATCHES "LIBRAR" AND NOT CMAKE_CROSSCOMPILING)
    # The project may have put a target here, or other libraries too.
    list(FILTER value INCLUDE REGEX "/[^/]*([Pp]ython|pypy)[^/]*$")
    if(value)
      list(GET value -1 theirs)
      _samepython_is_our_library(agrees "${theirs}")
    endif()
  elseif(value MATCHES "^\\.(cpython-|cp)3([0-9]+)")
    get_property(minor GLOBAL PROPERTY _samepython_minor)
    string(COMPARE EQUAL "${CMAKE_MATCH_2}" "${minor}" agrees)
  endif()
  set(${out} ${agrees} PARENT_SCOPE)
endfunction()

function(samepy_verify)
  get_property(python GLOBAL PROPERTY _samepython_executable)
  if(NOT python)
    message(STATUS "samepy_verify: nothing to verify, as samepy_find_python() has found no Python")
    return()
  endif()
  # The private names are cached, so they show a search that was made inside a function.
  set(names PYBIND11_PYTHON_EXECUTABLE_LAST PYTHON_MODULE_EXTENSION NB_SUFFIX)
  foreach(family IN ITEMS Python3 Python PYTHON)
    list(APPEND names ${family}_EXECUTABLE ${family}_INCLUDE_DIRS ${family}_LIBRARIES)
    list(APPEND names _${family}_EXECUTABLE _${family}_INCLUDE_DIR _${family}_LIBRARY_RELEASE)
  endforeach()
  set(seen "")
  set(problems "")
  set(folders "${CMAKE_SOURCE_DIR}")
  while(folders)
    list(POP_FRONT folders folder)
    get_directory_property(children DIRECTORY "${folder}" SUBDIRECTORIES)
    list(APPEND folders ${children})
    foreach(name IN LISTS names)
      get_directory_property(value DIRECTORY "${folder}" DEFINITION ${name})
      string(MD5 key "${name}=${value}")
      if(value AND NOT key IN_LIST seen)
        list(APPEND seen ${key})
        _samepython_agrees(agrees ${name} "${value}")
        if(NOT agrees)
          string(APPEND problems "  ${name}=${value} (in ${folder})\n")
        endif()
      endif()
    endforeach()
  endwhile()
  if(problems)
    message(
      FATAL_ERROR
      "This build uses ${python}, but these belong to another Python:\n${problems}"
      "Call samepy_find_python() before every other search, and remove what overrides its choice."
    )
  endif()
endfunction()

cmake_policy(POP)
