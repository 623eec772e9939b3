"""Bare commands and sub-builds under a pin."""

import json
import shutil

import lab
import pytest
from pinning import (
    BASE,
    CMAKES,
    HEADERS,
    MAKEFILES,
    PYTHON,
    RIVAL,
    THIRD,
    WANTED,
    found_python3,
    launcher_in,
    pin,
    project,
    python_of,
    shown,
    shown_paths,
)
from systems import HERE, WINDOWS

pytestmark = pytest.mark.usefixtures("rival")

WHO = "#!/usr/bin/env python3\nimport sys\nprint('-- %s=<%s>' % (sys.argv[1], sys.prefix))\n"


@pytest.mark.parametrize("cmake", CMAKES)
@pytest.mark.parametrize("generator", ["Ninja", MAKEFILES])
def test_bare_commands(box, cmake, generator):
    box.use(cmake, first=[RIVAL.parent])
    who = box.write("who.py", WHO, executable=True)
    script, builtins = who, "cd / && X=1"
    if HERE is WINDOWS:
        script, builtins = box.write("who.bat", f"@python {who} %*"), "set X=1 &&"
    body = f"""
        find_program(found NAMES python3 python)
        find_program(f2py f2py)
        show(found f2py)
        execute_process(COMMAND python {who} configure)
        add_custom_target(bare ALL COMMAND python3 {who} bare COMMAND {script} script)
        add_custom_target(builtins ALL COMMAND {builtins} python3 {who} builtins)
        enable_testing()
        add_test(NAME who COMMAND python3 {who} test)
    """
    project(box, body)
    configure = shown(pin(box, "-G", generator))
    assert configure == {
        "found": found_python3(box),
        "f2py": str(HERE.program(WANTED, "f2py")),
        "configure": str(WANTED),
    }
    assert shown(box.run("cmake", "--build", "build")) == dict.fromkeys(
        ["bare", "script", "builtins"], str(WANTED)
    )
    assert f"test=<{WANTED}>" in box.run("ctest", "-V", cwd=box.root / "build").stdout


@pytest.mark.posix("on Windows a folder has several spellings")
def test_a_test_has_the_pins_folder_once_and_every_other_in_its_order(box):
    project(box, "enable_testing()\nadd_test(NAME path COMMAND printenv PATH)")
    pin(box)
    own, others = f"{WANTED}/bin", f"{WANTED}/bin2:/a b;c:{box.env['PATH']}"
    result = box.run("ctest", "-V", cwd=box.root / "build", env={"PATH": f"{own}:{others}"})
    assert f"1: {own}:{box.root}/build/.samepy/bin:{others}\n" in result.stdout


EARLY = """
    cmake_minimum_required(VERSION 3.18)
    find_program(found NAMES python3 python)
    message(STATUS "found=<${found}>")
    execute_process(COMMAND python3 ${CMAKE_SOURCE_DIR}/../who.py early)
    project(p NONE)
"""


@pytest.mark.parametrize("cmake", CMAKES)
def test_bare_commands_before_the_first_project(box, cmake):
    box.use(cmake, first=[RIVAL.parent])
    box.write("who.py", WHO, executable=True)
    box.write("src/CMakeLists.txt", EARLY)
    pinned = {"found": found_python3(box), "early": str(WANTED)}
    assert shown(pin(box)) == pinned
    (box.root / "src/CMakeLists.txt").touch()
    assert shown(box.samepy("cmake", "--build", "build")) == pinned

    (box.root / "build/CMakeCache.txt").unlink()
    assert shown(box.run("cmake", "-S", "src", "-B", "build"))["found"] == str(RIVAL)


def test_a_switch_leaves_none_of_the_old_commands_on_path(box):
    project(box, 'message(STATUS "path=<$ENV{PATH}>")')
    assert str(WANTED) in shown(pin(box))["path"]
    switched = box.run("cmake", "build", f"-DPython3_EXECUTABLE={python_of(box.venv())}")
    assert str(WANTED) not in shown(switched)["path"]


def test_the_users_own_preload_is_kept(box):
    project(box, "show(mine)")
    box.write("build/PreLoad.cmake", 'set(mine yes CACHE STRING "")')
    assert shown(pin(box)) == {"mine": "yes"}


@pytest.mark.parametrize("kind", ["venv", "conda"])
def test_other_tools_are_not_shadowed(box, kind):
    prefix = box.venv(python="3.9") if kind == "venv" else BASE
    if kind == "venv":
        scripts, python = prefix / HERE.scripts, python_of(prefix)
        for compiler in ("cc", "gcc"):
            shutil.copy(lab.tool("ninja"), HERE.program(prefix, compiler))
        box.program(scripts / "ninja", "", python)
        box.program(scripts / "cython", "print('-- cython=<ran>')", python)
    who = box.write("who.py", WHO, executable=True)
    body = f"""
        find_program(xz xz)
        show(xz CMAKE_C_COMPILER CMAKE_MAKE_PROGRAM)
        execute_process(COMMAND python3 {who} prefix)
        execute_process(COMMAND cython)
    """
    project(box, body, languages="C")
    plain = shown(box.run("cmake", "-S", "src", "-B", "plain"))
    extra = {"cython": "ran"} if kind == "venv" else {}
    assert shown(pin(box, python=prefix)) == {**plain, "prefix": str(prefix), **extra}


