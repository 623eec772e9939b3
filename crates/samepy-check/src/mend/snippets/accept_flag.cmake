# Accept the interpreter under either name.
if(SECOND_EXECUTABLE AND NOT FIRST_EXECUTABLE)
  set(FIRST_EXECUTABLE "${SECOND_EXECUTABLE}")
endif()
