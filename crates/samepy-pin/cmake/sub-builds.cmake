# Written by samepy. Carries the pin into each CMake that the project starts.

# Sets `arguments` to those that pin a sub-build.
function(_samepy_sub_build_arguments)
  _samepy_pinned()
  # The identifier changes the command when the Python changes, which makes the step run again.
  set(arguments "-C${CMAKE_CURRENT_FUNCTION_LIST_DIR}/pin.cmake" "-DSAMEPY_PIN:INTERNAL=${pin_id}")
  if(pin_target)
    list(APPEND arguments -DSAMEPY_MAY_BE_NATIVE:INTERNAL=ON)
  endif()
  if(SAMEPY_STOCK_FIND)
    list(APPEND arguments -DSAMEPY_STOCK_FIND=ON)
  endif()
  set(arguments "${arguments}" PARENT_SCOPE)
endfunction()

# Reads a command line a word at a time. `state` is `program` where one is due, `cmake` after that
# program's name, `configure` once it has arguments that configure, and otherwise `other`.
function(_samepy_read_word state word)
  if(word MATCHES "^(COMMAND|&&)$|(^|/)(env|emcmake)$")
    set(state program)
  elseif(state STREQUAL "program" AND word MATCHES "(^|[/\\])cmake3?([.]exe)?$")
    set(state cmake)
  elseif(state STREQUAL "program" AND word MATCHES "^(--|[A-Za-z_0-9]+=)")
    # A setting or an option of `env`.
  elseif(
    NOT state MATCHES "^(cmake|configure)$"
    OR word MATCHES "^-[ENP]|^--(build|install|open|workflow|version|find-package)$"
    OR word MATCHES "^--(help|list-presets|system-information|print-config-dir)"
  )
    set(state other)
  else()
    set(state configure)
  endif()
  set(_samepy_state ${state} PARENT_SCOPE)
endfunction()

function(_samepy_pin_external_project name)
  get_property(is_external TARGET "${name}" PROPERTY _EP_IS_EXTERNAL_PROJECT)
  get_property(is_done TARGET "${name}" PROPERTY _samepy_pinned)
  if(NOT is_external OR is_done)
    return()
  endif()
  set_property(TARGET "${name}" PROPERTY _samepy_pinned TRUE)
  set_property(GLOBAL PROPERTY _samepy_pinned_a_sub_build TRUE)
  _samepy_sub_build_arguments()

  # These are loaded after the arguments, so a hook among them would displace the pin's.
  get_property(cached TARGET "${name}" PROPERTY _EP_CMAKE_CACHE_ARGS)
  if(cached MATCHES "-DCMAKE_PROJECT_INCLUDE_BEFORE:")
    string(REPLACE "${CMAKE_MATCH_0}" "-DSAMEPY_PROJECT_INCLUDE_BEFORE:" cached "${cached}")
    set_property(TARGET "${name}" PROPERTY _EP_CMAKE_CACHE_ARGS "${cached}")
  endif()

  get_property(is_custom TARGET "${name}" PROPERTY _EP_CONFIGURE_COMMAND SET)
  get_property(command TARGET "${name}" PROPERTY _EP_CONFIGURE_COMMAND)
  if(NOT is_custom)
    set_property(TARGET "${name}" APPEND PROPERTY _EP_CMAKE_ARGS ${arguments})
    return()
  endif()
  # In a hand-written step, each call of cmake that configures gets the arguments at its end.
  set(result "")
  set(_samepy_state program)
  foreach(word IN LISTS command ITEMS COMMAND)
    if(_samepy_state STREQUAL "configure" AND word MATCHES "^(COMMAND|&&|[|]+|2?>+)$")
      string(APPEND result ";${arguments}")
      set(_samepy_state other)
    endif()
    _samepy_read_word(${_samepy_state} "${word}")
    string(REPLACE ";" "\\;" word "${word}")
    string(APPEND result ";${word}")
  endforeach()
  if(result MATCHES "^;(.*-DSAMEPY_PIN.*);COMMAND$")
    set_property(TARGET "${name}" PROPERTY _EP_CONFIGURE_COMMAND "${CMAKE_MATCH_1}")
  endif()
endfunction()

function(_samepy_warn_if_unpinned target)
  get_property(is_pinned TARGET ${target} PROPERTY _samepy_pinned)
  if(NOT is_pinned)
    message(
      WARNING
      "samepy: the pin could not be carried into the sub-build ${target}, because ExternalProject "
      "has changed in CMake ${CMAKE_VERSION}. Upgrade samepy, or add this to its CMAKE_ARGS:\n"
      "  -C${CMAKE_CURRENT_FUNCTION_LIST_DIR}/pin.cmake"
    )
  endif()
endfunction()

# For the function in execute-process.cmake, whose arguments a macro can see. Sets `_samepy_call` to
# references to them with the pin's added, and `_samepy_outputs` to the variables that get results.
macro(_samepy_spell_process count)
  set(_samepy_call "")
  set(_samepy_outputs "")
  set(_samepy_state other)
  set(_samepy_word "")
  set(_samepy_index 0)
  while(NOT _samepy_index GREATER ${count})
    if(_samepy_word MATCHES "^(RESULTS?|OUTPUT|ERROR)_VARIABLE$" AND _samepy_index LESS ${count})
      list(APPEND _samepy_outputs "${ARGV${_samepy_index}}")
    endif()
    set(_samepy_word COMMAND)
    if(_samepy_index LESS ${count})
      set(_samepy_word "${ARGV${_samepy_index}}")
    endif()
    if(
      _samepy_word
        MATCHES
        "^(COMMAND(_[A-Z_]+)?|WORKING_DIRECTORY|TIMEOUT|ENCODING|ENVIRONMENT(_MODIFICATION)?|(RESULTS?|INPUT|OUTPUT|ERROR|ECHO)_[A-Z_]+)$"
    )
      if(_samepy_state STREQUAL "configure")
        _samepy_spell_pin()
      endif()
      set(_samepy_state other)
    endif()
    if(
      _samepy_word STREQUAL "COMMAND"
      OR NOT _samepy_state STREQUAL "other"
      OR _samepy_word STREQUAL "env"
    )
      _samepy_read_word(${_samepy_state} "${_samepy_word}")
    endif()
    if(_samepy_index LESS ${count})
      string(APPEND _samepy_call " \"\${ARGV${_samepy_index}}\"")
    endif()
    math(EXPR _samepy_index "${_samepy_index} + 1")
  endwhile()
endmacro()

function(_samepy_spell_pin)
  # FetchContent's own sub-build only downloads.
  if(NOT "${_samepy_words}" MATCHES "-subbuild(;|$)")
    _samepy_sub_build_arguments()
    set(_samepy_pin_arguments "${arguments}" PARENT_SCOPE)
    set(_samepy_call "${_samepy_call} \${_samepy_pin_arguments}" PARENT_SCOPE)
  endif()
endfunction()
