cmake_minimum_required(VERSION 3.15)
project(demo NONE)

# Choose the interpreter with -DPYTHON_EXECUTABLE=<path>.
list(APPEND CMAKE_MODULE_PATH "${CMAKE_CURRENT_SOURCE_DIR}/cmake")
include(DetectPythonEnv)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
message(STATUS "using: ${Python3_EXECUTABLE} ${Python3_VERSION}")
detect_pybind11_install()