def test_the_projects_own_launcher_still_runs(box):
    who = box.write("who.py", WHO, executable=True)
    launcher = launcher_in(box, "-- launcher=<ran>")
    project(
        box,
        f"set_property(GLOBAL PROPERTY RULE_LAUNCH_CUSTOM {launcher})\nadd_custom_target(t ALL COMMAND python3 {who} prefix)",
    )
    pin(box)
    assert shown(box.run("ninja", "-C", "build")) == {"launcher": "ran", "prefix": str(WANTED)}


@pytest.mark.posix("symbolic links")
@pytest.mark.parametrize("generator", ["Ninja", MAKEFILES])
def test_a_target_named_like_cmakes_folder_of_output_lists_runs(box, generator):
    box.use(lab.NEWEST)
    project(box, 'add_custom_target(c ALL COMMAND echo "-- c=<ran>" VERBATIM)')
    for _ in range(2):
        pin(box, "-G", generator)
        assert shown(box.run("cmake", "--build", "build")) == {"c": "ran"}


@pytest.mark.parametrize("query", ["project", "build", "user"])
def test_instrumentation_records_a_commands_outputs(box, query):
    box.use(lab.NEWEST)
    body = "add_custom_command(OUTPUT made COMMAND ${CMAKE_COMMAND} -E touch made)\n"
    body += "add_custom_target(t ALL DEPENDS made)\n"
    project(box, body)
    box.env["CMAKE_CONFIG_DIR"] = str(box.root / "user")
    pin(box)

    if query == "project":
        project(box, body + "cmake_instrumentation(API_VERSION 1 DATA_VERSION 1)")
    else:
        folder = "build/.cmake" if query == "build" else "user"
        box.write(f"{folder}/instrumentation/v1/query/q.json", '{"version": 1}')
    pin(box)
    box.run("cmake", "--build", "build")
    records = box.root.glob("build/.cmake/instrumentation/v1/data/custom-*.json")
    assert [json.loads(record.read_text())["outputs"] for record in records] == [["made"]]


@pytest.mark.parametrize("generator", ["Ninja", MAKEFILES])
def test_a_bare_python_that_instrumentation_unpins_is_reported(box, generator):
    box.use(lab.NEWEST)
    body = "add_custom_command(OUTPUT made COMMAND python3 -V)\n"
    body += "add_custom_target(bare ALL DEPENDS made COMMAND python3 -V)\n"
    project(box, body)
    assert "warning" not in pin(box, "-G", generator).stderr

    project(box, body + "cmake_instrumentation(API_VERSION 1 DATA_VERSION 1)")
    warning = pin(box).stderr
    assert "warning[unpinned-command]" in warning and "whichever `python3`" in warning
    assert "unpinned-command" in box.samepy("doctor", "build", status=1).output


def nested_projects(box):
    def external(name, options):
        source = f'SOURCE_DIR {box.root / name} INSTALL_COMMAND ""'
        return f"include(ExternalProject)\nExternalProject_Add({name} {source} {options})\n"

    def search(name):
        return f"find_package(Python REQUIRED)\nset({name} ${{Python_EXECUTABLE}})\nshow({name})\n"

    theirs = box.write("theirs.cmake", "set(hooked yes)\nshow(hooked)\n")
    by_hand = 'CONFIGURE_COMMAND ${CMAKE_COMMAND} -E true COMMAND ${CMAKE_COMMAND} <SOURCE_DIR> BUILD_COMMAND ""'
    project(box, search("inner"), name="inner", minimum="3.10")
    project(box, search("manual"), name="manual", minimum="3.10")
    project(box, search("fetched"), name="fetched", minimum="3.10")
    project(box, search("middle") + external("inner", ""), name="middle")
    project(
        box,
        external("middle", f"CMAKE_ARGS -DCMAKE_PROJECT_INCLUDE_BEFORE={theirs}")
        + external("manual", by_hand)
        + f"include(FetchContent)\nFetchContent_Declare(fetched SOURCE_DIR {box.root}/fetched)\n"
        + "FetchContent_MakeAvailable(fetched)",
    )


@pytest.mark.parametrize("cmake", CMAKES)
@pytest.mark.parametrize("generator", ["Ninja", MAKEFILES])
def test_sub_builds_are_pinned_and_follow_a_switch(box, both_paths, cmake, generator):
    box.use(cmake, first=[RIVAL.parent])
    nested_projects(box)
    for python in (PYTHON, lab.python(THIRD)):
        assert shown(pin(box, "-G", generator, python=python)) == {"fetched": str(python)}
        build = box.run("cmake", "--build", "build")
        assert shown(build) == {
            "hooked": "yes",
            **dict.fromkeys(["middle", "inner", "manual"], str(python)),
        }
        assert "not used by the project" not in build.output
    assert "Performing configure step" not in box.run("cmake", "--build", "build").output


