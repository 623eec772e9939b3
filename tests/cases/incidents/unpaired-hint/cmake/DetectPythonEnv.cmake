macro(configure_python_dev_packages)
  find_package(Python3 3.8 REQUIRED COMPONENTS Interpreter Development.Module)
  # nanobind needs this one.
  find_package(Python 3.8 REQUIRED COMPONENTS Interpreter Development.Module)
endmacro()
