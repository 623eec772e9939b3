"""Projects as their authors write them, with no word of samepy. Each builds `hello`."""

import shutil

import lab

FIND = "find_package({} REQUIRED COMPONENTS Interpreter {})\n"

NUMPY_SOURCE = """
#include <Python.h>
#include <numpy/arrayobject.h>

static PyObject *add(PyObject *module, PyObject *arguments) {
  return PyArray_Sum((PyArrayObject *)PyArray_FROM_O(arguments), 0, NPY_LONG, NULL);
}

static PyMethodDef methods[] = {{"add", add, METH_VARARGS, NULL}, {NULL, NULL, 0, NULL}};
static struct PyModuleDef definition = {PyModuleDef_HEAD_INIT, "hello", NULL, 0, methods};

PyMODINIT_FUNC PyInit_hello(void) {
  import_array();
  return PyModule_Create(&definition);
}
"""

PROGRAM_SOURCE = """
#include <Python.h>

int main(int argc, char **argv) {
  Py_Initialize();
  return PyRun_SimpleString(argv[1]) || Py_FinalizeEx();
}
"""

# name: (its source, as an example's file or as text; the rest of its CMakeLists.txt)
KINDS = {
    "c": (
        "c/hello.c",
        FIND.format("Python3", "Development.Module")
        + "Python3_add_library(hello MODULE WITH_SOABI hello.c)",
    ),
    "legacy": (
        "c/hello.c",
        """
        find_package(PythonInterp 3 REQUIRED)
        find_package(PythonLibs ${PYTHON_VERSION_MAJOR}.${PYTHON_VERSION_MINOR} REQUIRED)
        add_library(hello MODULE hello.c)
        target_include_directories(hello PRIVATE ${PYTHON_INCLUDE_DIRS})
        set_target_properties(hello PROPERTIES PREFIX "")
        if(WIN32)
          target_link_libraries(hello ${PYTHON_LIBRARIES})
          set_target_properties(hello PROPERTIES SUFFIX .pyd)
        endif()
        """,
    ),
    "numpy": (
        NUMPY_SOURCE,
        FIND.format("Python3", "Development.Module NumPy")
        + "Python3_add_library(hello MODULE WITH_SOABI hello.c)\n"
        + "target_link_libraries(hello PRIVATE Python3::NumPy)",
    ),
    "pybind11": (
        "pybind11/hello.cpp",
        FIND.format("Python", "Development.Module")
        + "find_package(pybind11 CONFIG REQUIRED)\npybind11_add_module(hello NO_EXTRAS hello.cpp)",
    ),
    "classic pybind11": (
        "pybind11/hello.cpp",
        "set(PYBIND11_FINDPYTHON OFF)\nfind_package(pybind11 CONFIG REQUIRED)\n"
        "pybind11_add_module(hello NO_EXTRAS hello.cpp)",
    ),
    "nanobind": (
        "nanobind/hello.cpp",
        FIND.format("Python", "Development.Module")
        + "find_package(nanobind CONFIG REQUIRED)\nnanobind_add_module(hello hello.cpp)",
    ),
    "embed": (
        PROGRAM_SOURCE,
        FIND.format("Python3", "Development.Embed")
        + "add_executable(hello hello.c)\ntarget_link_libraries(hello PRIVATE Python3::Python)",
    ),
}

CALL = "import hello; print(hello.add(2, 3))"


def write(box, kind, name="src"):
    source, body = KINDS[kind]
    language = "CXX" if source.endswith(".cpp") else "C"
    head = f"cmake_minimum_required(VERSION 3.18)\nproject(hello {language})\n"
    folder = box.write(f"{name}/CMakeLists.txt", head + body).parent
    if "\n" in source:
        box.write(f"{name}/hello.c", source)
    else:
        shutil.copy(lab.ROOT / "examples" / source, folder)
