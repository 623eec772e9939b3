# Written by samepy. What all parts of the pin use.

include("${CMAKE_CURRENT_LIST_DIR}/facts.cmake")

# Sets the pin_* facts. For use in a function, which may have them from its caller.
macro(_samepy_load_pin)
  if(NOT _samepy_has_pin_facts)
    set(_samepy_has_pin_facts TRUE)
    _samepy_facts_of_pin()
  endif()
endmacro()

# The same for the py_* facts of a Python: `pinned`, or one that samepy has named in an answer.
macro(_samepy_load python)
  if(NOT _samepy_loaded_facts STREQUAL "_samepy_facts_${python}")
    set(_samepy_loaded_facts _samepy_facts_${python})
    cmake_language(CALL _samepy_facts_${python})
  endif()
endmacro()

# Loads a file that not every configure needs. It defines `command`.
function(_samepy_require file command)
  if(NOT COMMAND ${command})
    include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/${file}.cmake")
  endif()
endfunction()

# Lets the calling function read these variables although they may be unset: --warn-uninitialized
# passes over one that has been unset on purpose.
function(_samepy_may_be_unset)
  foreach(name IN LISTS ARGN)
    if(NOT DEFINED ${name})
      unset(${name} PARENT_SCOPE)
    endif()
  endforeach()
endfunction()

function(_samepy_get_environment result name)
  set(${result} "" PARENT_SCOPE)
  if(DEFINED ENV{${name}})
    set(${result} "$ENV{${name}}" PARENT_SCOPE)
  endif()
endfunction()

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

# Sets `cached` to the value of a cache entry, and `origin` to where it came from: `passed` with -D,
# `found` by a find_* command, `pin`, or `other`.
function(_samepy_read_entry name)
  _samepy_load_pin()
  get_property(value CACHE ${name} PROPERTY VALUE)
  get_property(help CACHE ${name} PROPERTY HELPSTRING)
  set(cached "${value}" PARENT_SCOPE)
  if("${help}" STREQUAL pin_help)
    set(origin pin PARENT_SCOPE)
  elseif("${help}" MATCHES "^(${pin_passed_help})")
    set(origin passed PARENT_SCOPE)
  elseif("${help}" MATCHES "^(${pin_found_help})")
    set(origin found PARENT_SCOPE)
  else()
    set(origin other PARENT_SCOPE)
  endif()
endfunction()

# Makes the pin's hook the one in the cache. Any that was there runs behind it.
function(_samepy_install_hook)
  _samepy_load_pin()
  get_property(theirs CACHE CMAKE_PROJECT_INCLUDE_BEFORE PROPERTY VALUE)
  list(FILTER theirs EXCLUDE REGEX "/samepy-hook[.]cmake$")
  if(theirs)
    set(SAMEPY_PROJECT_INCLUDE_BEFORE "${theirs}" CACHE INTERNAL "")
  endif()
  set(hook "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/samepy-hook.cmake")
  set(CMAKE_PROJECT_INCLUDE_BEFORE "${hook}" CACHE FILEPATH "${pin_help}" FORCE)
endfunction()

# Has samepy bring the pin up to date, unless `samepy cmake` has just done so. The global property
# `_samepy_state` is then `supervised`, `refreshed`, or `orphaned` if samepy is no longer installed.
function(_samepy_refresh)
  _samepy_get_environment(supervised SAMEPY_CURRENT_PIN)
  _samepy_compare_paths("${supervised}" "${CMAKE_CURRENT_FUNCTION_LIST_DIR}")
  if(same)
    unset(ENV{SAMEPY_CURRENT_PIN})
    set_property(GLOBAL PROPERTY _samepy_state supervised)
    file(TOUCH "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/entered")
  else()
    include("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/refresh.cmake")
    _samepy_ask_for_refresh()
  endif()
endfunction()

# Runs the code that samepy answers with, which sets the caller's `answer_*` variables. If samepy
# fails, so does the configure. `answered` is false if samepy is no longer installed.
function(_samepy_ask)
  _samepy_load_pin()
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
