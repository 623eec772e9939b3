cmake_minimum_required(VERSION 3.13.4)
project(demo C)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
message(STATUS "top: ${Python3_EXECUTABLE} ${Python3_VERSION}")

option(VERSION_LOCKED "Link the module to libpython" ON)
add_subdirectory(bindings)
