find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
python_add_library(mixed MODULE WITH_SOABI mixed.c)
target_include_directories(mixed PRIVATE "${PROJECT_BINARY_DIR}")
set_target_properties(mixed PROPERTIES LIBRARY_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}>")
