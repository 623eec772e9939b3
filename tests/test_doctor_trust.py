"""doctor starts only what this user has installed or named."""

import os
import shutil
import subprocess

import pytest
from doctoring import A, configure, faults, project
from pinning import python_of, site_of
from support import SAMEPY
from systems import HERE


@pytest.fixture
def download(box):
    """A build directory whose interpreter and CMake leave a mark when they are started."""
    mark = f"open({str(box.root / 'ran')!r}, 'w')"
    python = box.wrapper(f"src/.venv/{HERE.scripts}/python", A, first=mark)
    project(box, "find_package(Python3 REQUIRED)")
    configure(box, f"-DPython3_EXECUTABLE={python}")
    (box.root / "ran").unlink()
    return box.root / "build"


def starts(box, *arguments, **options):
    (box.root / "ran").unlink(missing_ok=True)
    box.samepy("doctor", *arguments, status=None, **options)
    return (box.root / "ran").exists()


def test_a_path_that_a_build_names_is_not_started(box, download):
    text = (download / "CMakeCache.txt").read_text()
    copy = shutil.copytree(download, box.root / "copy")
    for subject in ("build", "build/CMakeCache.txt", box.write("sent.log", text), copy, "."):
        assert not starts(box, subject)
    assert not starts(box, "-", input=text)
    assert not starts(box, "../build", "--python", "3.9", cwd=box.root / "src")
    assert "you configured at this path" in box.samepy("doctor", "copy", "--trace", status=2).stderr


def test_a_python_that_the_user_has_installed_or_named_is_started(box, download):
    venv = box.root / "src/.venv"
    assert starts(box, "build", "--python", python_of(venv))
    assert starts(box, "build", env={"VIRTUAL_ENV": venv})
    box.put_first(venv / HERE.scripts)
    assert starts(box, "build")
    assert not starts(box, "build", "--no-run")


def test_a_venv_is_read_from_its_files(box):
    venv = box.venv(python="3.9")
    project(box, "find_package(Python3 REQUIRED)")
    configure(box, f"-DPython3_EXECUTABLE={python_of(venv)}")
    mark = f"import os; open({str(box.root / 'ran')!r}, 'w')\n"
    (site_of(venv, "3.9") / "mark.pth").write_text(mark)
    assert not starts(box, "build")
    read = box.json("doctor", "build")["inputs"][0]["pythons"]
    assert starts(box, "build", "--python", venv)
    assert box.json("doctor", "build", "--python", venv)["inputs"][0]["pythons"] == read


def test_a_cache_that_was_downloaded_into_the_build_is_no_sub_build(box, download):
    box.run("cmake", "-S", "src", "-B", "own", f"-DPython3_EXECUTABLE={A}")
    shutil.copytree(download, box.root / "own/_deps/thing-src/build")
    cache = box.root / "own/_deps/thing-src/build/CMakeCache.txt"
    cache.write_text(cache.read_text().replace(f"={box.root.as_posix()}/src\n", "=/elsewhere\n"))
    assert not starts(box, "own")


def test_the_working_directory_has_no_say(box, download):
    source = box.root / "src"
    box.run("cmake", "-S", "src", "-B", "own", f"-DPython3_EXECUTABLE={A}")
    shutil.copy(python_of(source / ".venv"), source / f"python3{HERE.exe}")
    box.write("src/.python-version", "./python3\n")
    box.write("src/sitecustomize.py", f"open({str(box.root / 'ran')!r}, 'w')")
    env = {"PATH": f".{os.pathsep}{box.env['PATH']}", "PYTHONPATH": os.pathsep}
    assert not starts(box, "../own", "--python", "3.12", cwd=source, env=env)
    assert starts(box, "../own", "--python", "./.venv", cwd=source)


def test_a_reader_that_leaves_early_does_not_change_the_status(box):
    log = "".join(
        f'-- Found Python3: /a/{n}/bin/python (found version "3.9.1")\n'
        f'-- Found Python: /b/bin/python (found version "3.12.1")\n-- Configuring done\n'
        for n in range(600)
    )
    assert list(faults(box, box.write("long.log", log))) == ["mixed-pythons"]
    command = [SAMEPY, "doctor", box.root / "long.log"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, env=box.env) as doctor:
        doctor.stdout.readline()
        doctor.stdout.close()
    assert doctor.returncode == 1
