# A program that starts with the chosen Python and its packages, from any shell.
cmake_minimum_required(VERSION 3.18)
project(embed C)

include(cmake/SamePython.cmake)
samepy_find_python(3.8 REQUIRED COMPONENTS Interpreter Development.Embed)

add_executable(app main.c)
samepy_embed_python(app)
install(TARGETS app)

samepy_verify()
