//! Turns a Python into what CMake loads. Parses no CMake sources.

pub mod init;
