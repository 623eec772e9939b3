# Runs each script of REQUESTS in a directory of its own, and dumps what it leaves behind.
cmake_minimum_required(VERSION 3.18)
project(differential C)

foreach(request IN LISTS REQUESTS)
  get_filename_component(id "${request}" NAME_WE)
  add_subdirectory(one "${id}")
endforeach()
