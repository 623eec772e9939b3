cmake_minimum_required(VERSION 3.18)
project(hello_c C)

option(HELLO_STABLE_ABI "Build one module for Python 3.9 and every later version" OFF)

include(cmake/SamePython.cmake)
samepy_find_python(3.6 REQUIRED COMPONENTS Interpreter Development.Module)

if(HELLO_STABLE_ABI)
  samepy_add_extension(hello SOURCES hello.c INSTALL_DIR . STABLE_ABI 3.9)
else()
  samepy_add_extension(hello SOURCES hello.c INSTALL_DIR .)
endif()

samepy_verify()
