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

# Adds to the search the components that extensions, pybind11 and nanobind rely on.
function(_samepython_add_components)
  _samepython_declare_locking()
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
    set(_samepython_arguments ${ARGN} OPTIONAL_COMPONENTS ${optional} PARENT_SCOPE)
  endif()
endfunction()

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
