"""CMake's own modules and samepy's answers, side by side."""

import re
from pathlib import Path

import lab
import pytest
from known_differences import PYPY_SUFFIX, WHOLESALE, explanation, has_own_files
from pinning import python_of
from systems import HERE, WINDOWS

PROJECT = Path(__file__).with_name("differential")
ADD = "if(TARGET {0}::{1})\n{0}_add_library({2} m.c)\nendif()\n"

# name: (first CMake that takes it, script). @X.Y@ is the Python's own version.
REQUESTS = {
    "default": ("3.18", "find_package(Python3)"),
    "unversioned": ("3.18", "find_package(Python COMPONENTS Interpreter Development.Module)"),
    "development": ("3.18", "find_package(Python3 3.6 COMPONENTS Interpreter Development)"),
    "embed": ("3.18", "find_package(Python 3 COMPONENTS Interpreter Development.Embed)"),
    "numpy": ("3.18", "find_package(Python3 COMPONENTS NumPy)"),
    "numpy_new_policy": (
        "4.2",
        "cmake_policy(SET CMP0201 NEW)\nfind_package(Python3 COMPONENTS NumPy)",
    ),
    "optional": (
        "3.18",
        "find_package(Python3 REQUIRED COMPONENTS Interpreter"
        " OPTIONAL_COMPONENTS Development.Embed NumPy Compiler)",
    ),
    "exact": ("3.18", "find_package(Python3 @X.Y@ EXACT QUIET COMPONENTS Interpreter)"),
    "too_new": ("3.18", "find_package(Python3 3.99 COMPONENTS Interpreter Development.Module)"),
    "not_exact": ("3.18", "find_package(Python 3.2 EXACT)"),
    "python2": ("3.18", "find_package(Python 2.7)"),
    "range": ("3.19", "find_package(Python 3.6...<3.99 COMPONENTS Interpreter)"),
    "outside_range": ("3.19", "find_package(Python3 3.1...3.5 COMPONENTS Interpreter)"),
    "unknown_component": ("3.18", "find_package(Python3 COMPONENTS Interpreter Typo)"),
    "no_interpreter": (
        "3.18",
        'set(Python3_ROOT_DIR "${BASE}")\nfind_package(Python3 COMPONENTS Development)',
    ),
    "no_interpreter_named": (
        "3.18",
        'set(Python3_INCLUDE_DIR "${HEADERS}")\nfind_package(Python3 COMPONENTS Development.Module)',
    ),
    "static": (
        "3.18",
        "set(Python3_USE_STATIC_LIBS ON)\nfind_package(Python3 COMPONENTS Interpreter Development)",
    ),
    "interactive": (
        "3.18",
        "set(Python_ARTIFACTS_INTERACTIVE ON)\n"
        "find_package(Python COMPONENTS Interpreter Development NumPy)",
    ),
    "global": ("3.24", "find_package(Python GLOBAL COMPONENTS Interpreter Development)"),
    "repeated": (
        "3.18",
        "find_package(Python3 COMPONENTS Interpreter Development.Module)\nfind_package(Python3)",
    ),
    "libraries": (
        "3.18",
        "find_package(Python3 COMPONENTS Interpreter Development)\n"
        + ADD.format("Python3", "Module", "plain")
        + ADD.format("Python3", "Module", "tagged MODULE WITH_SOABI EXCLUDE_FROM_ALL")
        + ADD.format("Python3", "Python", "shared SHARED")
        + ADD.format("Python3", "Python", "static STATIC"),
    ),
    "stable_abi": (
        "3.26",
        "find_package(Python COMPONENTS Interpreter Development.SABIModule)\n"
        + ADD.format("Python", "SABIModule", "any MODULE USE_SABI 3")
        + ADD.format("Python", "SABIModule", "old MODULE USE_SABI 3.8 WITH_SOABI")
        + ADD.format("Python", "SABIModule", "new MODULE USE_SABI 3.16 WITH_SOABI"),
    ),
    "stable_abi_platform": (
        "4.5",
        "find_package(Python3 COMPONENTS Interpreter Development.SABIModule)\n"
        + ADD.format("Python3", "SABIModule", "platform USE_SABI 3.15 WITH_SOABI PLATFORM"),
    ),
    "legacy": ("3.18", "find_package(PythonInterp 3)\nfind_package(PythonLibs 3)"),
    "legacy_named": (
        "3.18",
        'set(PYTHON_INCLUDE_DIR "${HEADERS}" CACHE PATH "")\n'
        'set(PYTHON_LIBRARY "${LIBRARY}" CACHE FILEPATH "")\nfind_package(PythonLibs 3.6)',
    ),
    "legacy_too_new": ("3.18", "find_package(PythonInterp 3.99)"),
    "legacy_module": (
        "3.18",
        "include(FindPythonInterp)\ninclude(FindPythonLibs)\nPYTHON_ADD_MODULE(old_style m.c)",
    ),
}

