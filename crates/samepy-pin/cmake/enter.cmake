# Written by samepy. Applies the pin, unless this configure has done so already.

if(NOT COMMAND _samepy_start)
  cmake_policy(PUSH)
  cmake_policy(VERSION 3.18...4.5)
  # A newer samepy may rewrite every file here, so nothing else is read until it has had its turn.
  include("${CMAKE_CURRENT_LIST_DIR}/common.cmake")
  _samepy_refresh()
  include("${CMAKE_CURRENT_LIST_DIR}/start.cmake")
  cmake_policy(POP)
endif()
