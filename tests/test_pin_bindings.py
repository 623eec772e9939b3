"""pybind11, nanobind and NumPy under a pin, down to modules that import."""

import lab
import pytest
from pinning import CMAKES, RIVAL, WANTED, flat, pin, project, python_of, shown, site_of
from systems import HERE, WINDOWS

pytestmark = pytest.mark.usefixtures("rival")

SITE = {name: site_of(lab.venv(name), name) for name in lab.VENVS}
BOTH = """
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
find_package(pybind11 CONFIG REQUIRED)
find_package(nanobind REQUIRED)
show(pybind11_DIR nanobind_DIR)
"""


def directories(name):
    return {
        "pybind11_DIR": f"{SITE[name]}/pybind11/share/cmake/pybind11",
        "nanobind_DIR": f"{SITE[name]}/nanobind/cmake",
    }


@pytest.mark.parametrize("cmake", CMAKES)
def test_the_pythons_own_copies_are_found(box, both_paths, cmake):
    box.use(cmake, first=[RIVAL.parent])
    project(box, BOTH, languages="CXX")
    assert shown(pin(box)) == directories("3.9")
    assert shown(pin(box, python=lab.venv("3.12"))) == directories("3.12")


@pytest.mark.parametrize("variable", ["pybind11_DIR", "pybind11_ROOT", "CMAKE_PREFIX_PATH"])
def test_a_directory_that_the_user_names_wins(box, variable):
    project(box, BOTH, languages="CXX")
    pin(box)
    theirs = directories("3.12")["pybind11_DIR"]
    for result in (pin(box, f"-D{variable}={theirs}"), box.run("cmake", "build")):
        assert shown(result) == {**directories("3.9"), "pybind11_DIR": theirs}


def test_an_overlay_on_pythonpath_survives_a_clean_shell(box):
    project(box, BOTH, languages="CXX")
    assert shown(pin(box, python=box.venv(), env={"PYTHONPATH": SITE["3.12"]})) == directories(
        "3.12"
    )
    assert shown(box.run("cmake", "build")) == directories("3.12")


def test_a_missing_or_incompatible_copy_gets_the_install_command(box):
    search = "find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)\n"
    project(box, search + "find_package(nanobind 2.4 CONFIG REQUIRED)", languages="CXX")
    for venv, fault in ((box.venv(), "has no nanobind"), (lab.venv("3.12"), "has nanobind 3.")):
        text = flat(pin(box, python=venv, status=1))
        assert fault in text
        quote = '"' if HERE is WINDOWS else "'"
        assert f"{python_of(venv)} -m pip install {quote}nanobind>=2.4,<3{quote}" in text
    pin(box, python=WANTED)


@pytest.mark.posix("nanobind needs C++17, and the lab for Windows has gcc 5.3")
def test_real_modules_and_an_embedding_program(box):
    sources = {
        "by_pybind11.cpp": '#include <pybind11/pybind11.h>\nPYBIND11_MODULE(by_pybind11, m) { m.attr("n") = 1; }',
        "by_nanobind.cpp": '#include <nanobind/nanobind.h>\nNB_MODULE(by_nanobind, m) { m.attr("n") = 2; }',
        "by_numpy.c": """
            #include <numpy/arrayobject.h>
            static struct PyModuleDef def = {PyModuleDef_HEAD_INIT, "by_numpy", NULL, -1, NULL};
            PyMODINIT_FUNC PyInit_by_numpy(void) {
              import_array();
              npy_intp size = 3;
              PyObject *module = PyModule_Create(&def);
              PyModule_AddObject(module, "zeros", PyArray_ZEROS(1, &size, NPY_INT, 0));
              return module;
            }
        """,
        "embed.c": """
            #include <Python.h>
            int main(void) { Py_Initialize(); return PyRun_SimpleString("import sys; print(sys.version, flush=True)"); }
        """,
    }
    for name, text in sources.items():
        box.write(f"src/{name}", text)
    body = """
        find_package(Python REQUIRED COMPONENTS Interpreter Development Development.SABIModule NumPy)
        find_package(pybind11 CONFIG REQUIRED)
        find_package(nanobind CONFIG REQUIRED)
        pybind11_add_module(by_pybind11 NO_EXTRAS by_pybind11.cpp)
        nanobind_add_module(by_nanobind STABLE_ABI by_nanobind.cpp)
        Python_add_library(by_numpy WITH_SOABI by_numpy.c)
        target_link_libraries(by_numpy PRIVATE Python::NumPy)
        add_executable(embed embed.c)
        target_link_libraries(embed PRIVATE Python::Python)
    """
    project(box, body, languages="C CXX")
    box.use(lab.NEWEST_KNOWN, first=[lab.python("3.9").parent])
    venv = lab.venv("3.12")
    assert "answers this search" not in pin(box, "--log-level=VERBOSE", python=venv).stdout
    box.run("cmake", "--build", "build")

    code = "import by_pybind11 as a, by_nanobind as b, by_numpy as c; print(a.n, b.n, c.zeros, b.__file__)"
    output = box.run(python_of(venv), "-c", code, cwd=box.root / "build").stdout
    assert output.startswith("1 2 [0 0 0]") and output.endswith(".abi3.so\n")
    assert box.run("build/embed").stdout.startswith("3.12.")


def test_a_copy_from_fetchcontent_is_left_in_place(box):
    project(box, "", name="theirs")
    body = f"""
        include(FetchContent)
        FetchContent_Declare(pybind11 SOURCE_DIR {box.root}/theirs OVERRIDE_FIND_PACKAGE)
        find_package(pybind11 REQUIRED)
        find_package(pybind11 REQUIRED)
        show(pybind11_DIR)
    """
    project(box, body, languages="CXX")
    for result in (pin(box), box.run("cmake", "build")):
        assert shown(result)["pybind11_DIR"].endswith("/pkgRedirects")
