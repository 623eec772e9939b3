"""What a search gets under a pin."""

import os
import shutil

import lab
import pytest
from pinning import (
    BASE,
    CMAKES,
    HEADERS,
    LIBRARY,
    LINUX_LAB,
    PYTHON,
    RIVAL,
    RIVAL_BASE,
    WANTED,
    abi_tag,
    flat,
    headers_of,
    library_of,
    pin,
    project,
    python_of,
    shown,
    site_of,
)
from support import CASES, Text
from systems import HERE, LINUX, WINDOWS

pytestmark = pytest.mark.usefixtures("rival", "both_paths")

RESULTS = """
show(Python3_INCLUDE_DIRS Python_INCLUDE_DIRS PYTHON_INCLUDE_DIRS)
show(Python3_LIBRARIES Python_LIBRARIES PYTHON_LIBRARIES)
show(Python3_EXECUTABLE Python_EXECUTABLE PYTHON_EXECUTABLE PYTHON_VERSION_MINOR)
"""
WAYS = {
    "find_package": """
        find_package(PythonLibs REQUIRED)
        find_package(PythonInterp REQUIRED)
        find_package(Python3 REQUIRED COMPONENTS Development)
        find_package(Python REQUIRED COMPONENTS Interpreter Development)
    """,
    "find_dependency": """
        include(CMakeFindDependencyMacro)
        find_dependency(PythonLibs)
        find_dependency(PythonInterp)
        find_dependency(Python3 COMPONENTS Development)
        find_dependency(Python COMPONENTS Development)
    """,
    "include": """
        include(FindPythonLibs)
        include(FindPythonInterp)
        foreach(family Python Python3)
          set(${family}_FIND_COMPONENTS Development)
          include(Find${family})
        endforeach()
    """,
}


@pytest.mark.parametrize("cmake", CMAKES)
@pytest.mark.parametrize(
    ("minimum", "way"),
    [
        *(("3.10", way) for way in WAYS),
        ("3.18...4.5", "find_package"),
        ("3.18...4.5", "find_dependency"),
    ],
)
def test_every_family_by_every_way(box, cmake, minimum, way):
    box.use(cmake, first=[RIVAL.parent])
    body = 'set(CMAKE_MODULE_PATH "${CMAKE_SOURCE_DIR}/cmake")\n' + WAYS[way] + RESULTS
    project(box, body, minimum=minimum, languages="C")
    values = list(shown(pin(box)).values())
    assert values == [str(HEADERS)] * 3 + [str(LIBRARY)] * 3 + [str(PYTHON)] * 3 + ["9"]
    assert "\\" not in "".join(values)


@pytest.mark.parametrize(
    "given",
    [
        f"Python_EXECUTABLE={PYTHON}",
        f"PYTHON_EXECUTABLE:FILEPATH={PYTHON}",
        f"Python3_ROOT_DIR={WANTED}",
        "Python3_FIND_VIRTUALENV=ONLY",
        f"PYTHON_INCLUDE_DIR={HEADERS}",
        f"Python_LIBRARY={LIBRARY}",
    ],
)
def test_any_one_input_chooses(box, given):
    project(box, "find_package(Python)\nshow(Python_VERSION_MINOR)")
    env = {"SAMEPY_PYTHON": RIVAL, "VIRTUAL_ENV": WANTED if "ONLY" in given else ""}
    result = box.samepy("cmake", "-S", "src", "-B", "build", f"-D{given}", env=env)
    assert shown(result) == {"Python_VERSION_MINOR": "9"}
    assert result.stderr.count("\n") == 1
    assert f"(from {given.split('=')[0].split(':')[0]})" in result.stderr


def test_executables_can_be_read_before_project(box):
    box.write(
        "src/CMakeLists.txt", 'message(STATUS "early=<${PYTHON_EXECUTABLE}>")\nproject(p NONE)\n'
    )
    assert shown(pin(box)) == {"early": str(PYTHON)}


def test_an_optional_search_that_cannot_be_satisfied_goes_on(box):
    project(box, "find_package(Python3 3.12)\nshow(Python3_FOUND)")
    assert shown(pin(box)) == {"Python3_FOUND": "FALSE"}


