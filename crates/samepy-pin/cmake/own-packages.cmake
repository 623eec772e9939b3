# Written by samepy. Finds the pinned Python's copy of a CMake package, and says how to install
# pybind11 or nanobind where it has no suitable one.

# Sets `folder` to the one with the package's configuration file, or to nothing.
function(_samepy_locate_package package)
  if(package MATCHES "^(pybind11|nanobind)$")
    _samepy_locate_bindings(${package})
    set(folder "${folder}" PARENT_SCOPE)
    return()
  endif()

  set(folder "" PARENT_SCOPE)
  _samepy_settle_toolchain()
  _samepy_pinned()
  list(FIND pin_packages ${package} at)
  # In a cross build, the libraries in it are the host's.
  if(cross OR at EQUAL -1)
    return()
  endif()
  # A library that a package merely bundles, as PyTorch does fmt, gives way to the system's.
  if(package IN_LIST pin_bundled_packages)
    string(TOLOWER ${package} lower)
    foreach(prefix IN LISTS CMAKE_SYSTEM_PREFIX_PATH)
      foreach(place lib lib64 lib/${CMAKE_LIBRARY_ARCHITECTURE} share)
        foreach(below cmake/* */cmake)
          set(stem "${prefix}/${place}/${below}")
          file(GLOB copies "${stem}/${package}Config.cmake" "${stem}/${lower}-config.cmake")
          if(copies)
            return()
          endif()
        endforeach()
      endforeach()
    endforeach()
  endif()
  list(GET pin_package_folders ${at} folder)
  set(folder "${folder}" PARENT_SCOPE)
endfunction()

# These two are only sources, so they serve any target. A project may install one as it configures,
# into the pinned Python or into a venv of its own.
function(_samepy_locate_bindings package)
  _samepy_pinned()
  set(folder "")
  foreach(name IN LISTS pin_executable_names)
    if(NOT folder AND IS_ABSOLUTE "${${name}}" AND NOT "${${name}}" STREQUAL pin_executable)
      set(answer_python "")
      _samepy_ask(ask search "input=${name}" "value=${${name}}" forces=TRUE)
      if(answer_python AND NOT answer_mix)
        _samepy_load(${answer_python})
        set(folder "${py_${package}_dir}")
      endif()
    endif()
  endforeach()
  if(NOT folder)
    _samepy_load(pinned)
    _samepy_may_have_changed("${py_${package}_witness}")
    if(changed)
      set(answer_python pinned)
      _samepy_ask(ask search renew=${package})
      _samepy_load(${answer_python})
    endif()
    set(folder "${py_${package}_dir}")
  endif()
  list(FIND pin_packages ${package} at)
  if(NOT folder AND NOT at EQUAL -1)
    # conda's pybind11-global has the CMake package and no Python one.
    list(GET pin_package_folders ${at} folder)
  endif()

  set(fault "has no ${package}")
  if(EXISTS "${folder}")
    _samepy_check_bindings_version(${package} "${folder}")
    set(
      fault
      "has ${package} ${py_${package}_version}, and ${${package}_FIND_VERSION} is asked for"
    )
  else()
    set(folder "")
    set(compatible FALSE)
  endif()
  unset(_SAMEPY_${package}_ADVICE CACHE)
  if(NOT compatible AND (${package}_FIND_REQUIRED OR NOT ${package}_FIND_QUIETLY))
    _samepy_requirement(${package})
    set(cure "To install it: ${py_install} ${requirement}")
    _samepy_advise_on_bindings(${package} "${py_executable} ${fault}. ${cure}")
  endif()
  set(folder "${folder}" PARENT_SCOPE)
endfunction()

# Nothing runs after a REQUIRED search has failed. `samepy cmake` can wait to see whether it does.
function(_samepy_advise_on_bindings package text)
  get_property(supervised GLOBAL PROPERTY _samepy_supervised)
  get_property(said GLOBAL PROPERTY _samepy_said_${package})
  set_property(GLOBAL PROPERTY _samepy_said_${package} "${text}")
  if(supervised)
    set(_SAMEPY_${package}_ADVICE "${text}" CACHE INTERNAL "")
  elseif(NOT EXISTS "${${package}_DIR}" AND NOT "${said}" STREQUAL text)
    message(STATUS "samepy: ${text}")
  endif()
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
  _samepy_pinned()
  set(quote "${pin_quote}")
  set(find ${package}_FIND_VERSION)
  if(NOT ${find})
    set(requirement "${package}")
  elseif(${find}_EXACT)
    set(requirement "${quote}${package}==${${find}}${quote}")
  elseif("${${find}_RANGE_MAX}" STREQUAL "EXCLUDE" AND ${find}_RANGE)
    set(requirement "${quote}${package}>=${${find}},<${${find}_MAX}${quote}")
  elseif(${find}_RANGE)
    set(requirement "${quote}${package}>=${${find}},<=${${find}_MAX}${quote}")
  elseif(package STREQUAL "nanobind")
    # nanobind accepts only its own major version.
    math(EXPR next "${${find}_MAJOR} + 1")
    set(requirement "${quote}${package}>=${${find}},<${next}${quote}")
  else()
    set(requirement "${quote}${package}>=${${find}}${quote}")
  endif()
  set(requirement "${requirement}" PARENT_SCOPE)
endfunction()
