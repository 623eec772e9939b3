//! Finds Pythons and asks them about themselves. Knows nothing about CMake.
