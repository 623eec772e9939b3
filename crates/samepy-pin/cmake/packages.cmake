# Written by samepy. Lets find_package() find the CMake packages of the pinned Python's own packages.
#
# While such a call searches, the package's folder is first on PATH. So it loses to every way of
# naming a copy, a package manager's included, and beats another environment's and the system's.

function(_samepy_watch_packages)
  _samepy_pinned()
  list(APPEND pin_packages pybind11 nanobind)
  list(REMOVE_DUPLICATES pin_packages)
  foreach(package IN LISTS pin_packages)
    variable_watch(CMAKE_DISABLE_FIND_PACKAGE_${package} _samepy_expect_config_mode)
    variable_watch(${package}_FOUND _samepy_on_package_found)
  endforeach()
  list(REMOVE_ITEM pin_conda_packages pybind11 nanobind)
  foreach(package IN LISTS pin_conda_packages)
    variable_watch(${package}_VERSION _samepy_on_conda_package)
  endforeach()
endfunction()

# find_package() sets or unsets this variable just before it loads the file that it has found. A conda
# package's file must find the libraries that it was built with, as Torch's must protobuf. So the
# prefix is searched until that file has ended, and the project's own searches never see it.
function(_samepy_on_conda_package variable access)
  set(package "${CMAKE_FIND_PACKAGE_NAME}")
  get_property(folder GLOBAL PROPERTY _samepy_offered_${package})
  get_property(opener GLOBAL PROPERTY _samepy_opened_prefix)
  _samepy_compare_paths("${${package}_DIR}" "${folder}")
  if(
    folder
    AND same
    AND NOT opener
    AND variable STREQUAL "${package}_VERSION"
    AND NOT access MATCHES "READ"
  )
    _samepy_load(pinned)
    set_property(GLOBAL PROPERTY _samepy_opened_prefix ${package})
    _samepy_prepend_to_environment(CMAKE_PREFIX_PATH "${py_base_prefix}")
  endif()
endfunction()

# Sets `roots` to what CMAKE_FIND_ROOT_PATH must be for this search, or to nothing.
function(_samepy_offer_package package)
  set(variable ${package}_DIR)
  set(roots "" PARENT_SCOPE)
  _samepy_require(own-packages _samepy_locate_package)
  _samepy_locate_package(${package})
  set_property(GLOBAL PROPERTY _samepy_offered_${package} "${folder}")

  # CMake keeps what it has found. If that was ours, or ours has changed, it must search again.
  get_property(help CACHE ${variable} PROPERTY HELPSTRING)
  set(last "$CACHE{_SAMEPY_${variable}}")
  _samepy_compare_paths("$CACHE{${variable}}" "${last}")
  if(
    help MATCHES "^The (directory containing a CMake|copy that samepy)"
    AND (same OR NOT folder STREQUAL last)
    AND NOT "$CACHE{${variable}}" STREQUAL "${CMAKE_FIND_PACKAGE_REDIRECTS_DIR}"
    AND (last OR folder)
  )
    unset(${variable} CACHE)
  endif()
  set(_SAMEPY_${variable} "${folder}" CACHE INTERNAL "")

  if(folder)
    _samepy_prepend_to_environment(PATH "${folder}")
    if(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE STREQUAL "ONLY")
      # A folder below a root is searched where it is.
      get_filename_component(parent "${folder}" DIRECTORY)
      set(roots ${CMAKE_FIND_ROOT_PATH} "${parent}" PARENT_SCOPE)
    endif()
  endif()
endfunction()

function(_samepy_on_package_found variable access)
  if(access STREQUAL "MODIFIED_ACCESS" AND variable STREQUAL "${CMAKE_FIND_PACKAGE_NAME}_FOUND")
    get_property(folder GLOBAL PROPERTY _samepy_offered_${CMAKE_FIND_PACKAGE_NAME})
    set_property(GLOBAL PROPERTY _samepy_offered_${CMAKE_FIND_PACKAGE_NAME})
    if(folder)
      _samepy_remove_from_environment(PATH "${folder}")
      _samepy_return_variable(CMAKE_FIND_ROOT_PATH)
    endif()
    get_property(opener GLOBAL PROPERTY _samepy_opened_prefix)
    if("${opener}" STREQUAL CMAKE_FIND_PACKAGE_NAME)
      _samepy_load(pinned)
      set_property(GLOBAL PROPERTY _samepy_opened_prefix "")
      _samepy_remove_from_environment(CMAKE_PREFIX_PATH "${py_base_prefix}")
    endif()
  endif()
endfunction()
