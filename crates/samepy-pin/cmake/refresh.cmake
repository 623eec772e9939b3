# Written by samepy. Calls samepy back: it alone probes Pythons and decides what is stale or foreign.

include("${CMAKE_CURRENT_LIST_DIR}/facts.cmake")

# Sets `same`. Windows ignores case and the kind of slash: Python may say `lib` where CMake says `Lib`.
function(_samepy_compare_paths one other)
  if(CMAKE_HOST_WIN32)
    foreach(path one other)
      string(REPLACE "\\" "/" ${path} "${${path}}")
      string(TOLOWER "${${path}}" ${path})
    endforeach()
  endif()
  string(COMPARE EQUAL "${one}" "${other}" same)
  set(same ${same} PARENT_SCOPE)
endfunction()

# Runs the code that samepy answers with, which sets the caller's `answer_*` variables. If samepy
# fails, so does the configure. `answered` is false if samepy is no longer installed.
function(_samepy_ask)
  _samepy_pinned()
  if(NOT EXISTS "${pin_samepy}")
    find_program(_samepy_program samepy PATHS ENV PATH NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH)
    set(pin_samepy "${_samepy_program}")
    unset(_samepy_program CACHE)
  endif()
  set(answered FALSE PARENT_SCOPE)
  if(NOT pin_samepy)
    return()
  endif()
  execute_process(
    COMMAND "${pin_samepy}" __cmake "${CMAKE_CURRENT_FUNCTION_LIST_DIR}" ${ARGV}
    RESULT_VARIABLE status
    OUTPUT_VARIABLE code
    ERROR_VARIABLE errors
    ENCODING UTF8
  )
  if(NOT status STREQUAL "0")
    string(REGEX REPLACE "^error: " "" errors "${errors}")
    if(errors STREQUAL "")
      set(errors "${pin_samepy} failed (${status}); install it again")
    endif()
    message(FATAL_ERROR "samepy: ${errors}")
  endif()
  set(answered TRUE PARENT_SCOPE)
  cmake_language(EVAL CODE "${code}")
endfunction()

function(_samepy_refresh)
  _samepy_pinned()
  # `samepy cmake` has just done all of this, and will judge the result.
  if("$ENV{SAMEPY_CURRENT_PIN}" STREQUAL CMAKE_CURRENT_FUNCTION_LIST_DIR)
    unset(ENV{SAMEPY_CURRENT_PIN})
    set_property(GLOBAL PROPERTY _samepy_current TRUE)
    set_property(GLOBAL PROPERTY _samepy_supervised TRUE)
    file(WRITE "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/entered" "")
    return()
  endif()

  # An executable that the user has changed with -D or an editor, rather than the project.
  set(given "")
  foreach(name IN LISTS pin_executable_names)
    get_property(help CACHE ${name} PROPERTY HELPSTRING)
    set(value "$CACHE{${name}}")
    if(
      value
      AND NOT value STREQUAL "$CACHE{SAMEPY_PINNED_EXECUTABLE}"
      AND (help STREQUAL pin_help OR help MATCHES "specified on the command line")
    )
      list(APPEND given "${name}=${value}")
    endif()
  endforeach()

  _samepy_ask(refresh "${CMAKE_BINARY_DIR}" ${given})
  set_property(GLOBAL PROPERTY _samepy_current ${answered})
  if(NOT answered)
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
  endif()
endfunction()
