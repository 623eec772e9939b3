"""After a switch or an upgrade, a build gives what a fresh one would, and redoes no more."""

import os
import re
import shutil
import time

import lab
import pytest
from pinning import MAKEFILES, RIVAL, WANTED, pin, project, shown, site_of
from systems import HERE, WINDOWS

each_generator = pytest.mark.parametrize("generator", ["Ninja", MAKEFILES])
LONG_AGO = (1e9, 1e9)


def build(box):
    return box.run("cmake", "--build", "build").output


def compiled(output):
    return set(re.findall(r"Building C object .*?(\w+)\.c\.o", output))


def install(venv, name, version):
    """As uv does it, with the old dates of its cache. The package has a header and a module."""
    site = site_of(venv, "3.9")
    for old in site.glob(f"{name}*"):
        shutil.rmtree(old)
    # Dates have a coarse grain.
    time.sleep(0.02)
    files = {
        f"{name}/__init__.py": f"VERSION = {version}",
        f"{name}/{name}.h": f'#define VERSION "{name}-{version}"',
        f"{name}/{name}Config.cmake": 'include_directories("${CMAKE_CURRENT_LIST_DIR}")',
        f"{name}-{version}.dist-info/METADATA": f"Name: {name}",
    }
    for file, text in files.items():
        (site / file).parent.mkdir(exist_ok=True)
        (site / file).write_text(text + "\n")
        os.utime(site / file, LONG_AGO)
        if HERE is not WINDOWS:
            # As `cp -a` does. No installer dates a folder, and on Windows nothing would show it.
            os.utime((site / file).parent, LONG_AGO)


@pytest.mark.parametrize("cmake", ["3.18", lab.NEWEST])
@pytest.mark.parametrize("by", ["samepy", "plain CMake"])
def test_a_check_that_used_the_old_python_runs_again(box, cmake, by):
    box.use(cmake)
    body = """
        find_package(Python3 REQUIRED COMPONENTS Development)
        include(CheckCSourceCompiles)
        include(CheckIncludeFile)
        check_include_file(stdio.h HAVE_STDIO)
        set(CMAKE_REQUIRED_INCLUDES ${Python3_INCLUDE_DIRS})
        set(code "#include <patchlevel.h>\\nint a[PY_MINOR_VERSION - 10]; int main() {}")
        check_c_source_compiles("${code}" IS_NEW)
        check_c_source_compiles("${code}" USERS_WORD)
        show(IS_NEW USERS_WORD HAVE_STDIO)
        """
    project(box, body, languages="C")
    assert shown(pin(box, "-DUSERS_WORD=1", python=RIVAL))["IS_NEW"] == "1"
    if by == "samepy":
        result = pin(box)
    else:
        python = box.json("find", "--python", WANTED)["executable"]
        result = box.run("cmake", "build", f"-DPython3_EXECUTABLE={python}")
    assert shown(result) == {"IS_NEW": "", "USERS_WORD": "1", "HAVE_STDIO": "1"}
    # Only the log of a newer CMake tells the checks apart.
    assert ("Looking for stdio.h" in result.output) == (cmake == "3.18")
    assert "Performing Test" not in pin(box).output


GENERATORS = """
    foreach(name bare wrapped kept)
      set(${name} "${CMAKE_BINARY_DIR}/${name}.txt")
    endforeach()
    set(kept "${CMAKE_SOURCE_DIR}/kept.txt")
    set(script "${CMAKE_SOURCE_DIR}/generate.py")
    add_custom_command(OUTPUT ${bare} COMMAND python ${script} ${bare})
    add_custom_command(OUTPUT ${kept} COMMAND python ${script} ${kept} DEPENDS ${script})
    file(WRITE ${CMAKE_BINARY_DIR}/w.cmake "execute_process(COMMAND python ${script} ${wrapped})")
    add_custom_command(OUTPUT ${wrapped} COMMAND ${CMAKE_COMMAND} -P ${CMAKE_BINARY_DIR}/w.cmake)
    add_custom_command(OUTPUT core.h COMMAND ${CMAKE_COMMAND} -E touch core.h)
    add_library(core STATIC core.c core.h)
    add_custom_target(generate ALL DEPENDS ${bare} ${wrapped} ${kept})
    """


def generators(box, expression):
    project(box, GENERATORS, languages="C")
    box.write("src/core.c", "int core;\n")
    box.write("src/generate.py", f"import sys\nopen(sys.argv[1], 'w').write(str({expression}))\n")
    files = ["build/bare.txt", "build/wrapped.txt", "src/kept.txt"]
    return lambda: {(box.root / file).read_text() for file in files}


@each_generator
def test_what_the_old_python_generated_is_made_again_and_nothing_else(box, generator):
    generated = generators(box, "sys.version_info[1]")
    venv = box.venv("venv", "3.12")
    pin(box, "-G", generator, python=venv)
    build(box)
    assert generated() == {"12"}

    shutil.rmtree(venv)
    pin(box, python=box.venv("venv", "3.9"))
    assert (box.root / "src/kept.txt").read_text() == "12"
    output = build(box)
    assert generated() == {"9"}
    assert "core.h" not in output and not compiled(output)
    assert "Generating" not in build(box)


@each_generator
def test_an_upgrade_reaches_a_generator_but_a_new_package_does_not(box, generator):
    generated = generators(box, "__import__('tool').VERSION")
    venv = box.venv("venv", "3.9")
    install(venv, "tool", 1)
    (site_of(venv, "3.9") / "tool/toolConfig.cmake").unlink()
    pin(box, "-G", generator, python=venv)
    build(box)
    install(venv, "other", 1)
    assert "Generating" not in box.samepy("cmake", "--build", "build").output
    install(venv, "tool", 2)
    box.samepy("cmake", "--build", "build")
    assert generated() == {"2"}


@each_generator
def test_an_upgrade_compiles_again_what_included_that_package(box, generator):
    venv = box.venv("venv", "3.9")
    body = "find_package(one REQUIRED)\nfind_package(two REQUIRED)\n"
    project(box, body + "add_library(all_ STATIC one.c two.c core.c)", languages="C")
    box.write("src/core.c", "int core;\n")
    for name in ("one", "two"):
        install(venv, name, 1)
        box.write(f"src/{name}.c", f"#include <{name}.h>\nconst char *{name} = VERSION;\n")
    pin(box, "-G", generator, python=venv)
    assert compiled(build(box)) == {"one", "two", "core"}

    install(venv, "one", 2)
    assert compiled(build(box)) == {"one"}
    assert b"one-2" in (box.root / "build/liball_.a").read_bytes()
    assert not compiled(build(box))


def test_a_sub_build_is_redone_too(box):
    generated = generators(box, "__import__('tool').VERSION")
    body = """
        include(ExternalProject)
        ExternalProject_Add(inner SOURCE_DIR ${CMAKE_SOURCE_DIR}/../src
          BINARY_DIR ${CMAKE_SOURCE_DIR}/../build INSTALL_COMMAND "")
        """
    project(box, body, name="outer")
    venv = box.venv("venv", "3.9")
    install(venv, "tool", 1)
    box.samepy("cmake", "--python", venv, "-S", "outer", "-B", "top")
    box.samepy("cmake", "--build", "top")
    assert generated() == {"1"}
    install(venv, "tool", 2)
    box.samepy("cmake", "--build", "top")
    assert generated() == {"2"}
