"""`samepy init`: writing the module, and never losing an edit to it."""

import re
import shutil
import zlib

import lab
import pytest
from pinning import HEADERS, PYTHON, project, shown_paths

PATH = "cmake/SamePython.cmake"


@pytest.fixture
def module(box):
    box.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.18)\nproject(demo CXX)\n")
    return box.root / PATH


@pytest.mark.linux("modules are not locked by default on macOS")
def test_the_printed_lines_work(box, module):
    printed = [line for line in box.samepy("init").stdout.splitlines() if line.startswith("  ")]
    with (box.root / "CMakeLists.txt").open("a") as lists:
        lists.write("\n".join(printed))
    box.write("my_module.cpp", "")
    result = box.run("cmake", "-B", "build", f"-DPYTHON_EXECUTABLE={PYTHON}")
    assert "my_module: version-locked" in result.stdout
    assert module.stat().st_mode == (box.root / "my_module.cpp").stat().st_mode


@pytest.mark.parametrize(
    "searches, advice",
    [
        ("find_package(Python 3.10 COMPONENTS Interpreter)", "3.10 COMPONENTS Interpreter"),
        (
            "find_package(PythonInterp 3.6 REQUIRED)\nfind_package(PythonLibs 3.10 REQUIRED)",
            "3.10 REQUIRED COMPONENTS Interpreter Development",
        ),
        (
            "find_package(Python3 REQUIRED)\nfind_package(Python3 COMPONENTS NumPy)",
            "REQUIRED COMPONENTS Interpreter OPTIONAL_COMPONENTS NumPy",
        ),
    ],
)
def test_the_advice_repeats_the_projects_own_search(box, searches, advice):
    box.write("CMakeLists.txt", f"cmake_minimum_required(VERSION 3.18)\nproject(demo)\n{searches}")
    output = box.samepy("init").stdout
    assert f"samepy_find_python({advice})" in output and "raises" not in output


@pytest.mark.posix("git is not in the lab for Windows")
def test_a_higher_minimum_and_an_ignored_file_are_pointed_out(box):
    box.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.10)\nproject(demo)\n")
    box.write(".gitignore", "*.cmake\n")
    box.run("git", "init")
    output = box.samepy("init").stdout
    assert "CMake 3.10. Including the module raises that to 3.18" in output
    assert "git add -f" in output
    box.run("git", "add", "-f", PATH)
    assert "git" not in box.samepy("init").stdout


def test_a_windows_checkout_is_up_to_date(box, module):
    box.samepy("init")
    saved = b"\xef\xbb\xbf" + module.read_bytes().replace(b"\n", b"\r\n")
    module.write_bytes(saved)
    assert "up to date" in box.samepy("init").stdout
    assert module.read_bytes() == saved


def test_edits_survive_unless_forced(box, module):
    box.samepy("init")
    original = module.read_text()
    module.write_text(original + "# mine\n")
    assert "--force" in box.samepy("init", status=2).stderr
    assert module.read_text().endswith("# mine\n")
    box.samepy("init", "--force")
    assert module.read_text() == original


def test_a_folder_that_is_no_project_is_refused(box):
    assert "no CMakeLists.txt" in box.samepy("init", "home", status=2).stderr
    assert not (box.home / "cmake").exists()


def commands(module):
    return set(re.findall(r"^(?:function|macro)\((samepy_\w+)", module.read_text(), re.MULTILINE))


def test_a_later_init_keeps_the_kind(box, module):
    minimal = {"samepy_find_python", "samepy_forward_args", "samepy_verify"}
    assert "samepy_add_extension" not in box.samepy("init", "--minimal").stdout
    assert commands(module) == minimal
    assert "up to date" in box.samepy("init").stdout
    module.write_text(module.read_text() + "# mine\n")
    box.samepy("init", "--full", status=2)
    box.samepy("init", "--force")
    assert commands(module) == minimal
    box.samepy("init", "--full")
    assert commands(module) > minimal
    box.samepy("init", "--minimal")
    assert commands(module) == minimal


@pytest.mark.parametrize("cmake", ["3.18", lab.NEWEST])
def test_the_minimal_module_stands_alone(box, cmake):
    box.use(cmake, first=[lab.python("3.12").parent])
    body = """
        include(cmake/SamePython.cmake)
        samepy_find_python(3.8 REQUIRED)
        find_package(Python REQUIRED COMPONENTS Development.Module)
        find_package(PythonLibs REQUIRED)
        samepy_forward_args(arguments)
        list(FILTER arguments INCLUDE REGEX "^-DPython_EXECUTABLE")
        string(REGEX REPLACE "^[^=]*=" "" forwarded "${arguments}")
        samepy_verify()
        show(Python_INCLUDE_DIRS PYTHON_INCLUDE_DIRS forwarded)
    """
    source = project(box, body, languages="C")
    box.samepy("init", "--minimal", source)
    result = box.run("cmake", "-S", source, "-B", "build", f"-DPYTHON_EXECUTABLE={PYTHON}")
    assert list(shown_paths(result).values()) == [HEADERS, HEADERS, PYTHON]
    private = set(re.findall(r"^ *(_samepython_\w+)\(", (source / PATH).read_text(), re.MULTILINE))
    defined = set(re.findall(r"(?:function|macro)\((\w+)", (source / PATH).read_text()))
    assert private - defined == {"_samepython_add_components"}


@pytest.mark.linux("the older versions were not run elsewhere")
@pytest.mark.parametrize("version, stamped", [(1, True), (1, False), (2, False)])
def test_a_project_with_an_older_module_configures_and_is_upgraded(box, rival, version, stamped):
    source = shutil.copytree(lab.ROOT / "examples/c", box.root / "src")
    released = (lab.ROOT / f"tests/stored/module-{version}/SamePython.cmake").read_bytes()
    stamp = f"# Written by `samepy init`. Checksum: {zlib.crc32(released):08x}\n"
    (source / PATH).write_bytes(stamp.encode() * stamped + released)
    box.run("cmake", "-S", source, "-B", "build", f"-DPYTHON_EXECUTABLE={PYTHON}")
    box.run("cmake", "--build", "build")
    offered = commands(source / PATH)

    assert "Upgraded" in box.samepy("init", source).stdout
    assert commands(source / PATH) >= offered
    assert (source / PATH).read_text() == (lab.ROOT / "examples/c" / PATH).read_text()
    # The build directory keeps its Python, and nothing is compiled again.
    assert "no work to do" in box.run("cmake", "--build", "build").stdout
    box.run(PYTHON, "-c", "import hello", cwd=box.root / "build")


@pytest.mark.parametrize(
    "copy", sorted(lab.ROOT.glob(f"examples/*/{PATH}")), ids=lambda copy: copy.parents[1].name
)
def test_each_example_holds_the_current_module_as_a_plain_file(box, module, copy):
    box.samepy("init")
    assert not copy.is_symlink()
    assert copy.read_text() == module.read_text(), f"run: samepy init {copy.parents[1]}"
