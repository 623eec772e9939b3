"""The watches that run inside CMake's own commands: they stay right, and do little."""

import re

import pytest
from pinning import (
    BASE,
    CMAKES,
    HEADERS,
    REMOVED_MODULES,
    RIVAL,
    RIVAL_BASE,
    found_python3,
    pin,
    project,
    shown,
)

pytestmark = pytest.mark.usefixtures("rival")

END = re.compile(r"(else|endif)\(\)")
STAND_INS = pytest.mark.posix("on Windows the stand-in is the only `python3`")


@pytest.mark.parametrize(
    ("call", "most"),
    [
        ("find_path(x{0} absent{0}.h)", 0),
        ("find_library(x{0} absent{0})", 0),
        ("find_package(Absent CONFIG QUIET)", 0),
        ("find_package(Absent QUIET)", 1),
        ("find_program(x{0} absent{0})", 2),
        ("set(n {0})\nfind_program(x${{n}} absent${{n}} HINTS ${{CMAKE_SOURCE_DIR}}/{0})", 6),
    ],
)
def test_a_search_for_something_else_runs_next_to_none_of_the_pin(box, call, most):
    def pins_commands(count):
        body = "find_package(Python3 REQUIRED)\nfind_program(PY python3)\n"
        project(box, body + "\n".join(map(call.format, range(count))), minimum="3.18...4.5")
        pin(box, "--fresh", "--trace", "--trace-redirect=trace")
        lines = (box.root / "trace").read_text(encoding="utf-8").splitlines()
        return sum("/.samepy/" in line.split("):")[0] and not END.search(line) for line in lines)

    assert 0 <= pins_commands(25) - pins_commands(5) <= 20 * most


@pytest.mark.parametrize("cmake", CMAKES)
def test_the_last_match_outlasts_a_search(box, cmake):
    box.use(cmake, first=[RIVAL.parent])
    box.write("src/Quiet.cmake", "")
    body = """
        set(CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR})
        string(REGEX MATCH "(kept)" whole "kept")
        foreach(name absent other python3)
          find_program(by_${name} ${name})
          find_package(Absent QUIET)
          include(Quiet)
        endforeach()
        set(abi "${Python3_FIND_ABI}")
        show(CMAKE_MATCH_1)
    """
    project(box, body, minimum="3.18...4.5")
    assert shown(pin(box)) == {"CMAKE_MATCH_1": "kept"}


@STAND_INS
@pytest.mark.parametrize("cmake", CMAKES)
@pytest.mark.parametrize("folder", ["src", "s]==]r]c"])
def test_each_search_of_a_loop_gives_a_real_path(box, cmake, folder):
    box.use(cmake, first=[RIVAL.parent])
    box.write(f"{folder}/outright.cmake", "find_program(${result} python3)")
    body = """
        foreach(ARGNAME absent python3 other python3-config)
          find_program(by_${ARGNAME} ${ARGNAME})
        endforeach()
        foreach(result one two)
          include(outright.cmake)
        endforeach()
        show(by_python3 one two)
        message(STATUS "config=<${by_python3-config}>")
    """
    project(box, body, name=folder, minimum="3.18...4.5")
    result = box.samepy("cmake", "--python", BASE, "-S", folder, "-B", "build")
    real = dict.fromkeys(["by_python3", "one", "two"], f"{BASE}/bin/python3")
    assert shown(result) == real | {"config": f"{BASE}/bin/python3.9-config"}
    assert "stand-in" not in result.stderr


@pytest.mark.parametrize("cmake", CMAKES)
def test_a_prefix_that_comes_and_goes_between_searches(box, cmake):
    box.use(cmake, first=[RIVAL.parent])
    body = f"""
        find_program(before absent)
        set(CMAKE_PREFIX_PATH {RIVAL_BASE.as_posix()} "]==]")
        find_program(first python3)
        find_program(second python3)
        unset(CMAKE_PREFIX_PATH)
        find_program(after python3)
        show(first second after CMAKE_PREFIX_PATH)
    """
    project(box, body)
    pinned = dict.fromkeys(["first", "second", "after"], found_python3(box))
    assert shown(pin(box)) == pinned | {"CMAKE_PREFIX_PATH": ""}


@pytest.mark.parametrize("cmake", CMAKES)
def test_a_python_that_appears_in_a_prefix_between_searches(box, cmake):
    box.use(cmake, first=[RIVAL.parent])
    body = f"""
        list(APPEND CMAKE_PREFIX_PATH ${{CMAKE_BINARY_DIR}}/deps)
        find_program(before absent)
        execute_process(COMMAND {RIVAL.as_posix()} -m venv --without-pip ${{CMAKE_BINARY_DIR}}/deps)
        find_program(found python3)
        show(found)
    """
    project(box, body)
    assert shown(pin(box)) == {"found": found_python3(box)}


@pytest.mark.parametrize("cmake", CMAKES)
def test_a_package_named_python_sees_the_projects_module_path(box, cmake):
    box.use(cmake, first=[RIVAL.parent])
    box.write(
        "src/PythonConfig.cmake", "show(CMAKE_MODULE_PATH)\nlist(APPEND CMAKE_MODULE_PATH /b)"
    )
    body = """
        set(CMAKE_MODULE_PATH /a)
        set(CMAKE_FIND_PACKAGE_PREFER_CONFIG ON)
        find_package(Python CONFIG REQUIRED PATHS ${CMAKE_SOURCE_DIR})
        find_package(Python3 CONFIG QUIET)
        set(after "${CMAKE_MODULE_PATH}")
        show(after CMAKE_FIND_PACKAGE_PREFER_CONFIG)
    """
    project(box, body)
    assert shown(pin(box)) == {
        "CMAKE_MODULE_PATH": "/a",
        "after": "/a;/b",
        "CMAKE_FIND_PACKAGE_PREFER_CONFIG": "ON",
    }


@REMOVED_MODULES
def test_a_removed_module_is_served_between_files_that_need_nothing(box):
    box.write(
        "src/plain.cmake", "include(CMakePrintHelpers)\nset(seen ${seen}${CMAKE_MODULE_PATH})"
    )
    box.write("src/old.cmake", "include(FindPythonLibs)")
    body = """
        include(plain.cmake)
        include(old.cmake)
        include(plain.cmake)
        show(PYTHON_INCLUDE_DIRS seen)
    """
    project(box, body, minimum="3.18...4.5")
    assert shown(pin(box)) == {"PYTHON_INCLUDE_DIRS": str(HEADERS), "seen": ""}
