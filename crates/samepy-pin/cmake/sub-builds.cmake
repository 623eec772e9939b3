# Written by samepy. Carries the pin into every ExternalProject.
#
# A wrapper around ExternalProject_Add would hide the caller's policies from it. Instead this runs
# when that function sets `done_stamp_file`: by then it has stored its arguments in properties of
# the target `name`, and has not yet made the configure step from them.

function(_samepy_on_external_project variable access)
  if(NOT access STREQUAL "MODIFIED_ACCESS" OR NOT TARGET "${name}")
    return()
  endif()
  get_property(is_external TARGET "${name}" PROPERTY _EP_IS_EXTERNAL_PROJECT)
  get_property(is_done TARGET "${name}" PROPERTY _samepy_pinned)
  if(NOT is_external OR is_done)
    return()
  endif()
  set_property(TARGET "${name}" PROPERTY _samepy_pinned TRUE)

  _samepy_pinned()
  # The identifier changes the command when the Python changes, which makes the step run again.
  set(arguments "-C${CMAKE_CURRENT_FUNCTION_LIST_DIR}/pin.cmake" "-DSAMEPY_PIN:INTERNAL=${pin_id}")
  if(SAMEPY_STOCK_FIND)
    list(APPEND arguments -DSAMEPY_STOCK_FIND=ON)
  endif()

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
  set(configures FALSE)
  set(is_program TRUE)
  foreach(word IN LISTS command ITEMS COMMAND)
    if(word MATCHES "^(COMMAND|&&|[|]+|2?>+)$")
      if(configures)
        string(APPEND result ";${arguments}")
      endif()
      set(configures FALSE)
      string(REGEX MATCH "COMMAND|&&" is_program "${word}")
    elseif(word MATCHES "^(-E|-P|--build|--install|--workflow|--version)$")
      set(configures FALSE)
    elseif(word MATCHES "(^|/)(env|emcmake)$")
      set(is_program TRUE)
    elseif(is_program AND NOT word MATCHES "^(--|[A-Za-z_0-9]+=)")
      string(REGEX MATCH "(^|/)cmake3?([.]exe)?$" configures "${word}")
      set(is_program FALSE)
    endif()
    string(REPLACE ";" "\\;" word "${word}")
    string(APPEND result ";${word}")
  endforeach()
  if(result MATCHES "^;(.*-DSAMEPY_PIN.*);COMMAND$")
    set_property(TARGET "${name}" PROPERTY _EP_CONFIGURE_COMMAND "${CMAKE_MATCH_1}")
  endif()
endfunction()
