"""`samepy pin`: a pin for plain CMake, IDEs and other tools."""

import json
import os
from concurrent.futures import ThreadPoolExecutor

import lab
import pytest
from pinning import (
    CMAKES,
    HEADERS,
    RIVAL,
    RIVAL_BASE,
    WANTED,
    headers_of,
    project,
    python_of,
    shown,
    shown_paths,
)

pytestmark = pytest.mark.usefixtures("rival")

SEARCH = "find_package(PythonLibs REQUIRED)\nshow(PYTHON_INCLUDE_DIRS MINE)"


@pytest.mark.parametrize("cmake", CMAKES)
def test_the_initial_cache_pins_plain_cmake(box, cmake):
    box.use(cmake, first=[RIVAL.parent])
    project(box, SEARCH)
    for python, headers in ((RIVAL, headers_of("3.12")), (WANTED, HEADERS)):
        script = box.samepy("pin", "--python", python).stdout.strip()
        result = box.run("cmake", "-C", script, "-S", "src", "-B", "build")
        assert shown_paths(result)["PYTHON_INCLUDE_DIRS"] == headers
    assert (box.root / ".samepy/.gitignore").read_text() == "*\n"


def test_a_preset_is_added_and_updated_and_the_rest_is_kept(box):
    source = project(box, SEARCH)
    variables = {"MINE": "inherited", "Python3_ROOT_DIR": str(RIVAL_BASE)}
    box.write(
        "src/CMakePresets.json",
        json.dumps(
            {"version": 3, "configurePresets": [{"name": "dev", "cacheVariables": variables}]}
        ),
    )
    head = '{\r\n\t"version": 3,\r\n\t"configurePresets": [\r\n\t\t{ "name":"é",  "binaryDir":"x" }'.encode()
    tail = b'\r\n\t],\r\n\t"vendor": {"z":1.0, "a":[]}\r\n}'
    file = source / "CMakeUserPresets.json"
    file.write_bytes(head + tail)

    box.samepy("pin", "--preset", "py", "--inherits", "dev", cwd=source)
    result = box.run("cmake", "--preset", "py", cwd=source)
    assert shown_paths(result)["PYTHON_INCLUDE_DIRS"] == headers_of("3.12")
    box.samepy("pin", "--preset", "py", "--python", WANTED, cwd=source)
    for result in (
        box.run("cmake", "--preset", "py", cwd=source),
        box.samepy("cmake", "--preset", "py", cwd=source),
    ):
        assert shown_paths(result)["PYTHON_INCLUDE_DIRS"] == HEADERS
        assert shown(result)["MINE"] == "inherited"
    written = file.read_bytes()
    assert written.startswith(head) and written.endswith(tail)
    assert written.count(b'"name"') == 4 and written.count(b"\n") == written.count(b"\r\n")
    box.samepy("pin", "--preset", "py", cwd=source)
    assert file.read_bytes() == written


def test_a_preset_that_cannot_be_written_changes_nothing(box):
    source = project(box, SEARCH)
    box.write("src/CMakePresets.json", '{"version": 3, "configurePresets": [{"name": "dev"}]}')
    assert "--inherits dev" in box.samepy("pin", "--preset", "dev", cwd=source, status=2).stderr
    assert (
        "no preset `gone`"
        in box.samepy("pin", "--preset", "a", "--inherits", "gone", cwd=source, status=2).stderr
    )
    box.write("src/CMakeUserPresets.json", '{"version": 2}')
    assert "needs a generator" in box.samepy("pin", "--preset", "a", cwd=source, status=2).stderr
    broken = box.write("src/CMakeUserPresets.json", '{"version": 3,\n "configurePresets": [')
    assert "line 2" in box.samepy("pin", "--preset", "a", cwd=source, status=2).stderr
    assert broken.read_text() == '{"version": 3,\n "configurePresets": ['
    assert not (source / ".samepy").exists()


@pytest.mark.posix("two of the formats are for a POSIX shell")
def test_every_format_keeps_an_awkward_path(box):
    venv = box.venv("it's $HOME é", "3.9")
    python = f"{venv}/bin/python"
    source = project(box, "find_package(Python)\nshow(Python_EXECUTABLE)")

    def printed(format_):
        return box.samepy("pin", "--python", venv, "--format", format_).stdout

    assert shown(box.run("sh", "-c", f"cmake -S src -B build {printed('args')}")) == {
        "Python_EXECUTABLE": python
    }
    assert (
        box.run("sh", "-c", printed("env") + "python -c 'import sys; print(sys.prefix)'").stdout
        == f"{venv}\n"
    )
    assert json.loads(printed("json"))["cache_variables"]["PYTHON_EXECUTABLE"] == python
    box.write(
        "m/meson.build", "project('m')\nmessage(import('python').find_installation().full_path())\n"
    )
    box.write("python.ini", printed("meson"))
    assert (
        f"Message: {python}"
        in box.run(lab.tool("meson"), "setup", "--native-file", "python.ini", "mb", "m").stdout
    )
    box.samepy("pin", "--python", venv, "--preset", "p", cwd=source)
    assert shown(box.run("cmake", "--preset", "p", cwd=source)) == {"Python_EXECUTABLE": python}


def write_presets(box, file, **presets):
    listed = [{"name": name, "cacheVariables": variables} for name, variables in presets.items()]
    return box.write(f"src/{file}", json.dumps({"version": 3, "configurePresets": listed}))


