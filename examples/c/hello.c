#include <Python.h>

static PyObject *add(PyObject *module, PyObject *arguments) {
  long a, b;
  (void)module;
  if (!PyArg_ParseTuple(arguments, "ll", &a, &b)) {
    return NULL;
  }
  return PyLong_FromLong(a + b);
}

static PyMethodDef methods[] = {
    {"add", add, METH_VARARGS, "Add two integers."},
    {NULL, NULL, 0, NULL},
};

static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "hello", NULL, 0, methods};

PyMODINIT_FUNC PyInit_hello(void) { return PyModule_Create(&definition); }
