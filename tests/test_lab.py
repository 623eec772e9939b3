"""The lab and the sandbox are what the other tests take them for, on every system."""

import shutil
from pathlib import Path

import lab
import pytest
from pinning import HEADERS, LIBRARY, PYTHON, SITE, WANTED, pin, project, shown_paths

pytestmark = pytest.mark.usefixtures("rival")


@pytest.mark.wine_quick
def test_the_helpers_name_the_files_that_samepy_finds(box):
    facts = box.json("find", WANTED)
    found = [Path(facts[name]) for name in ("executable", "include_dir", "library", "platlib")]
    assert found == [PYTHON, HEADERS, LIBRARY, SITE]


@pytest.mark.wine_quick
@pytest.mark.parametrize("cmake", ["3.18", lab.NEWEST])
def test_the_sandbox_runs_the_chosen_cmake_under_a_pin(box, cmake):
    box.use(cmake, first=[lab.python("3.12").parent])
    project(box, "find_package(Python)\nshow(Python_EXECUTABLE CMAKE_COMMAND)")
    expected = {"Python_EXECUTABLE": PYTHON, "CMAKE_COMMAND": lab.cmake(cmake)}
    assert shown_paths(pin(box)) == expected


@pytest.mark.wine_quick
def test_the_mixed_example_builds_and_imports(box):
    shutil.copytree(lab.ROOT / "examples/mixed", box.root / "src")
    pin(box)
    box.run("cmake", "--build", "build")
    code = "import mixed; print(mixed.headers, mixed.generator)"
    printed = box.run(PYTHON, "-c", code, cwd=box.root / "build").stdout
    assert [version[:4] for version in printed.split()] == ["3.9.", "3.9."]


@pytest.mark.linux("qemu-user runs Linux's programs")
@pytest.mark.parametrize("target", ["conda-aarch64", "debian-aarch64"])
def test_a_cross_target_runs_under_its_emulator(box, target):
    code = "import importlib.util as u, os; print(os.uname().machine, bool(u.find_spec('numpy')))"
    assert box.run(*lab.emulated_python(target), "-Bc", code).stdout == "aarch64 True\n"
