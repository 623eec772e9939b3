function(detect_pybind11_install)
  execute_process(
    COMMAND "${PYTHON_EXECUTABLE}" -c "import pybind11; print(pybind11.get_cmake_dir(), end='')"
    RESULT_VARIABLE status
    OUTPUT_VARIABLE folder)
  if(NOT status EQUAL 0)
    message(FATAL_ERROR "pybind11 is not installed")
  endif()
  set(pybind11_DIR "${folder}" PARENT_SCOPE)
endfunction()
