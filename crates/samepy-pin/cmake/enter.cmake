# Written by samepy. Applies the pin, unless this configure has done so already.

if(NOT COMMAND _samepy_start)
  cmake_policy(PUSH)
  cmake_policy(VERSION 3.18...4.5)
  if(COMMAND cmake_diagnostic)
    cmake_diagnostic(PUSH)
    cmake_diagnostic(SET CMD_UNINITIALIZED IGNORE)
  endif()
  # A newer samepy may rewrite every file here, so nothing else is read until it has had its turn.
  include("${CMAKE_CURRENT_LIST_DIR}/refresh.cmake")
  _samepy_refresh()
  include("${CMAKE_CURRENT_LIST_DIR}/start.cmake")
  if(COMMAND cmake_diagnostic)
    cmake_diagnostic(POP)
  endif()
  cmake_policy(POP)
  # Defined here, so that the real command runs under the project's policies.
  include("${CMAKE_CURRENT_LIST_DIR}/execute-process.cmake")
endif()
