# Loaded with `cmake -N -C`: writes, beside itself, the folders that CMake took from its arguments.

file(WRITE "${CMAKE_CURRENT_LIST_DIR}/source" "${CMAKE_SOURCE_DIR}")
file(WRITE "${CMAKE_CURRENT_LIST_DIR}/build" "${CMAKE_BINARY_DIR}")
