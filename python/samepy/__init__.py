"""One Python for the whole CMake build. The program is the `samepy` executable in this wheel."""
