# Written by samepy. Gives find_package(pybind11) and find_package(nanobind) the copy that the
# pinned Python has. No find module is asked in CONFIG mode, so this runs when find_package reads
# <package>_DIR.

function(_samepy_on_bindings variable access)
  string(REGEX REPLACE "_DIR$" "" package "${variable}")
  if(NOT access MATCHES "READ_ACCESS$" OR NOT "${CMAKE_FIND_PACKAGE_NAME}" STREQUAL package)
    return()
  endif()
  # One call of find_package reads the variable several times.
  set(request "${${package}_FIND_VERSION}|${${package}_FIND_REQUIRED}|${${package}_FIND_QUIETLY}")
  get_property(last GLOBAL PROPERTY _samepy_last_${package})
  set(call "${CMAKE_CURRENT_BINARY_DIR}|${Python_EXECUTABLE}|${Python3_EXECUTABLE}|${request}")
  if("${last}" STREQUAL call AND ${variable})
    return()
  endif()
  set_property(GLOBAL PROPERTY _samepy_last_${package} "${call}")

  _samepy_facts_with_package(${package})
  cmake_language(EVAL CODE "${facts}")
  set(own "${py_${package}_dir}")
  _samepy_user_names_directory(${package})
  if(named AND NOT "${${variable}}" STREQUAL own)
    return()
  endif()

  set(help "The copy that samepy found in the pinned Python")
  if(own AND EXISTS "${own}")
    set(${variable} "${own}" CACHE PATH "${help}" FORCE)
    set(_SAMEPY_${variable} "${own}" CACHE INTERNAL "")
    _samepy_check_bindings_version(${package} "${own}")
    if(compatible)
      return()
    endif()
    set(
      fault
      "has ${package} ${py_${package}_version}, and ${${package}_FIND_VERSION} is asked for"
    )
  elseif(EXISTS "${${variable}}" AND NOT "${${variable}}" STREQUAL "$CACHE{_SAMEPY_${variable}}")
    # An earlier configure has said so, and found another copy.
    return()
  else()
    set(fault "has no ${package}")
  endif()
  _samepy_requirement(${package})
  set(text "samepy: ${py_executable} ${fault}; CMake will look elsewhere. To install it:")
  string(APPEND text "\n     ${py_install} ${requirement}")
  get_property(said GLOBAL PROPERTY _samepy_said_${package})
  if((${package}_FIND_REQUIRED OR NOT ${package}_FIND_QUIETLY) AND NOT "${said}" STREQUAL text)
    message(NOTICE "${text}")
    set_property(GLOBAL PROPERTY _samepy_said_${package} "${text}")
  endif()
endfunction()

# Sets `facts` to those of the project's own venv if that has the package, else the pinned ones.
function(_samepy_facts_with_package package)
  _samepy_pinned()
  foreach(name IN LISTS pin_executable_names)
    if(${name} AND NOT "${${name}}" STREQUAL py_executable)
      _samepy_ask(describe "${${name}}")
      if(answer MATCHES "relation same" AND answer MATCHES "py_${package}_dir [[]=*[[][^]]")
        set(facts "${answer}" PARENT_SCOPE)
        return()
      endif()
    endif()
  endforeach()
  set(facts "_samepy_pinned()")
  _samepy_renew_facts(${package})
  set(facts "${facts}" PARENT_SCOPE)
endfunction()

function(_samepy_user_names_directory package)
  set(named FALSE)
  set(directory "${${package}_DIR}")
  get_property(help CACHE ${package}_DIR PROPERTY HELPSTRING)
  set(automatic "$CACHE{_SAMEPY_${package}_DIR}")
  if(help MATCHES "^The directory containing a CMake configuration file")
    set(automatic "$CACHE{${package}_DIR}")
  endif()
  string(TOUPPER "${package}" upper)
  if(directory AND NOT directory STREQUAL automatic)
    set(named TRUE)
  elseif(directory AND directory STREQUAL "${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}")
    # FetchContent has supplied the package.
    set(named TRUE)
  elseif(
    ${package}_ROOT
    OR ${upper}_ROOT
    OR DEFINED ENV{${package}_ROOT}
    OR DEFINED ENV{${package}_DIR}
  )
    set(named TRUE)
  endif()
  # A prefix that has a Python is there for other packages, as conda's and /usr are.
  foreach(prefix IN LISTS CMAKE_PREFIX_PATH)
    foreach(folder . share/cmake/${package} lib/cmake/${package})
      set(stem "${prefix}/${folder}/${package}")
      if(
        (EXISTS "${stem}Config.cmake" OR EXISTS "${stem}-config.cmake")
        AND NOT EXISTS "${prefix}/bin/python3"
      )
        set(named TRUE)
      endif()
    endforeach()
  endforeach()
  # What samepy put in the cache earlier would outrank a root or a prefix.
  if(named AND directory AND directory STREQUAL "$CACHE{_SAMEPY_${package}_DIR}")
    unset(${package}_DIR CACHE)
    unset(_SAMEPY_${package}_DIR CACHE)
  endif()
  set(named ${named} PARENT_SCOPE)
endfunction()

# Asks the package's own version file, as find_package is about to.
function(_samepy_check_bindings_version package directory)
  set(PACKAGE_VERSION_COMPATIBLE TRUE)
  set(PACKAGE_VERSION_EXACT TRUE)
  file(GLOB version_file "${directory}/${package}*ersion.cmake")
  if(${package}_FIND_VERSION AND version_file)
    foreach(
      part
      ""
      _MAJOR
      _MINOR
      _PATCH
      _COUNT
      _RANGE
      _RANGE_MIN
      _RANGE_MAX
      _MIN
      _MIN_MAJOR
      _MAX
      _MAX_MAJOR
    )
      set(PACKAGE_FIND_VERSION${part} "${${package}_FIND_VERSION${part}}")
    endforeach()
    set(PACKAGE_VERSION_COMPATIBLE FALSE)
    set(PACKAGE_VERSION_EXACT FALSE)
    include("${version_file}")
  endif()
  if(${package}_FIND_VERSION_EXACT)
    set(compatible ${PACKAGE_VERSION_EXACT} PARENT_SCOPE)
  else()
    set(compatible ${PACKAGE_VERSION_COMPATIBLE} PARENT_SCOPE)
  endif()
endfunction()

# What to give pip so that this call of find_package is satisfied.
function(_samepy_requirement package)
  set(find ${package}_FIND_VERSION)
  if(NOT ${find})
    set(requirement "${package}")
  elseif(${find}_EXACT)
    set(requirement "'${package}==${${find}}'")
  elseif("${${find}_RANGE_MAX}" STREQUAL "EXCLUDE" AND ${find}_RANGE)
    set(requirement "'${package}>=${${find}},<${${find}_MAX}'")
  elseif(${find}_RANGE)
    set(requirement "'${package}>=${${find}},<=${${find}_MAX}'")
  elseif(package STREQUAL "nanobind")
    # nanobind accepts only its own major version.
    math(EXPR next "${${find}_MAJOR} + 1")
    set(requirement "'${package}>=${${find}},<${next}'")
  else()
    set(requirement "'${package}>=${${find}}'")
  endif()
  set(requirement "${requirement}" PARENT_SCOPE)
endfunction()