def test_a_required_one_names_the_call_and_the_pythons_that_would_do(box):
    too_old = lab.python("3.6" if HERE is LINUX else "3.9")
    box.use(first=[RIVAL.parent, too_old.parent])
    project(box, "find_package(Python3 3.12 REQUIRED COMPONENTS Interpreter)")
    text = flat(pin(box, status=1))
    assert "cannot satisfy find_package(Python3 3.12 REQUIRED Interpreter)" in text
    assert "CMakeLists.txt:10 (find_package)" in text
    assert str(RIVAL) in text
    assert str(too_old) not in text


@LINUX_LAB
def test_without_libpython_modules_work_and_embedding_fails_clearly(box):
    body = """
        find_package(Python3 REQUIRED COMPONENTS Development.Module OPTIONAL_COMPONENTS Development.Embed)
        find_package(PythonLibs)
        show(Python3_Development.Embed_FOUND PYTHONLIBS_FOUND)
        find_package(Python REQUIRED COMPONENTS Interpreter Development)
    """
    project(box, body, languages="C")
    result = pin(box, python=lab.python("3.15"), status=1)
    assert shown(result) == {
        "Python3_Development.Embed_FOUND": "FALSE",
        "PYTHONLIBS_FOUND": "FALSE",
    }
    assert "It has no libpython" in flat(result)


def test_missing_numpy_gets_the_install_command(box):
    project(box, "find_package(Python3 REQUIRED COMPONENTS NumPy)")
    venv = box.venv()
    said = flat(pin(box, python=venv, status=1))
    assert f"{python_of(venv)} -m pip install numpy" in Text(said.replace('"', ""))


@pytest.mark.parametrize(
    "pointer",
    [
        'set(Python_EXECUTABLE "{python}")',
        'set(Python_EXECUTABLE "{python}" CACHE FILEPATH "" FORCE)',
        'set(Python_ROOT_DIR "{venv}")',
        'set(ENV{{VIRTUAL_ENV}} "{venv}")',
        'set(ENV{{PATH}} "{python.parent}{separator}$ENV{{PATH}}")',
    ],
)
def test_a_project_gets_its_own_venv_of_the_same_installation(box, pointer):
    own = box.venv("own", "3.9")
    pointer = pointer.format(venv=own, python=python_of(own), separator=os.pathsep)
    project(box, pointer + "\nfind_package(Python REQUIRED)\nshow(Python_SITELIB)")
    assert shown(pin(box)) == {"Python_SITELIB": str(site_of(own, "3.9"))}


@pytest.mark.parametrize(
    ("variable", "value", "search"),
    [
        ("Python3_EXECUTABLE", RIVAL, "Python3"),
        ("PYTHON_EXECUTABLE", RIVAL, "PythonInterp"),
        (
            "Python_INCLUDE_DIR",
            headers_of("3.12"),
            "Python COMPONENTS Development.Module",
        ),
        ("PYTHON_LIBRARY", library_of("3.12"), "PythonLibs"),
    ],
)
def test_forcing_another_installation_is_an_error_or_a_warning(box, variable, value, search):
    project(box, f'set({variable} "{value}")\nfind_package({search})')
    for flags, status in (([], 1), (["--allow-mixed"], 0)):
        text = flat(pin(box, *flags, status=status))
        assert f"{variable}: {value}" in text
        assert "CMakeLists.txt:11 (find_package)" in text


def test_a_hint_at_another_installation_loses_with_a_warning(box):
    project(
        box,
        f'set(Python3_ROOT_DIR "{RIVAL_BASE}")\nfind_package(Python3)\nshow(Python3_EXECUTABLE)',
    )
    result = pin(box)
    assert shown(result) == {"Python3_EXECUTABLE": str(PYTHON)}
    assert "Python3_ROOT_DIR points at" in flat(result)


def test_python2_is_left_alone(box):
    project(box, "find_package(Python2)\nshow(Python2_VERSION Python2_FOUND)")
    assert shown(pin(box)) == shown(box.run("cmake", "-S", "src", "-B", "plain"))


