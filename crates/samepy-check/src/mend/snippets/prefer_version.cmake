# Prefer the version that was asked for.
find_program(NEW "pythonWANTED")
