cmake_minimum_required(VERSION 3.18)
project(hello_nanobind CXX)

include(cmake/SamePython.cmake)
samepy_find_python(3.8 REQUIRED COMPONENTS Interpreter Development.Module)
samepy_find_bindings(nanobind)

samepy_add_extension(hello SOURCES hello.cpp BINDINGS nanobind INSTALL_DIR .)

samepy_verify()
