# Take the Python of the active environment or PATH, and not the newest one.
if(POLICY CMP0094)
  cmake_policy(SET CMP0094 NEW)
endif()
