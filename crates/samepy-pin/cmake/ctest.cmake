# Written by samepy. CTest reads this, so that a test's bare `python3` is the pinned Python.

include("${CMAKE_CURRENT_LIST_DIR}/facts.cmake")

function(_samepy_prepare_tests)
  _samepy_pinned()
  set(prefix "${pin_commands};")
  if(NOT pin_commands MATCHES "^[A-Za-z]:")
    string(REPLACE ";" ":" prefix "${prefix}")
  endif()
  string(FIND "$ENV{PATH}" "${prefix}" at)
  if(NOT at EQUAL 0)
    set(ENV{PATH} "${prefix}$ENV{PATH}")
  endif()
endfunction()

_samepy_prepare_tests()
