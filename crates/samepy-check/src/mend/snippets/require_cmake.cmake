if(CMAKE_VERSION VERSION_LESS NEEDED)
  message(FATAL_ERROR "Finding Python needs CMake NEEDED or later")
endif()
