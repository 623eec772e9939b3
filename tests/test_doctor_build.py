"""`samepy doctor` on the trees of tests/cases, built with plain CMake as each `setup` says."""

import os

import lab
import pytest
from doctoring import A, B, configure, faults, mend
from pinning import BASE, HEADERS, LINUX_LAB, MAKEFILES, RIVAL_BASE, SITE, python_of
from support import CASES
from systems import HERE, LINUX, WINDOWS

PYBIND11 = SITE / "pybind11/share/cmake/pybind11"
GENERATORS = {"3.18": "Ninja", "3.22": MAKEFILES, "3.31": "Ninja", lab.NEWEST: "Ninja"}
CMAKES = [
    pytest.param("3.18", marks=pytest.mark.exhaustive),
    *(pytest.param(v, marks=[pytest.mark.exhaustive, LINUX_LAB]) for v in ("3.22", "3.31")),
    lab.NEWEST,
]


def flag(name, value=A):
    return lambda box: configure(box, f"-D{name}={value}")


def venv_first(box, *arguments):
    venv = box.venv(python="3.9")
    box.put_first(venv / HERE.scripts)
    configure(box, *arguments)
    return venv


def legacy_libs(box):
    configure(box, f"-DPYTHON_EXECUTABLE={A}", f"-DCMAKE_PREFIX_PATH={RIVAL_BASE}")


def sub_build(box):
    configure(box, f"-DPython3_EXECUTABLE={A}")
    box.run("cmake", "--build", "build")


def preset(box):
    env = {"WANTED_PYTHON_PREFIX": BASE}
    configure(box, "--preset", "dev", env=env)


def pybind11_first(box):
    python = python_of(lab.venv("3.9"))
    configure(box, f"-DPython3_EXECUTABLE={python}", f"-Dpybind11_DIR={PYBIND11}")


def shims(box):
    for name, python in (("python3", A), ("python3.10", B)):
        box.write(f"pyenv/shims/{name}", f'#!/bin/sh\nexec "{python}" "$@"\n', executable=True)
    box.put_first(box.root / "pyenv/shims")
    configure(box)


def new_venv(box):
    configure(box, env={"VIRTUAL_ENV": box.venv("old")})
    box.env["VIRTUAL_ENV"] = str(box.venv("new", "3.9"))
    configure(box)


def virtualenv_only(box):
    box.env["VIRTUAL_ENV"] = str(box.root / "venv")
    venv_first(box, "-DPython3_FIND_VIRTUALENV=ONLY")


def free_threaded(box):
    box.put_first(lab.python("3.14t").parent)
    configure(box)
    return lab.python("3.14t")


# The set-up returns what to pass as --python, if only the user knows what was wanted.
CHOICES = {
    "cmp0094-highest-version-wins": (venv_first, "wrong-python", "CMP0094"),
    "development-without-interpreter": (
        flag("Python3_EXECUTABLE"),
        "mixed-pythons",
        "without the Interpreter component",
    ),
    "docs-and-ci-pass-ignored-name": (
        flag("PYTHON3_EXECUTABLE:FILEPATH"),
        "ignored-request",
        "only PYTHON3_EXECUTABLE was passed",
    ),
    "externalproject-not-forwarded": (sub_build, "mixed-pythons", "not forwarded to the sub-build"),
    "free-threaded-skipped": (free_threaded, "wrong-python", "passes over a free-threaded"),
    "hint-for-one-module-only": (preset, "mixed-pythons", "it reads Python_ROOT_DIR"),
    "legacy-libs-before-interp": (legacy_libs, "mixed-pythons", "FindPythonLibs ignores"),
    "modern-and-legacy-diverge": (
        flag("Python3_EXECUTABLE"),
        "mixed-pythons",
        "FindPythonInterp does not read it",
    ),
    "pybind11-before-findpython": (pybind11_first, "mixed-pythons", "pybind11 was loaded before"),
    "pyenv-shim-picks-other-version": (shims, "python-shim", "took the shim"),
    "python3-and-python-diverge": (
        flag("Python3_EXECUTABLE"),
        "mixed-pythons",
        "only Python3_EXECUTABLE was passed, and FindPython does not read it",
    ),
    "setup-py-passes-legacy-name": (
        lambda box: box.run(A, "src/setup.py", "build"),
        "ignored-request",
        "only PYTHON_EXECUTABLE was passed",
    ),
    "stale-cache-new-venv": (new_venv, "wrong-python", "the cache is stale"),
    "virtualenv-only-for-one-module": (virtualenv_only, "mixed-pythons", "Python_FIND_VIRTUALENV"),
}
# CMake 3.18 has no presets, and its searches know no Python as new as B by name.
AFTER_3_18 = ("cmp0094", "development", "hint", "legacy", "pyenv", "virtualenv")
OTHERS = {
    "abi3-name-without-limited-api": ("outside-stable-abi", "PyUnicode_FromUnicode"),
    "cross-build-empty-soabi": ("bad-suffix", "Python3_SOABI is empty"),
    "module-links-libpython": ("links-libpython", "libpython3.9.so"),
}
POSIX_FAULTS = {
    "pyenv-shim-picks-other-version": "pyenv-win's shims are batch files, which CMake does not find",
    "module-links-libpython": "on Windows every module links its Python",
}


