# Gives a value to later searches in every directory. The help text marks the entry as ours: CMake
# replaces that text on each -D, so even a value that the user passes again shows as theirs.
function(_samepython_publish name type value)
  set(${name} "${value}" CACHE ${type} "Set by SamePython.cmake" FORCE)
  set(_SAMEPYTHON_PUBLISHED_${name} "${value}" CACHE INTERNAL "")
  mark_as_advanced(${name})
endfunction()

# The value of a variable, unless it is only what _samepython_publish() left there.
function(_samepython_given out name)
  get_property(help CACHE ${name} PROPERTY HELPSTRING)
  set(${out} "" PARENT_SCOPE)
  if(help STREQUAL "Set by SamePython.cmake" AND ${name} STREQUAL _SAMEPYTHON_PUBLISHED_${name})
  elseif(NOT "${${name}}" MATCHES "NOTFOUND$")
    set(value "${${name}}")
    if(CMAKE_HOST_WIN32 AND name MATCHES "(DIR|LIBRARY)$")
      string(REPLACE "\\" "/" value "${value}")
    endif()
    set(${out} "${value}" PARENT_SCOPE)
  endif()
endfunction()

# Whether this project is part of a larger one that has not asked for this file. What is chosen
# here then stays in this project's scope.
function(_samepython_is_sub_project out)
  set(${out} ON PARENT_SCOPE)
  if(
    our_has_host
    OR NOT PROJECT_SOURCE_DIR
    OR PROJECT_SOURCE_DIR STREQUAL CMAKE_SOURCE_DIR
    OR CMAKE_CURRENT_FUNCTION_LIST_DIR STREQUAL "${CMAKE_SOURCE_DIR}/cmake"
  )
    set(${out} OFF PARENT_SCOPE)
  endif()
endfunction()

# Sets our_executable and its like to what this configure has settled so far.
macro(_samepython_recall)
  foreach(
    fact
    executable
    stdlib
    minor
    headers
    is_guest
    chooser
    has_host
  )
    get_property(our_${fact} GLOBAL PROPERTY _samepython_${fact})
  endforeach()
  _samepython_is_sub_project(our_is_sub_project)
endmacro()

function(_samepython_reject name problem)
  message(FATAL_ERROR "${problem}\nCorrect it, or drop it from the cache: `cmake -U ${name} .`")
endfunction()
