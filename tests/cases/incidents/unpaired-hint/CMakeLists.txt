cmake_minimum_required(VERSION 3.20)
project(demo NONE)

include(cmake/DetectPythonEnv.cmake)
configure_python_dev_packages()
message(STATUS "tools: ${Python3_EXECUTABLE} ${Python3_VERSION}")
message(STATUS "bindings: ${Python_EXECUTABLE} ${Python_VERSION}")
