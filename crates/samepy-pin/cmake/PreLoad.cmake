# Written by samepy. Makes a bare `python3` mean the pinned Python before the first project() too.

# Only the environment outlasts this file. The cache may have lost the pin, or be another build's.
set(_samepy_folder "${CMAKE_CURRENT_LIST_DIR}/.samepy")
if(
  "$CACHE{CMAKE_PROJECT_INCLUDE_BEFORE}" STREQUAL "${_samepy_folder}/samepy-hook.cmake"
  AND EXISTS "${_samepy_folder}/path.cmake"
  AND NOT DEFINED ENV{SAMEPY_EARLY_PATH}
)
  cmake_policy(VERSION 3.18...4.5)
  include("${_samepy_folder}/facts.cmake")
  include("${_samepy_folder}/path.cmake")
  set(ENV{SAMEPY_GIVEN_PATH} "$ENV{PATH}")
  _samepy_put_commands_on_path()
  set(ENV{SAMEPY_EARLY_PATH} "$ENV{PATH}")
endif()
