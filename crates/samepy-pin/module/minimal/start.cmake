# SamePython.cmake: one Python for the whole build. It needs CMake 3.18 and nothing else.
# SPDX-License-Identifier: MIT OR Apache-2.0
# Its commands are named samepy_*. `samepy init` upgrades this file, unless it has been edited.
if(CMAKE_VERSION VERSION_LESS 3.18)
  message(FATAL_ERROR "SamePython.cmake needs CMake 3.18 or later; this is ${CMAKE_VERSION}.")
endif()
cmake_policy(PUSH) # Commands keep the policies that they are defined under.
cmake_policy(VERSION 3.18...4.0)
set(SAMEPY_MODULE_VERSION 3)
