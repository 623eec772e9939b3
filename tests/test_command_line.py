"""The same arguments give the same folders and cache with samepy as without it."""

import json
import os
import re
import shlex
import shutil

import pytest
from pinning import CMAKES, PYTHON, RIVAL, WANTED, project, python_of, shown, shown_paths

pytestmark = pytest.mark.usefixtures("rival")

# Each starts in `work/cwd`, beside the project `src`, the build `old` and the folder `empty`.
QUICK = [
    "../src",
    "../old",
    "-S../src -Bout -D X=1 -DY:BOOL=ON -U 'Y*'",
    "'-S ../src' '-B out' '-D X=1'",
    "-S=../src -B=out",
    "-S ../src ../empty",
    "../src/CMakeLists.txt",
    "../src -DX= Release",
    "../src --sarif-output o.json",
    "-S ../src -B",
    "-S ../src --no-such-option",
    "-S ../src -B link/../out",
]
MORE = [
    "-S ../src",
    "-H../src -Bout",
    "-B out ../src",
    "../src -B out -B other",
    "-S ../src out",
    "../old/CMakeCache.txt",
    "../old -B out",
    "-B out ../old",
    "-S ../src ../old",
    "-B ../old",
    "../src ''",
    "../src -B ''",
    "../src -B -DX=1",
    "../src -B -1",
    "../src -B ~/out",
    "../src -B 'a b/é/'",
    "../src -DX",
    "../src -G",
    "../src -G Ninja -Wno-dev -LA",
    "../src -LR X",
    "--log-level VERBOSE ../src",
    "../src --log-level VERBOSE",
    "--trace-source none.cmake ../src",
    "../src --trace-source a.cmake b.cmake",
    "../src --graphviz graph.dot --install-prefix /opt/x",
    "../src '--log-level DEBUG'",
    "--no-such-option ../src",
    "../src --no-such-option value",
    "-C ../first.cmake ../src -DX=flag",
    "-DX=flag -C ../first.cmake ../src",
]
LINES = [*QUICK, *(pytest.param(line, marks=pytest.mark.exhaustive) for line in MORE)]


def lay_out(box):
    for folder in ("work", "home/out"):
        shutil.rmtree(box.root / folder, ignore_errors=True)
    project(box, "", "work/src")
    box.write("work/first.cmake", 'set(X script CACHE STRING "" FORCE)')
    for folder in ("cwd", "empty", "deep/target"):
        (box.root / "work" / folder).mkdir(parents=True)
    (box.root / "work/cwd/link").symlink_to("../deep/target")
    box.run("cmake", "-S", "work/src", "-B", "work/old")
    return box.root / "work/cwd"


def caches(box):
    """Each build directory's entries, less the pin's own."""
    found = {}
    for file in box.root.rglob("CMakeCache.txt"):
        entries = re.findall(r"^([^#/\n][^:\n]*):\w+=(.*)$", file.read_text("utf-8"), re.MULTILINE)
        ours = "SAMEPY|PYTHON|CMAKE_PROJECT_INCLUDE"
        found[file.parent] = {n: v for n, v in entries if not re.search(ours, n.upper())}
    return found


def pins(box):
    return {folder.parent for folder in box.root.rglob(".samepy")}


@pytest.mark.posix("makes a link")
@pytest.mark.parametrize("cmake", CMAKES)
@pytest.mark.parametrize("line", LINES)
def test_a_command_line_means_what_it_means_to_cmake(box, cmake, line):
    box.use(cmake)
    arguments = shlex.split(line)
    plain = box.run("cmake", *arguments, cwd=lay_out(box), status=None)
    expected = caches(box)
    pinned = box.samepy("cmake", "--python", WANTED, *arguments, cwd=lay_out(box), status=None)
    if plain.returncode:
        assert pinned.returncode, plain.output
        assert pins(box) <= set(expected)
        return
    assert pinned.returncode == 0, pinned.output
    assert caches(box) == expected
    (built,) = pins(box)
    assert PYTHON.as_posix() in (built / "CMakeCache.txt").read_text("utf-8")


@pytest.mark.wine_quick
def test_a_line_that_cmake_rejects_writes_nothing(box):
    source = project(box, "")
    result = box.samepy("cmake", "-B", cwd=source, status=1)
    assert "nothing was written" in result.stderr and "No build directory" in result.stderr
    assert [path.name for path in source.iterdir()] == ["CMakeLists.txt"]


