# Written by samepy. The start of a configure that `samepy cmake` does not supervise.

function(_samepy_ask_for_refresh)
  _samepy_load_pin()
  # An executable that the user has changed with -D or an editor, rather than the project.
  set(given "")
  get_property(pinned CACHE SAMEPY_PINNED_EXECUTABLE PROPERTY VALUE)
  foreach(name IN LISTS pin_executable_names)
    _samepy_read_entry(${name})
    _samepy_compare_paths("${cached}" "${pinned}")
    if(cached AND NOT same AND origin MATCHES "pin|passed")
      list(APPEND given "${name}=${cached}")
    endif()
  endforeach()

  _samepy_ask(refresh "${CMAKE_BINARY_DIR}" "--source=${CMAKE_SOURCE_DIR}" ${given})
  if(answered)
    set_property(GLOBAL PROPERTY _samepy_state refreshed)
  else()
    set_property(GLOBAL PROPERTY _samepy_state orphaned)
    _samepy_go_on_without_samepy("${given}")
  endif()
endfunction()

# Nothing can tell what has changed, so CMake's own modules must work everything out again.
function(_samepy_go_on_without_samepy given)
  _samepy_load_pin()
  foreach(definition IN LISTS given)
    string(REGEX REPLACE "^[^=]*=" "" value "${definition}")
    _samepy_compare_paths("${value}" "${pin_executable}")
    if(NOT same)
      message(
        FATAL_ERROR
        "samepy: this build is pinned to ${pin_executable}, and only samepy can switch all of it "
        "to ${definition}. Install samepy again, or delete CMakeCache.txt to drop the pin."
      )
    endif()
  endforeach()
  if(NOT EXISTS "${pin_executable}")
    message(
      FATAL_ERROR
      "samepy: this build is pinned to ${pin_executable}, which is gone. "
      "Run `samepy cmake --python ...`, or `cmake --fresh` to drop the pin."
    )
  endif()
  get_filename_component(identity "${pin_executable}" REALPATH)
  file(SIZE "${identity}" size)
  string(APPEND identity " ${size}")
  if(NOT identity STREQUAL _SAMEPY_UNPROBED)
    get_cmake_property(names CACHE_VARIABLES)
    list(FILTER names INCLUDE REGEX "^(_Python3?_|PYTHON_(MODULE_EXTENSION|IS_DEBUG)$)")
    foreach(name IN LISTS names)
      unset(${name} CACHE)
    endforeach()
    set(_SAMEPY_UNPROBED "${identity}" CACHE INTERNAL "")
  endif()
endfunction()