def test_a_preset_follows_its_new_parents(box):
    source = project(box, "find_package(PythonInterp REQUIRED)\nshow(hooks Python3_ROOT_DIR)")
    for name in ("a", "b", "late"):
        box.write(f"src/{name}.cmake", f"list(APPEND hooks {name})")
    early = "CMAKE_PROJECT_INCLUDE_BEFORE"
    write_presets(
        box,
        "CMakePresets.json",
        a={early: "${sourceDir}/a.cmake", "Python3_ROOT_DIR": str(RIVAL_BASE)},
        b={early: "${sourceDir}/b.cmake", "CMAKE_PROJECT_INCLUDE": "${sourceDir}/late.cmake"},
        cross={"CMAKE_SYSTEM_NAME": "Linux", "Python3_ROOT_DIR": "/sysroot"},
    )

    def configured(*arguments):
        box.samepy("pin", "--preset", "py", *arguments, cwd=source)
        values = shown(box.run("cmake", "--fresh", "--preset", "py", cwd=source))
        return values["hooks"], values["Python3_ROOT_DIR"]

    assert configured("--python", WANTED, "--inherits", "a") == ("a", "")
    written = (source / "CMakeUserPresets.json").read_text()
    assert configured() == ("a", "")
    assert (source / "CMakeUserPresets.json").read_text() == written
    assert configured("--inherits", "b") == ("b;late", "")
    assert configured("--python", WANTED, "--inherits", "cross") == ("", "/sysroot")


def test_a_presets_own_hook_outlasts_every_update(box):
    source = project(box, SEARCH)
    box.write("src/own.cmake", "set(MINE own)")
    early = "CMAKE_PROJECT_INCLUDE_BEFORE"
    write_presets(box, "CMakePresets.json", dev={early: "/the/parents.cmake"})
    file = write_presets(box, "CMakeUserPresets.json", py={early: "${sourceDir}/own.cmake"})
    for arguments in (["--python", RIVAL], ["--python", WANTED, "--inherits", "dev"], []):
        box.samepy("pin", "--preset", "py", *arguments, cwd=source)
        assert shown(box.run("cmake", "--preset", "py", cwd=source))["MINE"] == "own"
    assert "${sourceDir}/own.cmake" in file.read_text()


def test_a_preset_that_would_make_cmake_reject_the_file_is_refused(box):
    source = project(box, SEARCH)
    box.samepy("pin", "--preset", "a", cwd=source)
    box.samepy("pin", "--preset", "b", "--inherits", "a", cwd=source)
    cycle = box.samepy("pin", "--preset", "a", "--inherits", "b", cwd=source, status=2)
    assert "inherit from itself" in cycle.stderr
    box.samepy("pin", "--preset", "", cwd=source, status=2)
    box.run("cmake", "--list-presets", cwd=source)


def test_a_preset_chooses_again_after_the_project_has_moved(box):
    source = project(box, "find_package(Python)\nshow(Python_EXECUTABLE)")
    box.venv("src/.venv", "3.9")
    box.samepy("pin", "--preset", "py", cwd=source)
    moved = source.rename(box.root / "moved")
    box.samepy("pin", "--preset", "py", cwd=moved)
    result = box.run("cmake", "--preset", "py", cwd=moved)
    assert shown_paths(result) == {"Python_EXECUTABLE": python_of(moved / ".venv")}
    assert source.as_posix() not in (moved / "CMakeUserPresets.json").read_text()


def test_a_read_only_presets_file_is_left_alone(box):
    source = project(box, SEARCH)
    file = box.write("src/CMakeUserPresets.json", '{"version": 3}')
    file.chmod(0o444)
    assert "read-only" in box.samepy("pin", "--preset", "py", cwd=source, status=2).stderr
    assert file.read_text() == '{"version": 3}'


@pytest.mark.posix("owners are numbers")
def test_a_presets_file_keeps_its_owner_and_mode(box):
    source = project(box, SEARCH)
    file = box.write("src/CMakeUserPresets.json", '{"version": 3}')
    # Only root can give a file away; anyone else can give it another of their groups.
    owner = (4321, 4321) if os.geteuid() == 0 else (os.geteuid(), os.getgroups()[-1])
    os.chown(file, *owner)
    file.chmod(0o640)
    box.samepy("pin", "--preset", "py", cwd=source)
    saved = file.stat()
    assert (saved.st_uid, saved.st_gid, saved.st_mode & 0o777) == (*owner, 0o640)
    assert '"py"' in file.read_text()


def test_presets_that_are_written_at_once_are_all_there_and_build_and_test(box):
    source = project(box, "enable_testing()\nadd_test(NAME t COMMAND python3 -V)")
    names = [f"p{index}" for index in range(12)]

    def add(name):
        box.samepy("pin", "--python", WANTED, "--preset", name, cwd=source)

    with ThreadPoolExecutor(len(names)) as pool:
        list(pool.map(add, names))
    written = json.loads((source / "CMakeUserPresets.json").read_text())
    for kind in ("configurePresets", "buildPresets", "testPresets"):
        assert sorted(preset["name"] for preset in written[kind]) == sorted(names)
    box.run("cmake", "--preset", "p0", cwd=source)
    box.run("cmake", "--build", "--preset", "p0", cwd=source)
    assert "Python 3.9" in box.run("ctest", "-V", "--preset", "p0", cwd=source).stdout
