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

# Searches again for the components that extensions, pybind11 and nanobind rely on. That makes their
# targets, while the variables end with this function: the project sees only what it has asked for.
function(_samepython_add_components)
  _samepython_declare_locking()
  if(NOT Python3_FOUND)
    return()
  endif()
  set(optional "")
  if((CMAKE_C_COMPILER_LOADED OR CMAKE_CXX_COMPILER_LOADED) AND NOT CMAKE_CROSSCOMPILING)
    list(APPEND optional Development.Module)
  endif()
  if(optional OR ARGN MATCHES "Development")
    set(embed ${SAMEPY_VERSION_LOCKED})
    get_property(given_library GLOBAL PROPERTY _samepython_given_LIBRARY)
    if(given_library AND Python3_LIBRARY)
      set(embed ON)
    elseif(CMAKE_CROSSCOMPILING)
      set(embed OFF) # An unguided search may find the host's library.
    elseif(embed AND CMAKE_VERSION VERSION_LESS 3.25)
      # There, an optional libpython that is missing takes the headers with it.
      _samepython_forget_library()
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
    _samepython_forget_library()
    foreach(family IN ITEMS _Python3 _Python)
      if(embed AND NOT ${family}_LIBRARY_RELEASE)
        # With these cached, FindPython takes another's libpython where this Python has none.
        unset(${family}_INTERPRETER_PROPERTIES CACHE)
        unset(${family}_INCLUDE_DIR CACHE)
      endif()
    endforeach()
    find_package(Python3 ${ARGN} QUIET OPTIONAL_COMPONENTS ${optional})
    set(Python_EXECUTABLE ${Python3_EXECUTABLE})
    set(Python_INCLUDE_DIR ${Python3_INCLUDE_DIRS})
    find_package(Python ${ARGN} QUIET OPTIONAL_COMPONENTS ${optional})
  endif()
  foreach(result IN ITEMS INCLUDE_DIRS LIBRARIES LIBRARY_RELEASE SOSABI)
    if(Python3_${result})
      set_property(GLOBAL PROPERTY _samepython_wider_${result} "${Python3_${result}}")
    endif()
  endforeach()
  _samepython_forget_library()
endfunction()

# Gives the calling scope those of the wider search's results that it lacks.
function(_samepython_take_results)
  foreach(result IN LISTS ARGN)
    get_property(value GLOBAL PROPERTY _samepython_wider_${result})
    foreach(name IN ITEMS Python3_${result} Python_${result})
      if(value AND NOT ${name})
        set(${name} "${value}" PARENT_SCOPE)
      endif()
    endforeach()
  endforeach()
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
