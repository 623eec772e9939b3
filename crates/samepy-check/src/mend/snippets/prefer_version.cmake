# Prefer the version that was asked for.
if(VARIABLE)
  find_program(PYTHON_EXECUTABLE "python${VARIABLE}")
endif()
