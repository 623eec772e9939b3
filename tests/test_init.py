"""`samepy init`: writing the module, and never losing an edit to it."""

import lab
import pytest


@pytest.fixture
def module(box):
    box.write("CMakeLists.txt", "cmake_minimum_required(VERSION 3.18)\nproject(demo CXX)\n")
    return box.root / "cmake/SamePython.cmake"


def test_the_printed_lines_work(box, module):
    printed = [line for line in box.samepy("init").stdout.splitlines() if line.startswith("  ")]
    with (box.root / "CMakeLists.txt").open("a") as lists:
        lists.write("\n".join(printed))
    box.write("my_module.cpp", "")
    result = box.run("cmake", "-B", "build", f"-DPYTHON_EXECUTABLE={lab.venv('3.9')}/bin/python")
    assert "my_module: version-locked" in result.stdout
    assert module.stat().st_mode == (box.root / "my_module.cpp").stat().st_mode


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