def test_a_vendored_module_runs_with_the_pin_applied(box):
    box.write(
        "src/cmake/FindPython3.cmake",
        "show(Python3_INCLUDE_DIR)\nfind_package(Python3 COMPONENTS Development)\n",
    )
    body = "list(APPEND CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR}/cmake)\n"
    project(
        box,
        body + "find_package(Python3 COMPONENTS Development)\nshow(Python3_LIBRARIES)",
        languages="C",
    )
    result = pin(box, "--log-level=VERBOSE")
    assert shown(result) == {"Python3_INCLUDE_DIR": str(HEADERS), "Python3_LIBRARIES": str(LIBRARY)}
    assert "because the project has its own FindPython3.cmake" in result.stdout


def test_artifacts_prefix(box):
    project(
        box,
        "set(Python3_ARTIFACTS_PREFIX _HOST)\nfind_package(Python3)\nshow(Python3_HOST_EXECUTABLE)",
    )
    assert shown(pin(box)) == {"Python3_HOST_EXECUTABLE": str(PYTHON)}


@pytest.mark.parametrize("cmake", CMAKES)
@pytest.mark.parametrize("with_target_files", [False, True])
def test_a_cross_build_gets_the_host_interpreter_and_nothing_else(box, cmake, with_target_files):
    box.use(cmake, first=[RIVAL.parent])
    toolchain = CASES / "faulty/cross-build-empty-soabi/toolchain.cmake"
    body = """
        find_package(Python3 COMPONENTS Interpreter Development)
        find_package(PythonLibs)
        show(Python3_EXECUTABLE Python3_SOABI Python3_INCLUDE_DIRS Python3_LIBRARIES)
        show(PYTHON_INCLUDE_DIRS PYTHON_LIBRARIES)
    """
    project(box, body, languages="C")
    target = shutil.copytree(HEADERS, box.root / "target/include/python3.9")
    given = [f"-DPython3_INCLUDE_DIR={target}"] if with_target_files else []
    values = shown(pin(box, f"-DCMAKE_TOOLCHAIN_FILE={toolchain}", *given))
    assert values.pop("Python3_EXECUTABLE") == str(PYTHON)
    assert not [value for value in values.values() if str(BASE) in value or abi_tag("3.9") in value]
    assert not with_target_files or values["Python3_INCLUDE_DIRS"] == str(target)


@pytest.mark.parametrize("cmake", CMAKES)
@pytest.mark.parametrize(
    "name", ["3.9", "3.14t", *(pytest.param(it, marks=LINUX_LAB) for it in ("3.15", "pypy3.9"))]
)
def test_searches_in_a_row_and_a_second_configure(box, cmake, name):
    box.use(cmake, first=[RIVAL.parent])
    body = """
        function(search label)
          find_package(Python3 REQUIRED ${ARGN})
          set(${label} "${Python3_INCLUDE_DIRS} ${Python3_LIBRARIES}")
          show(${label})
        endfunction()
        search(optional COMPONENTS Interpreter Development.Module OPTIONAL_COMPONENTS Development.Embed)
        search(module COMPONENTS Interpreter Development.Module)
        search(alone COMPONENTS Development.Module)
    """
    project(box, body, languages="C")
    python = box.json("find", lab.python(name))
    for result in (pin(box, python=lab.python(name)), box.run("cmake", "build")):
        values = {label: list(map(Text, text.split())) for label, text in shown(result).items()}
        assert [paths[0] for paths in values.values()] == [python["include_dir"]] * 3
        libraries = {
            path for paths in values.values() for path in paths[1:] if "NOTFOUND" not in path
        }
        assert libraries <= {python["library"] and Text(python["library"])}
        assert libraries or name in ("3.15", "pypy3.9")


@pytest.mark.parametrize("root", [f"{BASE}/", str((BASE / HERE.base_python).parent), f"{WANTED}/"])
def test_a_root_that_holds_the_pinned_python_does_not_replace_its_venv(box, both_paths, root):
    project(box, "find_package(Python3)\nshow(Python3_EXECUTABLE)")
    python = PYTHON if HERE is WINDOWS else WANTED / "bin/python3"
    result = pin(box, f"-DPython3_ROOT_DIR={root}", python=python)
    assert shown(result) == {"Python3_EXECUTABLE": str(python)}
