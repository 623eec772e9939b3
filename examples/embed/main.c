/* Runs its argument as Python code, or prints which environment it has started in. */
#include <Python.h>

int main(int argc, char **argv) {
  PyConfig config;
  PyConfig_InitPythonConfig(&config);
  config.use_environment = 0; /* PYTHONHOME and PYTHONPATH may be meant for another Python. */
  PyStatus status = PyConfig_SetBytesString(&config, &config.executable, SAMEPY_PYTHON_EXECUTABLE);
  if (!PyStatus_Exception(status)) {
    status = Py_InitializeFromConfig(&config);
  }
  PyConfig_Clear(&config);
  if (PyStatus_Exception(status)) {
    Py_ExitStatusException(status);
  }

  int failed = PyRun_SimpleString(argc > 1 ? argv[1] : "import sys; print(sys.prefix)");
  return Py_FinalizeEx() < 0 || failed;
}
