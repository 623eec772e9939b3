# Written by samepy. Pins a build to one Python: cmake -C <this file> ...

cmake_policy(PUSH)
cmake_policy(VERSION 3.18...4.5)
include("${CMAKE_CURRENT_LIST_DIR}/facts.cmake")

function(_samepy_install_hook)
  _samepy_pinned()
  set(theirs "$CACHE{CMAKE_PROJECT_INCLUDE_BEFORE}")
  list(FILTER theirs EXCLUDE REGEX "/samepy-hook[.]cmake$")
  if(theirs)
    set(SAMEPY_PROJECT_INCLUDE_BEFORE "${theirs}" CACHE INTERNAL "")
  endif()
  set(hook "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/samepy-hook.cmake")
  set(CMAKE_PROJECT_INCLUDE_BEFORE "${hook}" CACHE FILEPATH "${pin_help}" FORCE)
  # A project may read these before its first project().
  foreach(name IN LISTS pin_executable_names)
    set(${name} "${pin_executable}" CACHE FILEPATH "${pin_help}")
  endforeach()
  if(pin_target)
    set(SAMEPY_TARGET_PYTHON "${pin_target}" CACHE FILEPATH "${pin_help}" FORCE)
  endif()
endfunction()

_samepy_install_hook()
cmake_policy(POP)