@pytest.mark.parametrize("cmake", CMAKES)
def test_a_prefix_path_keeps_its_value_and_loses_wherever_it_is_set(box, rival, cmake):
    box.use(cmake, first=[RIVAL.parent])
    other = lab.prefix("3.14t")
    body = f"""
        find_program(first python3)
        set(given ${{CMAKE_PREFIX_PATH}})
        set(CMAKE_PREFIX_PATH {other})
        find_program(second python3)
        find_program(nothing python3 NO_DEFAULT_PATH)
        show(first given second CMAKE_PREFIX_PATH)
    """
    project(box, body)
    real = found_python3(box)
    for result in (pin(box, f"-DCMAKE_PREFIX_PATH={rival}"), box.run("cmake", "build")):
        assert list(shown(result).values()) == [real, str(rival), real, str(other)]


def test_find_program_gives_the_real_python_of_a_conda_prefix(box):
    project(box, "find_program(found python)\nshow(found)")
    assert shown_paths(pin(box, python=BASE)) == {"found": lab.python("3.9")}


def test_a_bare_python_knows_its_real_path(box):
    project(
        box,
        """execute_process(COMMAND python3 -c "import sys; print('-- real=<%s>' % sys.executable)")""",
    )
    assert shown(pin(box, python=lab.python("3.9"))) == {"real": str(lab.python("3.9"))}


def test_a_guarded_search_gives_its_target(box):
    body = """
        if(NOT DEFINED Python3_EXECUTABLE)
          find_package(Python3 REQUIRED)
        endif()
        add_custom_target(t ALL COMMAND Python3::Interpreter -V)
    """
    project(box, body)
    pin(box)
    assert "Python 3.9" in box.run("cmake", "--build", "build").stdout


def test_unusual_sub_builds(box):
    hook = box.write("hook.cmake", "")
    project(
        box,
        "find_package(PythonLibs)\nset(${LABEL} ${PYTHON_INCLUDE_DIRS})\nshow(${LABEL})",
        name="inner",
    )
    mkdir = "mkdir" if HERE is WINDOWS else "mkdir -p"
    common = f'SOURCE_DIR {box.root}/inner BUILD_COMMAND "" INSTALL_COMMAND ""'
    body = f"""
        include(ExternalProject)
        ExternalProject_Add(a {common} CMAKE_ARGS -DLABEL=hooked
          CMAKE_CACHE_ARGS -DCMAKE_PROJECT_INCLUDE_BEFORE:FILEPATH={hook})
        ExternalProject_Add(b {common} CONFIGURE_COMMAND {mkdir} cmake other
          COMMAND ${{CMAKE_COMMAND}} -E env A=1 {lab.cmake("3.18")} <SOURCE_DIR> -DLABEL=other)
    """
    project(box, body)
    pin(box)
    assert shown(box.run("cmake", "--build", "build")) == dict.fromkeys(
        ["hooked", "other"], str(HEADERS)
    )


@pytest.mark.posix("a script on Windows is an `.exe`")
def test_a_found_script_can_be_given_to_the_interpreter(box):
    venv = box.venv("it'''s é", "3.9")
    box.write(
        f"{venv}/bin/lit", "#!/usr/bin/env python3\nimport sys\nprint(sys.argv[1], end='')", True
    )
    box.write(f"{venv}/bin/other-tool", "#!/bin/sh", True)
    body = """
        find_program(LIT lit)
        execute_process(COMMAND ${LIT} "a b" OUTPUT_VARIABLE direct)
        execute_process(COMMAND ${Python3_EXECUTABLE} ${LIT} "a b" OUTPUT_VARIABLE given)
        show(LIT direct given)
    """
    project(box, body)
    assert shown(pin(box, python=venv)) == {
        "LIT": f"{venv}/bin/lit",
        "direct": "a b",
        "given": "a b",
    }


@pytest.mark.parametrize("cmake", CMAKES)
def test_a_sub_build_keeps_both_of_its_hooks(box, cmake):
    box.use(cmake, first=[RIVAL.parent])
    project(box, "find_package(PythonLibs)\nshow(PYTHON_INCLUDE_DIRS hooks)", name="inner")
    early, late = (box.write(name, f"list(APPEND hooks {name})") for name in ("early", "late"))
    body = f"""
        include(ExternalProject)
        ExternalProject_Add(inner SOURCE_DIR {box.root}/inner INSTALL_COMMAND ""
          CMAKE_ARGS -DCMAKE_PROJECT_INCLUDE={late}
          CMAKE_CACHE_ARGS -DCMAKE_PROJECT_INCLUDE_BEFORE:FILEPATH={early})
    """
    project(box, body)
    pin(box)
    assert shown(box.run("cmake", "--build", "build")) == {
        "PYTHON_INCLUDE_DIRS": str(HEADERS),
        "hooks": "early;late",
    }
