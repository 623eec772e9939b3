find_package(PythonInterp REQUIRED)
set(header "${PROJECT_BINARY_DIR}/generated.h")
file(WRITE "${header}" "#define GENERATED_BY \"${PYTHON_VERSION_STRING}\"\n")
