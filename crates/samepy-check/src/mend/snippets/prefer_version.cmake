# Prefer the version that was asked for.
find_program(PYTHON_EXECUTABLE "pythonWANTED")
