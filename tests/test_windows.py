"""What only Windows has: `.exe` names, batch files, import libraries and drive letters."""

import json
import shutil
from pathlib import Path

import extensions
import lab
import pytest
from pinning import BASE, PYTHON, RIVAL, RIVAL_BASE, WANTED, pin, project, shown, shown_paths
from systems import HERE

pytestmark = [pytest.mark.windows("of its names and its shell"), pytest.mark.usefixtures("rival")]

GENERATORS = ["Ninja", "MinGW Makefiles"]


def ran(result):
    return [Path(line.split("RAN ")[1]) for line in result.output.splitlines() if "RAN " in line]


@pytest.mark.parametrize(
    ("generator", "cmake", "arguments"),
    [
        pytest.param("Ninja", lab.NEWEST, [], marks=pytest.mark.wine_quick),
        ("MinGW Makefiles", "3.18", []),
        ("Ninja", "3.18", [f"-DCMAKE_PREFIX_PATH={RIVAL_BASE.as_posix()}"]),
    ],
)
def test_bare_commands_mean_the_pinned_python(box, generator, cmake, arguments):
    box.use(cmake, first=[RIVAL.parent])
    box.case("windows/bare-commands")
    configured = pin(box, "-G", generator, *arguments)
    assert f"P={PYTHON.as_posix()} P3={box.root.as_posix()}/build/.samepy/bin/" in configured.stdout
    built = box.run("cmake", "--build", "build")
    tested = box.run("ctest", "-V", cwd=box.root / "build")
    # A Python in a prefix is put right by a second configure.
    assert ran(configured) == [PYTHON] * (4 if arguments else 2)
    assert ran(built) + ran(tested) == [PYTHON] * 2


@pytest.mark.parametrize("generator", GENERATORS)
def test_python3_and_scripts_work_in_a_sub_build_and_at_install(box, generator):
    script = box.write("ran.py", "import sys; print('RAN', sys.executable)").as_posix()
    body = f"""
        add_custom_target(gen ALL COMMAND python3 {script} COMMAND pybind11-config --version)
        install(CODE "execute_process(COMMAND python3 {script})")
    """
    inner = project(box, body, name="inner").as_posix()
    project(box, f"include(ExternalProject)\nExternalProject_Add(inner SOURCE_DIR {inner})")
    pin(box, "-G", generator)
    built = box.run("cmake", "--build", "build")
    assert set(ran(built)) == {PYTHON}
    assert "2.13.6" in built.stdout


@pytest.mark.wine_quick
def test_a_switch_resets_every_entry_of_the_old_python(box):
    box.case("windows/switch-keeps-old-entries")
    pin(box)
    pin(box, python=lab.venv("3.12"))
    cache = (box.root / "build/CMakeCache.txt").read_text().lower().replace("\\", "/")
    for old in (WANTED.as_posix().lower(), BASE.as_posix().lower(), "cp39"):
        assert [line for line in cache.splitlines() if old in line] == []


@pytest.mark.parametrize("preset", ["up", "mixed"])
def test_a_preset_sets_path_in_any_case(box, preset):
    source = box.case("windows/preset-sets-path")
    file = source / "CMakePresets.json"
    file.write_text(file.read_text().replace(r"C:\\py\\3.9", json.dumps(str(BASE))[1:-1]))
    assert "CPython 3.9" in box.samepy("cmake", "--preset", preset, cwd=source).stderr


@pytest.mark.parametrize("command", ["build.bat", "tool"])
def test_run_starts_batch_files(box, command):
    project(box, "find_package(Python3)\nshow(Python3_EXECUTABLE)")
    for name in ("build.bat", "tools/tool.cmd"):
        box.write(name, "@CMake -S src -B build\r\n")
    result = box.samepy("run", "--python", WANTED, "--", command)
    assert shown_paths(result) == {"Python3_EXECUTABLE": PYTHON}


def test_inputs_are_taken_as_cmake_takes_them(box):
    body = "find_package(PythonLibs REQUIRED)\nfind_package(Python3)\nshow(Python3_VERSION_MINOR)"
    project(box, body, languages="C")
    inputs = [
        f"-DPython3_EXECUTABLE={PYTHON.with_suffix('')}",
        f"-DPYTHON_LIBRARY={BASE}/python39.dll",
    ]
    result = box.samepy("cmake", "-S", "src", "-B", "build", *inputs)
    assert shown(result) == {"Python3_VERSION_MINOR": "9"}


@pytest.mark.parametrize("generator", GENERATORS)
def test_another_pythons_headers_stop_the_configure(box, generator):
    shutil.copy(lab.ROOT / "examples/c/hello.c", project(box, "", languages="C"))
    body = f"""
        find_package(Python3 REQUIRED COMPONENTS Interpreter Development.Module)
        Python3_add_library(hello MODULE hello.c)
        target_include_directories(hello BEFORE PRIVATE {HERE.headers(RIVAL_BASE, "3.12").as_posix()})
    """
    project(box, body, languages="C")
    said = pin(box, "-G", generator, status=1).stderr
    assert "hello" in said
    assert "3.12" in said


def test_a_folder_with_blanks_and_accents_builds(box):
    source = box.case("windows/bare-commands", to="é s")
    box.samepy("cmake", "--python", WANTED, "-S", source, "-B", "b ü")
    assert ran(box.run("cmake", "--build", "b ü")) == [PYTHON]


@pytest.mark.parametrize("cmake", ["3.18", lab.NEWEST])
@pytest.mark.parametrize("example", ["c", "pybind11"])
def test_an_example_imports(box, example, cmake):
    box.use(cmake, first=[RIVAL.parent])
    shutil.copytree(lab.ROOT / "examples" / example, box.root / "src")
    # Python does not look on PATH for the compiler's own libraries.
    # And the lab's old linker misreads the data symbols of an import library from MSVC.
    pin(box, f"-DCMAKE_CXX_STANDARD_LIBRARIES=-static {BASE.as_posix()}/python39.dll")
    box.run("cmake", "--build", "build")
    assert box.run(PYTHON, "-c", extensions.CALL, cwd=box.root / "build").stdout == "5\n"
