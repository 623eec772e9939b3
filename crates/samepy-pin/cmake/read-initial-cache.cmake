# Run with `cmake -C ... -P`: writes the cache that the -C scripts leave to the file `SAMEPY_OUTPUT`.

get_cmake_property(names CACHE_VARIABLES)
set(text "")
foreach(name IN LISTS names)
  string(REGEX REPLACE "\n.*" "" value "$CACHE{${name}}")
  string(APPEND text "${name}=${value}\n")
endforeach()
file(WRITE "$ENV{SAMEPY_OUTPUT}" "${text}")