@pytest.mark.parametrize(
    "arguments",
    [
        ["-D Python3_EXECUTABLE={wanted}"],
        ["-DPYTHON_EXECUTABLE={rival}", "-UPYTHON_*", "-DPython3_EXECUTABLE={wanted}"],
        ["-DPython3_EXECUTABLE={rival}", "-C", "force.cmake"],
    ],
)
def test_an_input_counts_as_cmake_counts_it(box, arguments):
    project(box, "find_package(Python)\nshow(Python_EXECUTABLE)")
    box.write("force.cmake", f'set(Python3_EXECUTABLE "{PYTHON.as_posix()}" CACHE PATH "" FORCE)')
    arguments = [argument.format(wanted=PYTHON, rival=RIVAL) for argument in arguments]
    result = box.samepy("cmake", "-S", "src", "-B", "build", *arguments)
    assert shown_paths(result) == {"Python_EXECUTABLE": PYTHON}


def write_presets(box, file, version, *presets, **more):
    return box.write(file, json.dumps({"version": version, "configurePresets": presets, **more}))


@pytest.mark.posix("makes links")
@pytest.mark.parametrize("version", [10, 13])
@pytest.mark.parametrize(
    "text",
    [
        "${sourceParentDir}/${sourceDirName}-${presetName}",
        "${fileDir}/${generator}-${hostSystemName}",
        "${fileDir}/venv",
        "$env{OWN}",
        "$env{FILE_DIR}/x",
        "${sourceDir}/$env{HIDDEN}-$penv{OUTER}-🚀",
        "${sourceDir}/a$$env{OUTER}$e$env{OUTER}$x$env{OUTER}${dollar}",
        "${sourceDir}/${configurePresetName}",
    ],
)
def test_a_preset_names_the_python_that_cmake_reads_from_it(box, version, text):
    """A venv is put where plain CMake expands the text to, and samepy must come to that one."""
    project(box, "show(WHERE SAMEPY_PINNED_EXECUTABLE)", "real/checkout")
    (box.root / "links").mkdir()
    cwd = box.root / "links/project"
    cwd.symlink_to(box.root / "real/checkout")
    parent = {
        "name": "parent",
        "hidden": True,
        "generator": "Ninja",
        "binaryDir": "${sourceParentDir}/build-${sourceDirName}",
        "installDir": "stage",
        "environment": {
            "OWN": "${sourceDir}/$penv{OUTER}",
            "FILE_DIR": "${fileDir}",
            "HIDDEN": "inherited",
        },
        "cacheVariables": {"WHERE": text, "Python3_ROOT_DIR": {"type": "PATH", "value": text}},
    }
    child = {"name": "dev", "inherits": "parent", "generator": "", "environment": {"HIDDEN": None}}
    write_presets(box, "real/checkout/more/parent.json", version, parent)
    write_presets(box, cwd / "CMakePresets.json", version, child, include=["more/parent.json"])
    options = {"cwd": cwd, "env": {"PWD": cwd, "OUTER": "outer"}}

    plain = box.run("cmake", "--preset", "dev", status=None, **options)
    if "configurePresetName" in text and version < 13:
        assert plain.returncode == 1
        box.samepy("cmake", "--preset", "dev", status=1, **options)
        assert pins(box) == set()
        return
    assert plain.returncode == 0, plain.output
    venv = box.venv(shown(plain)["WHERE"], "3.9")
    expected = caches(box)
    pinned = box.samepy("cmake", "--preset", "dev", **options)
    assert os.path.dirname(python_of(venv)) in pinned.stderr
    assert caches(box) == expected
    assert pins(box) == {box.root / "links/build-project"}


@pytest.mark.parametrize(
    "fields",
    [
        {"hidden": True},
        {"condition": {"type": "const", "value": False}},
        {"binaryDir": "$vendor{ide.out}"},
        {"inherits": "p"},
    ],
)
def test_a_preset_that_cmake_refuses_writes_nothing(box, fields):
    source = project(box, "")
    write_presets(box, "src/CMakePresets.json", 3, {"name": "p", "binaryDir": "out", **fields})
    box.run("cmake", "--preset", "p", cwd=source, status=1)
    box.samepy("cmake", "--preset", "p", cwd=source, status=1)
    assert sorted(path.name for path in source.iterdir()) == ["CMakeLists.txt", "CMakePresets.json"]


@pytest.mark.parametrize("command, status", [("cmake", 1), ("pin", 2)])
def test_endless_nesting_is_refused(box, command, status):
    source = project(box, "")
    box.write("src/CMakePresets.json", "[" * 200_000)
    result = box.samepy(command, "--preset", "p", cwd=source, status=status)
    assert result.stderr.startswith("error")
