# Prefer the version that was asked for.
foreach(_version IN LISTS Python_ADDITIONAL_VERSIONS)
  find_program(PYTHON_EXECUTABLE "python${_version}")
endforeach()
