"""What plain CMake does well, a pin leaves as it is."""

import os
import shutil
import signal
import subprocess

import lab
import pytest
from pinning import (
    BASE,
    CMAKES,
    HEADERS,
    LIBRARY,
    PYTHON,
    RIVAL,
    RIVAL_BASE,
    WANTED,
    flat,
    found_python3,
    in_shell,
    pin,
    project,
    python_of,
    shown,
    with_first_on_path,
)
from support import SAMEPY, link_program
from systems import HERE, WINDOWS

pytestmark = pytest.mark.usefixtures("rival")


@pytest.mark.parametrize("cmake", CMAKES)
def test_the_prefix_path_is_the_projects_own(box, cmake):
    box.use(cmake, first=[RIVAL.parent])
    box.write("mine/MineConfig.cmake", "")
    body = f"""
        set(mode "${{CMAKE_FIND_ROOT_PATH_MODE_PROGRAM}}")
        list(APPEND CMAKE_PREFIX_PATH {box.root}/mine)
        find_package(Mine REQUIRED)
        find_program(found python3)
        show(CMAKE_PREFIX_PATH found)
    """
    project(box, body)
    assert shown(pin(box, f"-DCMAKE_PREFIX_PATH={RIVAL_BASE}")) == {
        "CMAKE_PREFIX_PATH": f"{RIVAL_BASE};{box.root}/mine",
        "found": found_python3(box),
    }


@pytest.mark.parametrize("cmake", CMAKES)
@pytest.mark.parametrize("minimum", ["3.18", "3.18...4.5"])
def test_the_module_path_is_the_projects_own(box, cmake, minimum):
    box.use(cmake, first=[RIVAL.parent])
    box.write("src/cmake/FindMine.cmake", "find_package(Python)\nset(inner ${CMAKE_MODULE_PATH})")
    body = """
        find_package(Python3)
        find_package(Python CONFIG QUIET)
        if(DEFINED CMAKE_MODULE_PATH)
          message(FATAL_ERROR "it was never set")
        endif()
        set(CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR}/cmake)
        set(before ${CMAKE_MODULE_PATH})
        include(FindPython3)
        find_package(Mine)
        show(before inner CMAKE_MODULE_PATH)
    """
    project(box, body, minimum=minimum)
    assert list(shown(pin(box)).values()) == [f"{box.root}/src/cmake"] * 3


@pytest.mark.parametrize("cmake", CMAKES)
@pytest.mark.posix("Windows has no `python3` and no `python3-config`")
def test_find_program_gives_real_paths_from_a_folder_that_is_shared(box, cmake):
    box.use(cmake, first=[RIVAL.parent])
    box.write(
        "src/need.cmake",
        "function(need name command)\nfind_program(${name} ${command})\nendfunction()",
    )
    body = """
        include(need.cmake)
        find_program(PY
          NAMES python3 python # the interpreter
        )
        need(CONFIG python3-config)
        show(PY CONFIG)
    """
    project(box, body)
    result = pin(box, python=BASE)
    assert shown(result) == {"PY": f"{BASE}/bin/python3", "CONFIG": f"{BASE}/bin/python3.9-config"}
    assert ".samepy/bin" not in (box.root / "build/CMakeCache.txt").read_text()


@pytest.mark.posix("on Windows the stand-in is the only `python3`")
def test_a_stand_in_in_the_cache_is_replaced_once(box):
    project(box, "cmake_language(CALL find_program PY python3)\nshow(PY)")
    first, second = pin(box, python=BASE), pin(box, python=BASE)
    assert shown(first) == shown(second) == {"PY": f"{BASE}/bin/python3"}
    assert "configuring again" in first.stderr and "configuring again" not in second.stderr


def test_the_private_results_that_projects_read(box, both_paths):
    body = "find_package(Python3 COMPONENTS Interpreter Development)\n"
    body += "show(_Python3_EXECUTABLE _Python3_INCLUDE_DIR _Python3_LIBRARY_RELEASE)"
    project(box, body, languages="C")
    assert list(shown(pin(box)).values()) == [str(PYTHON), str(HEADERS), str(LIBRARY)]