PYTHONS = {
    "venv": lambda: python_of(lab.venv("3.12")),
    "old venv": lambda: python_of(lab.venv("3.9")),
    "system": lambda: Path("/usr/bin/python3"),
    "conda": lambda: lab.python("3.6"),
    "free-threaded": lambda: lab.python("3.14t"),
    "no libpython": lambda: lab.python("3.15"),
    "pypy": lambda: lab.python("pypy3.9"),
}
QUICK = {(lab.NEWEST_KNOWN, "venv"), ("3.18", "old venv"), ("3.28", "no libpython")}
PORTABLE = {"3.18", lab.NEWEST_KNOWN, "venv", "old venv", "free-threaded"}


def marks(cmake, python):
    if (cmake, python) not in QUICK:
        yield pytest.mark.exhaustive
    if not {cmake, python} <= PORTABLE:
        yield pytest.mark.linux("the other labs have fewer CMakes and Pythons")


MATRIX = [
    pytest.param(cmake, python, marks=list(marks(cmake, python)))
    for cmake in lab.CMAKES
    for python in PYTHONS
]


def numbers(version):
    return tuple(map(int, version.split(".")))


def results(build, output):
    """{request: {variable, property or "message": value}}"""
    found = {}
    for part in output.split("-- request ")[1:]:
        name, _, log = part.partition("\n")
        lines = (build / f"{name}.txt").read_text().splitlines()
        found[name] = dict(line.split("=", 1) for line in lines)
        said = re.findall(r"^-- ((?:Found|Could NOT find) Python.*)", log, re.MULTILINE)
        found[name]["message"] = " | ".join(" ".join(line.split()) for line in said)
    return found


def meaning(value):
    """Unset, empty and -NOTFOUND all say that there is nothing."""
    text = "" if value is None or value.endswith("-NOTFOUND") else value
    return text.lower().replace("\\", "/") if HERE is WINDOWS else text


def vouched_for(expected, python):
    """{key: every value that CMake gave it in a request where it chose this Python's files}"""
    values = {}
    for theirs in expected.values():
        if has_own_files(python, theirs):
            for key, value in theirs.items():
                values.setdefault(key.replace("Python3", "Python"), set()).add(meaning(value))
    return values


def is_excused(cmake, python, request, key, theirs, ours, vouched):
    """CMake must be wrong for a known reason, and samepy must say what CMake says where it is right."""
    reason = explanation(numbers(cmake), python, request, key, theirs)
    if reason == PYPY_SUFFIX and key.endswith("_SOABI") and ours:
        return ours == meaning(python["soabi"])
    if reason not in WHOLESALE or key == "message" or not ours:
        return reason
    known = vouched.get(key.replace("Python3", "Python"))
    if known is None or key.endswith("FOUND"):
        return not re.search(r"/include|/lib", ours) or meaning(python["base_prefix"]) in ours
    return ours.replace("Python3", "Python") in {it.replace("Python3", "Python") for it in known}


@pytest.mark.parametrize(("cmake", "kind"), MATRIX)
def test_same_results_as_cmake(box, cmake, kind):
    box.use(cmake)
    python = box.json("find", PYTHONS[kind]())
    for name in ("executable", "base_prefix", "include_dir", "library"):
        python[name] = python[name] and Path(python[name]).as_posix()
    series = python["version"].rpartition(".")[0]
    scripts = [
        box.write(f"requests/{name}.cmake", script.replace("@X.Y@", series))
        for name, (since, script) in REQUESTS.items()
        if numbers(since) <= numbers(cmake)
    ]
    arguments = ["-S", PROJECT, "-DREQUESTS=" + ";".join(it.as_posix() for it in scripts)]
    arguments += [f"-DWANTED={python['executable']}", f"-DBASE={python['base_prefix']}"]
    arguments += [f"-DHEADERS={python['include_dir']}", f"-DLIBRARY={python['library'] or ''}"]

    stock = box.run("cmake", *arguments, "-B", "stock", status=None)
    ours = box.samepy(
        "cmake", "--python", python["executable"], *arguments, "-B", "ours", "--log-level=VERBOSE"
    )
    expected, actual = (
        results(box.root / "stock", stock.stdout),
        results(box.root / "ours", ours.stdout),
    )

    assert list(actual) == list(expected) == [script.stem for script in scripts]
    assert ours.stdout.count("answers this search") == 1, "only `python2` is handed over"
    vouched = vouched_for(expected, python)
    differences = [
        f"{request}: {key}: CMake {theirs.get(key)!r}, samepy {actual[request].get(key)!r}"
        for request, theirs in expected.items()
        for key in sorted({*theirs, *actual[request]})
        if meaning(theirs.get(key)) != meaning(actual[request].get(key))
        and not is_excused(
            cmake, python, request, key, theirs, meaning(actual[request].get(key)), vouched
        )
    ]
    assert not differences, "\n".join(differences)
