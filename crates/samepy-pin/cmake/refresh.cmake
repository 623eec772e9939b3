# Written by samepy. Calls samepy back: it alone probes Pythons and decides what is stale.

include("${CMAKE_CURRENT_LIST_DIR}/facts.cmake")

# Sets `answer` to what samepy prints, `problem` to its error if it fails, and `asked` to whether
# samepy is still installed.
function(_samepy_ask)
  _samepy_pinned()
  if(NOT EXISTS "${pin_samepy}")
    find_program(_samepy_program samepy PATHS ENV PATH NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
    set(pin_samepy "${_samepy_program}")
    unset(_samepy_program CACHE)
  endif()
  set(status "")
  set(output "")
  set(errors "")
  if(pin_samepy)
    execute_process(
      COMMAND "${pin_samepy}" __cmake "${CMAKE_CURRENT_FUNCTION_LIST_DIR}" ${ARGV}
      RESULT_VARIABLE status
      OUTPUT_VARIABLE output
      ERROR_VARIABLE errors
      OUTPUT_STRIP_TRAILING_WHITESPACE
      ENCODING UTF8
    )
  endif()
  string(REGEX REPLACE "^error: " "" errors "${errors}")
  if(status STREQUAL "0")
    set(errors "")
  endif()
  string(REGEX MATCH "^[02]$" asked "${status}")
  string(LENGTH "${asked}" asked)
  set(asked "${asked}" PARENT_SCOPE)
  set(answer "${output}" PARENT_SCOPE)
  set(problem "${errors}" PARENT_SCOPE)
endfunction()

# Drops an entry that belongs to an earlier Python, unless this run has given it a new value.
function(_samepy_drop name stale_value)
  if("$CACHE{${name}}" STREQUAL stale_value AND NOT name IN_LIST given_names)
    unset("${name}" CACHE)
  endif()
endfunction()

function(_samepy_refresh)
  _samepy_pinned()
  # `samepy cmake` has just done all of this.
  if("$ENV{SAMEPY_CURRENT_PIN}" STREQUAL CMAKE_CURRENT_FUNCTION_LIST_DIR)
    unset(ENV{SAMEPY_CURRENT_PIN})
    set_property(GLOBAL PROPERTY _samepy_current TRUE)
    return()
  endif()

  # An executable that the user has changed with -D or an editor, rather than the project.
  set(given_names "")
  set(given "")
  foreach(name IN LISTS pin_executable_names)
    get_property(help CACHE ${name} PROPERTY HELPSTRING)
    set(value "$CACHE{${name}}")
    if(
      value
      AND NOT value STREQUAL "$CACHE{SAMEPY_PINNED_EXECUTABLE}"
      AND (help STREQUAL pin_help OR help MATCHES "specified on the command line")
    )
      list(APPEND given_names ${name})
      list(APPEND given "${name}=${value}")
    endif()
  endforeach()

  _samepy_ask(refresh "${CMAKE_BINARY_DIR}" ${given})
  set_property(GLOBAL PROPERTY _samepy_current ${asked})
  if(problem)
    message(FATAL_ERROR "samepy: ${problem}")
  elseif(asked)
    cmake_language(EVAL CODE "${answer}")
  endif()
endfunction()
