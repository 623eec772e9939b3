"""samepy as `cmake`, in front of every project on the machine."""

import json
import shutil

import lab
import pytest
from pinning import PYTHON, RIVAL, WANTED, project, python_of, shown
from support import SAMEPY, link_program
from systems import HERE

pytestmark = pytest.mark.usefixtures("rival")

CONFIGURE = ["cmake", "-S", "src", "-B", "build"]
SEARCH = "find_package(Python3 REQUIRED)\nshow(Python3_EXECUTABLE)"


@pytest.fixture
def shim(box, rival):
    box.samepy("shim", "shim")
    box.put_first(box.root / "shim")
    return box.root / f"shim/cmake{HERE.exe}"


@pytest.mark.wine_quick
def test_plain_commands_are_pinned_and_ctest_and_cpack_work(box, shim):
    project(box, SEARCH + "\nenable_testing()\nadd_test(NAME t COMMAND python3 -V)")
    venv = box.venv("src/.venv", "3.9")
    for extra in ([], ["--fresh"]):
        result = box.run(*CONFIGURE, *extra)
        assert shown(result) == {"Python3_EXECUTABLE": str(python_of(venv))}
        assert result.stderr.count("samepy: using") == 1
    box.run("cmake", "--build", "build")
    assert "Python 3.9" in box.run(shim.with_stem("ctest"), "-V", "--test-dir", "build").stdout
    assert box.run("cpack", "--version").stdout.startswith("cpack version")
    assert box.run("cmake", "-E", "echo", "--python").output == "--python\n"


@pytest.mark.posix("its profile line is for sh")
def test_the_default_folder_the_printed_line_and_removal(box):
    said = box.samepy("shim").stdout
    line = next(line for line in said.splitlines() if "export PATH" in line)
    found = box.run("sh", "-c", f"{line} && command -v cmake").stdout.strip()
    assert found == f"{box.home}/.local/share/samepy/shim/cmake"
    assert f'"cmake.cmakePath": "{found}"' in said and str(lab.cmake(lab.NEWEST)) in said
    assert [it.name for it in box.home.iterdir()] == [".local"]
    box.samepy("shim", "--remove")
    assert not list(box.home.glob(".local/share/samepy/shim/*"))


def test_real_programs_are_never_replaced_or_removed(box):
    (box.root / "bin").mkdir()
    link_program(lab.cmake(lab.NEWEST), box.root / "bin/ctest")
    box.samepy("shim", "bin")
    box.samepy("shim", "bin", "--remove")
    assert [it.stem for it in (box.root / "bin").iterdir()] == ["ctest"]
    link_program(lab.cmake(lab.NEWEST), box.root / "bin/cmake")
    assert "left alone" in box.samepy("shim", "bin", status=2).stderr


def test_it_survives_an_upgrade(box):
    def install(version):
        (box.root / version).mkdir()
        copy = box.root / version / SAMEPY.name
        copy.write_bytes(SAMEPY.read_bytes() + version.encode())
        copy.chmod(0o755)
        (box.tools / SAMEPY.name).unlink(missing_ok=True)
        link_program(copy, box.tools / "samepy")

    install("one")
    box.run("samepy", "shim", "shim")
    install("three")
    shutil.rmtree(box.root / "one")
    box.put_first(box.root / "shim")
    project(box, SEARCH)
    for result in (box.run(*CONFIGURE), box.samepy(*CONFIGURE)):
        assert result.stderr.count("samepy: using") == 1


@pytest.mark.parametrize("body", ["", "if(OFF)\nfind_package(Python3)\nendif()"])
@pytest.mark.parametrize("trouble", ["none", "stale", "no Python", "deleted later"])
def test_a_project_that_does_not_ask_gets_no_line_and_no_failure(box, shim, body, trouble):
    project(box, body + "\nadd_custom_target(t ALL COMMAND ${CMAKE_COMMAND} -E true)")
    env = {"VIRTUAL_ENV": box.root / "gone" if trouble == "stale" else box.venv(python="3.9")}
    if trouble == "no Python":
        box.env["PATH"] = str(shim.parent)
        for folder in (box.tools, lab.cmake(lab.NEWEST).parent, shim.parent):
            box.put_first(folder)
        env = {}
    assert box.run(*CONFIGURE, env=env).stderr == ""
    if trouble == "deleted later":
        shutil.rmtree(box.root / "venv")
    assert box.run("cmake", "--build", "build", env=env).stderr == ""
    assert box.run("cmake", "build", env=env).stderr == ""


def test_the_error_comes_when_a_project_asks_and_until_it_is_mended(box, shim):
    project(box, SEARCH)
    for _ in range(2):
        assert (
            "gone" in box.run(*CONFIGURE, env={"VIRTUAL_ENV": box.root / "gone"}, status=2).stderr
        )
    result = box.run(*CONFIGURE, env={"VIRTUAL_ENV": WANTED})
    assert shown(result) == {"Python3_EXECUTABLE": str(PYTHON)}


def test_a_dependency_that_asks_is_pinned(box, shim):
    box.env["DEPENDENCY"] = box.write("dep/DepConfig.cmake", SEARCH).parent.as_posix()
    project(box, "find_package(Dep REQUIRED PATHS $ENV{DEPENDENCY})")
    venv = box.venv("src/.venv", "3.9")
    assert shown(box.run(*CONFIGURE)) == {"Python3_EXECUTABLE": str(python_of(venv))}


def test_cmake_has_its_own_word_for_a_wrong_line(box, shim):
    for line in (["-S", "nowhere", "-B", "b"], ["--preset", "none"], ["--build", "none"]):
        plain = box.run(lab.cmake(lab.NEWEST), *line, status=1)
        assert box.run("cmake", *line, status=1).output == plain.output


def test_the_pin_returns_after_a_plain_fresh(box):
    project(box, SEARCH)
    box.samepy(*CONFIGURE, "--python", WANTED)
    assert str(RIVAL.parent) in shown(box.run(*CONFIGURE, "--fresh"))["Python3_EXECUTABLE"]
    assert shown(box.samepy(*CONFIGURE)) == {"Python3_EXECUTABLE": str(PYTHON)}
    box.run(*CONFIGURE, "--fresh", f"-DPython3_EXECUTABLE={RIVAL}")
    assert shown(box.samepy(*CONFIGURE)) == {"Python3_EXECUTABLE": str(RIVAL)}


def test_taking_over_a_directory_that_disagrees_with_the_project(box):
    project(box, SEARCH)
    venv = box.venv("src/.venv", "3.9")
    box.run(*CONFIGURE)
    assert f"--python {python_of(venv)}" in box.samepy(*CONFIGURE).stderr


def test_a_workflow_and_a_build_preset_have_the_environment(box, shim):
    script = box.write("who.py", "import sys; print('-- prefix=<%s>' % sys.prefix)")
    source = project(box, f"add_custom_target(t ALL COMMAND python3 {script})")
    steps = [{"type": "configure", "name": "c"}, {"type": "build", "name": "b"}]
    presets = {
        "version": 6,
        "configurePresets": [{"name": "c", "binaryDir": "out"}],
        "buildPresets": [{"name": "a", "configurePreset": "c"}, {"name": "b", "inherits": "a"}],
        "workflowPresets": [{"name": "w", "steps": steps}],
    }
    box.write("src/CMakePresets.json", json.dumps(presets))
    ran = box.run("cmake", "--workflow", "--preset", "w", cwd=source, env={"VIRTUAL_ENV": WANTED})
    for result in (ran, box.run("cmake", "--build", "--preset", "b", cwd=source)):
        assert shown(result) == {"prefix": str(WANTED)}
