cmake_minimum_required(VERSION 3.18)
project(hello_pybind11 CXX)

include(cmake/SamePython.cmake)
samepy_find_python(3.8 REQUIRED COMPONENTS Interpreter Development.Module)
samepy_find_bindings(pybind11)

samepy_add_extension(hello SOURCES hello.cpp BINDINGS pybind11 INSTALL_DIR .)

samepy_verify()
