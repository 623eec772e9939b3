# Written by samepy. Pins a build to one Python: cmake -C <this file> ...

cmake_policy(PUSH)
cmake_policy(VERSION 3.18...4.5)
include("${CMAKE_CURRENT_LIST_DIR}/common.cmake")

function(_samepy_prepare_cache)
  _samepy_load_pin()
  _samepy_install_hook()
  # A project may read these before its first project().
  if(NOT DEFINED CACHE{SAMEPY_PINNED_EXECUTABLE})
    foreach(name IN LISTS pin_executable_names)
      set(${name} "${pin_executable}" CACHE FILEPATH "${pin_help}")
    endforeach()
  endif()
  if(pin_target)
    set(SAMEPY_TARGET_PYTHON "${pin_target}" CACHE FILEPATH "${pin_help}" FORCE)
  endif()
endfunction()

_samepy_prepare_cache()
cmake_policy(POP)