@pytest.mark.parametrize(
    ("name", "reason", "lost"),
    [
        ("LIBRARY", "Development: Cannot find the library", "Development.Embed"),
        ("INCLUDE_DIR", "Development: Cannot find the directory", "Development.Module"),
        ("NumPy_INCLUDE_DIR", "NumPy: Cannot find the directory", "NumPy"),
    ],
)
def test_a_named_file_that_does_not_exist_fails_as_in_cmake(box, both_paths, name, reason, lost):
    body = """
        find_package(Python3 REQUIRED COMPONENTS Interpreter)
        show(Python3_FOUND)
        find_package(Python3 REQUIRED COMPONENTS Interpreter Development NumPy)
    """
    project(box, body, languages="C")
    given = [f"-DPython3_{name}=/opt/typo", f"-DPython3_EXECUTABLE={PYTHON}"]
    for result in (pin(box, *given, status=1), box.run("cmake", "src", "-Bb", *given, status=1)):
        assert shown(result) == {"Python3_FOUND": "TRUE"}
        assert f'{reason} "/opt/typo"' in flat(result)
        assert lost in flat(result).split("(missing:")[1].split(")")[0]


def test_only_with_no_environment_is_a_warning(box):
    project(box, "find_package(Python3 REQUIRED)\nshow(Python3_EXECUTABLE)")
    result = box.samepy("cmake", "-S", "src", "-B", "build", "-DPython3_FIND_VIRTUALENV=ONLY")
    assert shown(result) == {"Python3_EXECUTABLE": str(RIVAL)}
    assert "no venv or conda environment is active" in result.stderr


def test_a_root_in_the_environment_comes_after_the_active_one(box):
    project(box, "find_package(Python)\nshow(Python_VERSION_MINOR)")

    def minor(**env):
        result = box.samepy("cmake", "-S", "src", "-B", "build", env=env)
        shutil.rmtree(box.root / "build")
        return shown(result)["Python_VERSION_MINOR"]

    assert minor(Python3_ROOT_DIR=BASE) == "9"
    assert minor(Python3_ROOT_DIR=BASE, VIRTUAL_ENV=lab.venv("3.12")) == "12"
    assert minor(Python_ROOT_DIR=box.root) == "12"


@pytest.mark.parametrize(
    ("abi", "minor"), [("ANY;ANY;ANY", "12"), ("ANY;ANY;ANY;ANY", "14"), ("x", "14")]
)
def test_find_abi_has_cmakes_defaults(box, abi, minor):
    box.use(first=[lab.python("3.14t").parent, RIVAL.parent])
    project(box, "show(Python3_EXECUTABLE)")
    result = box.samepy("cmake", "-S", "src", "-B", "build", f"-DPython3_FIND_ABI={abi}")
    assert f"using CPython 3.{minor}." in result.stderr


@pytest.mark.parametrize("kind", ["script", "link"])
def test_a_cmake_on_path_that_is_samepy(box, kind):
    project(box, "find_package(PythonLibs)\nshow(PYTHON_INCLUDE_DIRS)")
    if kind == "script" and HERE is WINDOWS:
        box.write("mine/cmake.bat", f"@{SAMEPY} cmake %*\r\n")
    elif kind == "script":
        box.write("mine/cmake", f'#!/bin/sh\nexec {SAMEPY} cmake "$@"\n', executable=True)
    else:
        (box.root / "mine").mkdir()
        link_program(SAMEPY, box.root / "mine/cmake")
    box.use(first=[box.root / "mine", RIVAL.parent])
    direct = box.run("cmake", "-S", "src", "-B", "b", env={"VIRTUAL_ENV": WANTED})
    for result in (direct, pin(box)):
        assert shown(result) == {"PYTHON_INCLUDE_DIRS": str(HEADERS)}
        assert result.stderr.count("samepy: using") == 1
    box.run("cmake", "--build", "b")


