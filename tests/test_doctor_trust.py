"""doctor starts only what this user has chosen or configured."""

import os
import re
import shutil
import subprocess

import pytest
from doctoring import A, configure, faults, project
from pinning import python_of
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


def test_only_a_directory_that_was_configured_in_place_is_started(box, download):
    assert starts(box, "build")
    text = (download / "CMakeCache.txt").read_text()
    assert not starts(box, box.write("sent.log", text))
    assert not starts(box, "-", input=text)
    assert not starts(box, shutil.copytree(download, box.root / "copy"))
    assert "none is started" in box.samepy("doctor", "copy").stdout
    assert "you configured at this path" in box.samepy("doctor", "copy", "--trace", status=2).stderr


@pytest.mark.parametrize("claimed", [".", "/proc/self/cwd", "/tmp/../proc/self/cwd"])
def test_a_cache_cannot_claim_to_be_wherever_it_is(box, download, claimed):
    cache = download / "CMakeCache.txt"
    entry = "CMAKE_CACHEFILE_DIR:INTERNAL="
    cache.write_text(re.sub(f"{entry}.*", entry + claimed, cache.read_text()))
    assert not starts(box, ".", cwd=download)
    assert not starts(box, "-", cwd=download, input=cache.read_text())


@pytest.mark.posix("git is not in the lab for Windows")
def test_a_directory_that_is_checked_out_at_its_own_path(box, download):
    box.run("git", "init", "-q", ".")
    box.run("git", "add", "build/CMakeCache.txt")
    assert not starts(box, "build")
    shutil.rmtree(box.root / ".git")
    assert starts(box, "build")


@pytest.mark.posix("Wine gives the time of the last write as that of creation")
def test_a_directory_that_is_unpacked_at_its_own_path(box, download):
    assert starts(box, "build")
    os.utime(download / "CMakeCache.txt", (1e9, 1e9))
    assert not starts(box, "build")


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
