"""Inputs that name nothing: what the pin gives in their place, and what it and doctor say of them."""

import lab
import pytest
from doctoring import configure, faults, findings, mend
from pinning import BASE, HEADERS, LIBRARY, PYTHON, WANTED, flat, pin, project, shown

pytestmark = pytest.mark.linux("the files are named as on Linux")

SEARCH = "find_package(Python3 REQUIRED COMPONENTS Interpreter Development)\n"
SHOW = "show(Python3_LIBRARIES Python3_INCLUDE_DIRS Python3_LIBRARY)\n"


@pytest.mark.parametrize(
    "name, value, fault",
    [
        ("LIBRARY", BASE / "lib/libpython3.9.a", "does not exist"),
        ("LIBRARY", WANTED / "lib/libpython3.9.so", "does not exist"),
        ("INCLUDE_DIR", WANTED / "include", "holds no Python.h"),
        ("INCLUDE_DIR", "/tmp/build-env-x/include/python3.9", "does not exist"),
    ],
    ids=["conda's archive", "a venv's library", "a venv's include", "a build environment"],
)
def test_a_drivers_guess_gets_the_real_file(box, both_paths, name, value, fault):
    project(box, SEARCH + SHOW + SEARCH, languages="C")
    result = pin(box, f"-DPython3_{name}={value}")
    assert flat(result).count(f"Python3_{name} is {value}, which {fault}. It was passed") == 1
    assert list(shown(result).values())[:2] == [str(LIBRARY), str(HEADERS)]
    assert "Warning" not in box.run("cmake", "build").output


@pytest.mark.parametrize(
    "typo",
    [BASE / "lib/libpyhton3.9.so", BASE / "lbi/libpython3.9.so", BASE / "lib/libpython3.8.so", "/opt/typo/lib/libpython3.9.so"],
    ids=["name", "folder", "version", "prefix"],
)  # fmt: skip
def test_a_typo_still_fails_and_is_named_pinned_or_not(box, typo):
    project(box, SEARCH, languages="C")
    given = f"-DPython3_LIBRARY={typo}"
    assert f"is {typo}, which does not exist. It was passed" in flat(pin(box, given, status=1))
    box.run("cmake", "src", "-Bplain", given, f"-DPython3_EXECUTABLE={PYTHON}", status=1)
    for folder in ("build", "plain"):
        found = faults(box, folder)
        assert list(found) == ["absent-input"]
        assert f"Python3_LIBRARY names {typo}, which does not exist" in found["absent-input"]
    mend(box, found["absent-input"])


@pytest.mark.parametrize("version", ["3.9", "3.8"])
def test_a_package_with_the_paths_of_its_builder(box, both_paths, version):
    config = f"""
        set(Python3_EXECUTABLE /agent/bin/python3)
        set(Python3_LIBRARY /agent/lib/libpython{version}.so)
        set(Python3_INCLUDE_DIR /agent/include/python{version})
        {SEARCH}
    """
    file = box.write("sdk/SceneConfig.cmake", config)
    project(box, f"find_package(Scene REQUIRED)\n{SHOW}", languages="C")
    result = pin(box, f"-DScene_DIR={file.parent}", status=int(version != "3.9"))
    assert f"which does not exist. It is set by {file}:2." in flat(result)
    if version == "3.9":
        assert list(shown(result).values()) == [str(LIBRARY), str(HEADERS), str(LIBRARY)]
    else:
        assert "sdk/SceneConfig.cmake:" in faults(box, "build")["absent-input"]


def test_a_python_that_the_project_is_yet_to_unpack_is_left_alone(box):
    body = "set(Python3_INCLUDE_DIR ${CMAKE_BINARY_DIR}/own)\n" + SEARCH.replace("REQUIRED", "")
    project(box, f"{body}show(Python3_FOUND)", languages="C")
    assert shown(pin(box)) == {"Python3_FOUND": "FALSE"}


def test_a_find_module_of_the_projects_own_gets_its_values(box):
    module = """
        find_path(PYTHON_INCLUDE_DIR Python.h PATHS /nowhere NO_DEFAULT_PATH)
        find_library(MY_PYTHON python3.9 PATHS /nowhere NO_DEFAULT_PATH)
        find_program(PYTHON_LINTER no-such-linter)
        include(FindPackageHandleStandardArgs)
        find_package_handle_standard_args(PythonRuntime DEFAULT_MSG MY_PYTHON PYTHON_INCLUDE_DIR)
    """
    box.write("src/FindPythonRuntime.cmake", module)
    body = "set(CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR})\nfind_package(PythonRuntime REQUIRED)"
    project(box, body, languages="C")
    log = box.run("cmake", "src", "-Bplain", status=1).output
    assert list(faults(box, "-", input=log)) == ["own-search"]
    assert list(faults(box, "plain", "--python", WANTED)) == ["own-search"]
    said = pin(box, status=1).stderr
    assert "FindPythonRuntime.cmake searches for Python by itself" in said
    assert f"-DPYTHON_INCLUDE_DIR={HEADERS}" in said and "LINTER" not in said
    mend(box, said)


@pytest.mark.parametrize(
    "python, search, cause",
    [
        (lab.python("3.12"), "COMPONENTS Interpreter NumPy", "has no NumPy"),
        (lab.python("3.15"), "COMPONENTS Interpreter Development", "has no libpython"),
        (PYTHON, "3.99", "cannot satisfy find_package(Python3 3.99"),
    ],
    ids=["numpy", "library", "version"],
)
def test_doctor_explains_a_search_that_failed_under_the_pin(box, python, search, cause):
    project(box, f"find_package(Python3 {search} REQUIRED)", languages="C")
    log = pin(box, python=python, status=1).output
    assert cause in faults(box, "build")["python-not-found"]
    assert list(faults(box, "-", input=log)) == ["python-not-found"]
    project(box, "find_package(Python3 REQUIRED)", languages="C")
    pin(box, python=python)
    assert findings(box, "build") == []


def test_options_that_were_quoted_as_one(box):
    project(box, "find_package(Python3 REQUIRED)")
    said = "several options were quoted as one argument"
    first, second = (
        f"-DPython3_EXECUTABLE={PYTHON} -DTESTS=ON",
        f"-DTESTS=ON -DPython3_EXECUTABLE={PYTHON}",
    )
    assert said in pin(box, first, status=2).stderr
    log = configure(box, first, status=1).output
    assert said in findings(box, "-", input=log)[0]["help"]
    assert said in faults(box, "build")["absent-input"]
    assert said in pin(box, "--fresh", second).stderr
    assert said not in pin(box, "--fresh", f"-DINNER_ARGS=-DA=1 {second}").stderr


def test_a_config_script_beside_a_venvs_interpreter(box):
    body = 'if(NOT EXISTS "${Python3_EXECUTABLE}-config")\nmessage(FATAL_ERROR "No")\nendif()'
    project(box, f"find_package(Python3 REQUIRED)\n{body}")
    assert "a venv has no -config script" in pin(box, status=1).stderr
    assert f"looks for {PYTHON}-config" in faults(box, "build")["absent-input"]


def test_a_project_may_make_its_search_fail_with_a_path_that_is_no_pythons(box):
    search = "find_package(Python3 COMPONENTS Development)\nshow(Python3_FOUND)"
    project(box, f"set(Python3_LIBRARY /no/such/file)\n{search}")
    result = pin(box)
    assert shown(result) == {"Python3_FOUND": "FALSE"} and "Warning" not in result.stderr
