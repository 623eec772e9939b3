# Written by samepy. Lets find_package() find the CMake packages of the pinned Python's own packages.
#
# find_package() takes each folder of PATH for a prefix. So a package whose folder is first there during
# the call loses to every way of naming a copy, and beats another environment's and the system's.

# These two are parts of _samepy_follow_find_package, whose caller is the project.
macro(_samepy_offer_package package call)
  _samepy_load_pin()
  _samepy_locate_package(${package})
  _samepy_forget_found_package(${package} "${folder}")
  if(folder)
    set_property(GLOBAL PROPERTY _samepy_path_before_${call} "$ENV{PATH}")
    _samepy_put_package_on_path(${package} "${folder}")
    set_property(GLOBAL PROPERTY _samepy_path_during_${call} "$ENV{PATH}")
    if(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE STREQUAL "ONLY")
      # A folder below a root is searched where it is.
      get_filename_component(parent "${folder}" DIRECTORY)
      _samepy_prepend_during(${call} CMAKE_FIND_ROOT_PATH "${parent}")
    endif()
    if(package IN_LIST pin_conda_packages)
      # Its file must find the libraries that it was built with, as Torch's must protobuf.
      _samepy_prepend_during(${call} CMAKE_SYSTEM_PREFIX_PATH "${pin_conda_prefix}")
    endif()
  endif()
endmacro()

macro(_samepy_withdraw_package call)
  get_property(before GLOBAL PROPERTY _samepy_path_before_${call})
  get_property(during GLOBAL PROPERTY _samepy_path_during_${call})
  get_property(changed GLOBAL PROPERTY _samepy_changed_during_${call})
  if(during)
    string(REPLACE "${during}" "${before}" path "$ENV{PATH}")
    set(ENV{PATH} "${path}")
  endif()
  foreach(name IN LISTS changed)
    list(POP_FRONT ${name})
    if(${name})
      set(${name} "${${name}}" PARENT_SCOPE)
    else()
      unset(${name} PARENT_SCOPE)
    endif()
  endforeach()
  set_property(GLOBAL PROPERTY _samepy_path_during_${call})
  set_property(GLOBAL PROPERTY _samepy_changed_during_${call})
endmacro()

macro(_samepy_prepend_during call name item)
  _samepy_may_be_unset(${name})
  set(${name} "${item}" ${${name}} PARENT_SCOPE)
  set_property(GLOBAL APPEND PROPERTY _samepy_changed_during_${call} ${name})
endmacro()

function(_samepy_put_package_on_path package folder)
  _samepy_load(pinned)
  if(package IN_LIST pin_bundled_packages)
    # A library that a package merely bundles, as PyTorch does fmt, gives way to any other copy.
    string(JOIN "${pin_path_separator}" last ${CMAKE_SYSTEM_PREFIX_PATH} "${folder}")
    set(ENV{PATH} "$ENV{PATH}${pin_path_separator}${last}")
    return()
  endif()
  # What plain CMake would take from these stays, since the frameworks there are built with it.
  set(prefixes "${py_prefix}")
  foreach(prefix IN ITEMS "${py_base_prefix}" "${CMAKE_INSTALL_PREFIX}")
    if(prefix IN_LIST CMAKE_SYSTEM_PREFIX_PATH)
      list(APPEND prefixes "${prefix}")
    endif()
  endforeach()
  if(package IN_LIST pin_conda_packages)
    list(APPEND prefixes "${pin_conda_prefix}/bin")
  endif()
  _samepy_prepend_to_environment(PATH ${prefixes} "${folder}")
endfunction()

# CMake keeps what it has found. If that was ours, or ours has changed, it must search again.
function(_samepy_forget_found_package package folder)
  get_property(last CACHE _SAMEPY_${package}_DIR PROPERTY VALUE)
  _samepy_read_entry(${package}_DIR)
  _samepy_compare_paths("${cached}" "${last}")
  if(
    origin STREQUAL "found"
    AND (last OR folder)
    AND (same OR NOT folder STREQUAL "${last}")
    AND NOT cached STREQUAL CMAKE_FIND_PACKAGE_REDIRECTS_DIR
  )
    unset(${package}_DIR CACHE)
  endif()
  set(_SAMEPY_${package}_DIR "${folder}" CACHE INTERNAL "")
endfunction()

# Sets `folder` to the one with the package's configuration file, or to nothing.
function(_samepy_locate_package package)
  set(folder "")
  set(cross FALSE)
  if(package MATCHES "^(pybind11|nanobind)$")
    _samepy_locate_bindings(${package})
  else()
    # In a cross build, the libraries in it are the host's.
    _samepy_settle_toolchain()
  endif()
  list(FIND pin_packages ${package} at)
  if(NOT folder AND NOT cross AND NOT at EQUAL -1)
    list(GET pin_package_folders ${at} folder)
  endif()
  # `samepy cmake` can wait to see whether the search fails.
  get_property(state GLOBAL PROPERTY _samepy_state)
  if(NOT (folder OR cross OR ${package}_DIR OR state STREQUAL "supervised"))
    _samepy_load(pinned)
    message(
      STATUS
      "samepy: ${py_executable} has no ${package}. To install it: ${py_install} ${package}"
    )
  endif()
  set(folder "${folder}" PARENT_SCOPE)
endfunction()

# These two are only sources, so they serve any target. A project may install one as it configures,
# into the pinned Python or into a venv of its own.
function(_samepy_locate_bindings package)
  set(folder "")
  _samepy_may_be_unset(${pin_executable_names})
  foreach(name IN LISTS pin_executable_names)
    if(NOT folder AND IS_ABSOLUTE "${${name}}" AND NOT "${${name}}" STREQUAL pin_executable)
      _samepy_ask(ask search "input=${name}" "value=${${name}}" forces=TRUE)
      if(answered AND answer_python AND NOT answer_mix)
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
  set(folder "${folder}" PARENT_SCOPE)
endfunction()
