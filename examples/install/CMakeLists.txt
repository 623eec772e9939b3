# A package that is installed where its Python looks, under whichever prefix the user chooses.
cmake_minimum_required(VERSION 3.18)
project(greeting NONE)

include(cmake/SamePython.cmake)
samepy_find_python(3.6 REQUIRED COMPONENTS Interpreter)

samepy_site_dir(site)
install(FILES greeting.py DESTINATION "${site}")