def test_run_says_its_python_once(box):
    project(box, "find_package(Python3)")
    script = "cmake -S src -B a 2> err && cmake -S src -B b 2>> err"
    assert box.samepy("run", "--", *in_shell(script)).stderr.count("samepy: using") == 1
    assert (box.root / "err").read_text() == ""


def test_run_leaves_no_folder_when_the_cache_is_unwritable(box):
    env = box.without_cache()
    box.samepy("run", "--", *in_shell("cmake --version && exit 3"), env=env, status=3)
    assert list(box.home.iterdir()) == []


@pytest.mark.posix("Windows has no signals")
def test_a_signal_reaches_cmake_and_ends_samepy_the_same_way(box):
    project(
        box, 'message(NOTICE "ready")\nexecute_process(COMMAND sleep 20 OUTPUT_QUIET ERROR_QUIET)'
    )
    command = [SAMEPY, "cmake", "-S", "src", "-B", "build"]
    child = subprocess.Popen(command, cwd=box.root, env=box.env, stderr=subprocess.PIPE, text=True)
    while child.stderr.readline() not in ("ready\n", ""):
        pass
    child.send_signal(signal.SIGTERM)
    assert child.wait() == -signal.SIGTERM
    assert child.stderr.read() == ""


@pytest.mark.posix("Windows does not let a working directory be deleted")
def test_a_deleted_working_directory_is_named(box):
    script = f"mkdir gone && cd gone && rmdir ../gone && {SAMEPY} find"
    assert "working directory has been deleted" in box.run("sh", "-c", script, status=2).stderr


def test_nothing_of_the_pin_is_installed_and_no_target_is_added(box):
    project(box, "find_package(Python3)")
    pin(box)
    box.run("cmake", "-S", "src", "-B", "plain")

    def targets(build):
        listing = box.run("ninja", "-C", build, "-t", "targets", "all").stdout.splitlines()
        return {line for line in listing if "/" not in line}

    assert targets("build") == targets("plain")


def build_environment(box, name):
    """A venv of the wanted Python with ninja in it, where uv would put one."""
    venv = box.venv(f"uv/builds-v0/{name}", "3.9")
    link_program(lab.tool("ninja"), venv / HERE.scripts / "ninja")
    return venv


def test_a_build_outlives_the_environment_that_configured_it(box):
    who = """python3 -c "import sys; print('-- prefix=<' + sys.prefix + '>')" """
    project(box, f"find_package(Python3)\nadd_custom_target(t ALL COMMAND {who} VERBATIM)")

    def configure(venv):
        script = f"cmake -S src -B build -DPython3_EXECUTABLE={python_of(venv)}"
        box.samepy(
            "run", "--python", WANTED, "--", *with_first_on_path(venv / HERE.scripts, script)
        )
        shutil.rmtree(venv)

    configure(build_environment(box, "first"))
    rebuilt = box.run("ninja", "-C", "build")
    assert shown(rebuilt) == {"prefix": str(WANTED)} and "Re-running" not in rebuilt.stdout
    configure(build_environment(box, "second"))
    os.utime(box.root / "src/CMakeLists.txt")
    assert shown(box.run("ninja", "-C", "build")) == {"prefix": str(WANTED)}
    box.samepy("cmake", "--build", "build")


@pytest.mark.parametrize("cmake", CMAKES)
def test_a_backslash_in_a_variable_of_a_search_is_only_text(box, cmake):
    box.use(cmake)
    body = r"""
        foreach(name pybind11_DIR Python3_DIR CMAKE_IGNORE_PATH PKG_CONFIG_EXECUTABLE)
          set(${name} "C:\\lab\\python")
        endforeach()
        find_package(Python3 REQUIRED)
        find_package(pybind11 QUIET)
        show(Python3_EXECUTABLE)
    """
    project(box, body)
    assert shown(pin(box, f"-DCMAKE_PREFIX_PATH={RIVAL.parent}")) == {
        "Python3_EXECUTABLE": str(PYTHON)
    }
