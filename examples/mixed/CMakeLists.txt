# Three searches, one of each family, as projects grow them. Nothing ties them together.
cmake_minimum_required(VERSION 3.18)
project(mixed C)

find_package(Python3 REQUIRED COMPONENTS Interpreter)
add_subdirectory(codegen)
add_subdirectory(bindings)
