#include <Python.h>

#include "generated.h"

static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "mixed", NULL, -1, NULL};

PyMODINIT_FUNC PyInit_mixed(void) {
  PyObject *module = PyModule_Create(&definition);
  if (module && (PyModule_AddStringConstant(module, "headers", PY_VERSION) < 0 ||
                 PyModule_AddStringConstant(module, "generator", GENERATED_BY) < 0)) {
    Py_CLEAR(module);
  }
  return module;
}