def cases(names):
    def marks(name):
        return [pytest.mark.posix(POSIX_FAULTS[name])] if name in POSIX_FAULTS else []

    return [pytest.param(name, marks=marks(name)) for name in names]


def prepare(box, name, cmake):
    box.use(cmake, first=[B.parent])
    box.env["CMAKE_GENERATOR"] = GENERATORS[cmake]
    box.case(name)


def test_every_case_for_doctor_is_here():
    cases = CASES.glob("faulty/*/case.toml")
    named = {case.parent.name for case in cases if '"doctor"' in case.read_text()}
    assert named == {*CHOICES, *OTHERS}


@pytest.mark.parametrize("cmake", CMAKES)
@pytest.mark.parametrize("name", cases(CHOICES))
def test_a_wrong_choice_gets_its_cause_and_a_command_that_mends_it(box, name, cmake):
    # Where the symptom cannot occur, the case runs on the nearest version where it does.
    if name == "free-threaded-skipped":
        cmake = lab.NEWEST
    elif name.startswith(AFTER_3_18) and cmake == "3.18":
        cmake = "3.22" if HERE is LINUX else lab.NEWEST
    prepare(box, f"faulty/{name}", cmake)
    set_up, rule, cause = CHOICES[name]
    wanted = set_up(box)
    python = ["--python", wanted] if isinstance(wanted, os.PathLike) else []
    found = faults(box, "build", *python)
    assert list(found) == [rule]
    assert cause in found[rule]
    mend(box, found[rule])
    assert faults(box, "build", "--python", wanted if python else "3.9") == {}


@pytest.mark.parametrize("cmake", CMAKES)
@pytest.mark.parametrize("name", cases(OTHERS))
def test_a_fault_of_the_project_is_named(box, name, cmake):
    prepare(box, f"faulty/{name}", cmake)
    arguments = [f"-DPython3_EXECUTABLE={A}"]
    if name.startswith("cross"):
        headers = HEADERS
        arguments += ["-DCMAKE_TOOLCHAIN_FILE=toolchain.cmake", f"-DPython3_INCLUDE_DIR={headers}"]
    configure(box, *arguments)
    box.run("cmake", "--build", "build")
    rule, detail = OTHERS[name]
    found = faults(box, "build")
    # On Windows it also links python39.dll, and not the stable ABI's python3.dll.
    also = ["links-libpython"] if HERE is WINDOWS and name.startswith("abi3") else []
    assert list(found) == [*also, rule]
    assert detail in found[rule]


@pytest.mark.parametrize("cmake", CMAKES)
@pytest.mark.parametrize("name", sorted(case.name for case in (CASES / "correct").iterdir()))
def test_a_correct_tree_is_clean(box, name, cmake):
    prepare(box, f"correct/{name}", cmake)
    python = python_of(lab.venv("3.9"))
    flags = [f"-DPYTHON_EXECUTABLE={python}", f"-Dpybind11_DIR={PYBIND11}"]
    configure(box, *(flags if "pybind11" in name else []))
    for mode in ([], ["--no-run"], ["--trace"]):
        assert faults(box, "build", *mode) == {}
