"""The watches that run inside CMake's own commands: they stay right, do little, and are missed."""

import re

import lab
import pytest
from pinning import (
    BASE,
    CMAKES,
    RIVAL,
    RIVAL_BASE,
    flat,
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
        ("find_program(x{0} absent{0})", 0),
        ("execute_process(COMMAND ${{CMAKE_COMMAND}} -E true)", 0),
        ("find_package(Absent QUIET)", 13),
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


# For each watch: its callback, a project that needs it, and what samepy says without it.
WATCHES = {
    "CMAKE_FIND_PACKAGE_NAME": (
        "_samepy_on_package_name",
        "find_package(Python3)",
        "find_package(Python3) did not reach samepy's module",
    ),
    "_VERSION_COUNT": (
        "_samepy_on_config_file",
        "find_package(Python CONFIG PATHS ${CMAKE_SOURCE_DIR})",
        "Python's file saw the pin's folder on CMAKE_MODULE_PATH",
    ),
    "Python3_FIND_ABI": (
        "_samepy_on_module_input",
        "include(FindPython3)",
        "FindPython3.cmake ran without the pin",
    ),
    "done_stamp_file": (
        "_samepy_on_done_stamp_file",
        "include(ExternalProject)\nExternalProject_Add(inner SOURCE_DIR ${CMAKE_SOURCE_DIR})",
        "could not be carried into the sub-build inner",
    ),
}


@pytest.mark.parametrize("watch", WATCHES)
def test_a_watch_that_is_taken_away_is_missed(box, watch):
    callback, body, complaint = WATCHES[watch]
    box.write("src/PythonConfig.cmake", "")
    project(box, body)
    assert "Upgrade samepy" not in flat(pin(box))
    project(box, f"function({callback})\nendfunction()\n{body}")
    assert complaint in flat(pin(box, "--fresh"))


def test_each_watch_has_a_test_and_a_row_in_the_architecture():
    code = "".join(it.read_text() for it in lab.ROOT.glob("crates/samepy-pin/cmake/*.cmake"))
    callbacks = re.findall(r"variable_watch\(\S+ (\w+)\)", code)
    assert sorted(callbacks) == sorted(callback for callback, *_ in WATCHES.values())
    architecture = (lab.ROOT / "ARCHITECTURE.md").read_text(encoding="utf-8")
    assert all(f"{watch}`" in architecture for watch in WATCHES)
