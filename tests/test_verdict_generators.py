"""Generators whose files are not read, through CMake's file API, and MSVC's debug runtime.

Visual Studio and Xcode do not run here. So Ninja and Make write the reply, and the cache is then
given the other generator's name, which leaves doctor nothing but that reply to read.
"""

import re

import lab
import pytest
from doctoring import MODULE, A, configure, faults, findings, project
from pinning import HEADERS, pin
from test_verdict import MAKEFILES, ROADS, targets

QUERY = "build/.cmake/api/v1/query/client-samepy"


def rename_generator(box, name):
    cache = box.root / "build/CMakeCache.txt"
    cache.write_text(re.sub("(CMAKE_GENERATOR:INTERNAL=).*", rf"\g<1>{name}", cache.read_text()))


def test_the_query_is_written_only_where_it_is_needed(box):
    project(box, "")
    pin(box)
    assert not (box.root / "build/.cmake").exists()
    (box.root / "build/CMakeCache.txt").unlink()
    pin(box, "-G", "Xcode", status=None)
    assert (box.root / QUERY / "codemodel-v2").exists()


@pytest.mark.parametrize("cmake", ["3.18", lab.NEWEST])
@pytest.mark.parametrize("generator", [MAKEFILES, "Ninja Multi-Config"])
def test_the_reply_gives_the_findings_that_the_generators_own_files_give(box, cmake, generator):
    box.use(cmake)
    debug = "target_compile_definitions(@ PRIVATE $<$<NOT:$<CONFIG:Release>>:Py_DEBUG>)"
    targets(box, {**ROADS, "debug": debug, "sound": ""})
    box.write("src/more.c", "")
    box.write("src/flags.rsp", "")
    for name in ("codemodel-v2", "cmakeFiles-v1"):
        box.write(f"{QUERY}/{name}", "")
    configure(box, "-G", generator, f"-DPython3_EXECUTABLE={A}")

    def resolved(detail):
        """A library is shown as the first target that links it spells it."""
        return re.sub(r"-l\S+, which is ", "", detail)

    def judged():
        """Each reader meets the targets in its own order, and a message names the first few."""
        result = box.json("doctor", "build", status=1)
        (stray,) = [row for row in result["inputs"][0]["pythons"] if "3.12" in row["python"]]
        claims = {(claim["consumer"], claim["uses"], claim["value"]) for claim in stray["claims"]}
        return claims, [
            (f["rule"], f["severity"], sorted(map(resolved, f["details"])))
            for f in result["findings"]
        ]

    direct = judged()
    assert len(direct[0]) == len(ROADS) - 1
    rename_generator(box, "Visual Studio 17 2022" if "Multi" in generator else "NMake Makefiles")
    assert judged() == direct


def test_with_no_reply_it_says_that_it_cannot_tell(box):
    project(box, MODULE, "C")
    pin(box)
    rename_generator(box, "Xcode")
    assert "the generator Xcode are not read" in faults(box, "build")["unproved"]


@pytest.mark.parametrize(
    "source, generator, expected",
    [
        ("#include <Python.h>", "Ninja", "error"),
        ("#define Py_NO_LINK_LIB\n#include <Python.h>", "Ninja", "error"),
        ("#include <Python.h>", MAKEFILES, "error"),
        ("#include <Python.h>", "Ninja Multi-Config", "note"),
        ('#include "all.h"', "Ninja", "note"),
        ("#include <pybind11/pybind11.h>", "Ninja", None),
        ("#undef _DEBUG\n#include <Python.h>", "Ninja", None),
    ],
)
def test_a_debug_configuration_against_a_release_python_for_windows(
    box, source, generator, expected
):
    """MSVC's `/MDd` defines `_DEBUG`. No compiler runs, so the host's stands in."""
    body = f"""
        find_package(Python3 REQUIRED)
        add_library(hello MODULE m.c)
        target_include_directories(hello PRIVATE {HEADERS.as_posix()})
        target_compile_options(hello PRIVATE $<$<CONFIG:Debug>:-MDd>)
    """
    project(box, body, "C")
    box.write("src/m.c", source)
    flags = [
        "-DCMAKE_SYSTEM_NAME=Windows",
        "-DCMAKE_C_COMPILER_WORKS=ON",
        "-DCMAKE_BUILD_TYPE=Debug",
    ]
    result = pin(box, "-G", generator, *flags, f"-DCMAKE_RC_COMPILER={A.as_posix()}", status=None)
    assert result.returncode == (expected == "error"), result.output
    found = [f for f in findings(box, "build") if f["rule"] == "debug-abi"]
    assert [f["severity"] for f in found] == [expected] * bool(expected)
    if expected == "error":
        assert "_d.lib" in result.stderr
        pin(box, "-DCMAKE_BUILD_TYPE=RelWithDebInfo")
        assert "debug-abi" not in faults(box, "build")
