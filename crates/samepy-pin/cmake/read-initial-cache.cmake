# Run with `cmake -P`: loads SAMEPY_SCRIPTS as `-C` would, and writes the cache to SAMEPY_OUTPUT.

set(CMAKE_SOURCE_DIR "${SAMEPY_SOURCE}")
set(CMAKE_CURRENT_SOURCE_DIR "${SAMEPY_SOURCE}")
set(CMAKE_BINARY_DIR "${SAMEPY_BUILD}")
set(CMAKE_CURRENT_BINARY_DIR "${SAMEPY_BUILD}")
foreach(_samepy_script IN LISTS SAMEPY_SCRIPTS)
  include("${_samepy_script}")
endforeach()

get_cmake_property(names CACHE_VARIABLES)
set(text "")
foreach(name IN LISTS names)
  string(REGEX REPLACE "\n.*" "" value "$CACHE{${name}}")
  string(APPEND text "${name}=${value}\n")
endforeach()
file(WRITE "${SAMEPY_OUTPUT}" "${text}")
