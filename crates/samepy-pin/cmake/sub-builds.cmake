# Written by samepy. Carries the pin into each ExternalProject.

# Sets `arguments` to those that pin a sub-build.
function(_samepy_sub_build_arguments)
  _samepy_load_pin()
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
    OR word MATCHES "^-[ENP]|^--?(build|install|open|workflow|version|find-package)$"
    OR word MATCHES "^--(help|list-presets|system-information|print-config-dir)"
  )
    set(state other)
  else()
    set(state configure)
  endif()
  set(state ${state} PARENT_SCOPE)
endfunction()

function(_samepy_pin_external_project name)
  if(NOT TARGET "${name}")
    return()
  endif()
  get_property(is_external TARGET "${name}" PROPERTY _EP_IS_EXTERNAL_PROJECT)
  get_property(is_done TARGET "${name}" PROPERTY _samepy_pinned)
  if(NOT is_external OR is_done)
    return()
  endif()
  set_property(TARGET "${name}" PROPERTY _samepy_pinned TRUE)
  _samepy_sub_build_arguments()

  # These are loaded after the arguments, so a hook among them would displace the pin's.
  get_property(cached TARGET "${name}" PROPERTY _EP_CMAKE_CACHE_ARGS)
  if(cached MATCHES "-DCMAKE_PROJECT_INCLUDE_BEFORE:")
    # The pin's own, which a superbuild may forward, can stay.
    string(REGEX REPLACE "-DCMAKE_(PROJECT_INCLUDE_BEFORE:)" "-DSAMEPY_\\1" cached "${cached}")
    string(
      REGEX REPLACE
      "-DSAMEPY_(PROJECT_INCLUDE_BEFORE:[^;]*/samepy-hook[.]cmake)"
      "-DCMAKE_\\1"
      cached
      "${cached}"
    )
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
  set(state program)
  foreach(word IN LISTS command ITEMS COMMAND)
    if(state STREQUAL "configure" AND word MATCHES "^(COMMAND|&&|[|]+|2?>+)$")
      string(APPEND result ";${arguments}")
      set(state other)
    endif()
    _samepy_read_word(${state} "${word}")
    string(REPLACE ";" "\\;" word "${word}")
    string(APPEND result ";${word}")
  endforeach()
  if(result MATCHES "^;(.*-DSAMEPY_PIN.*);COMMAND$")
    set_property(TARGET "${name}" PROPERTY _EP_CONFIGURE_COMMAND "${CMAKE_MATCH_1}")
  endif()
endfunction()

function(_samepy_warn_of_unpinned_sub_builds directories)
  foreach(directory IN LISTS directories)
    get_property(targets DIRECTORY "${directory}" PROPERTY BUILDSYSTEM_TARGETS)
    foreach(target IN LISTS targets)
      get_property(is_external TARGET ${target} PROPERTY _EP_SOURCE_DIR SET)
      get_property(is_pinned TARGET ${target} PROPERTY _samepy_pinned)
      if(is_external AND NOT is_pinned)
        _samepy_warn_of_failed_watch("the pin could not be carried into the sub-build ${target}")
      endif()
    endforeach()
  endforeach()
endfunction()
