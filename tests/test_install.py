"""The ways to install samepy. Each compiles it again, or needs the registries, so they run on demand."""

import os
import shutil
import subprocess
import sys
import tarfile

import lab
import pytest
from pinning import PYTHON

pytestmark = [
    pytest.mark.exhaustive,
    pytest.mark.linux("builds a wheel for Linux; the release workflow tries the others"),
    pytest.mark.usefixtures("rival"),
]


def outside(*command, cwd=None):
    """Runs in the developer's own environment, which has Rust and reaches the registries."""
    env = {**os.environ, "CARGO_TARGET_DIR": str(lab.ROOT / "target/install")}
    return subprocess.run(
        [str(part) for part in command], cwd=cwd, env=env, capture_output=True, text=True
    )


def main_job(box, *samepy):
    shutil.copytree(lab.ROOT / "examples/mixed", box.root / "src")
    box.run(*samepy, "shim", "shim")
    box.put_first(box.root / "shim")
    box.run("cmake", "-S", "src", "-B", "build", f"-DPython3_EXECUTABLE={PYTHON}")
    box.run("cmake", "--build", "build")
    printed = box.run(
        PYTHON, "-c", "import mixed; print(mixed.headers)", cwd=box.root / "build"
    ).stdout
    assert printed.startswith("3.9.")


def test_the_wheel_with_its_own_cmake(box):
    outside(sys.executable, "-m", "venv", box.root / "tool").check_returncode()
    installed = outside(box.root / "tool/bin/pip", "install", f"{lab.ROOT}[cmake]")
    assert installed.returncode == 0, installed.stderr
    box.env["PATH"] = f"{lab.python('3.12').parent}:/usr/bin:/bin"
    main_job(box, box.root / "tool/bin/python", "-m", "samepy")


def test_the_manylinux_wheel_and_its_hook_need_no_rust(box):
    built = outside(sys.executable, lab.ROOT / "scripts/dist.py", box.root / "dist")
    assert built.returncode == 0, built.stderr
    (wheel,) = box.root.glob("dist/samepy-*manylinux2014_*.whl")
    tool = box.venv("tool")
    box.run(lab.tool("uv"), "pip", "install", "--offline", "--python", tool, wheel)
    box.use(first=[lab.python("3.12").parent, tool / "bin"])
    main_job(box, "samepy")

    source = box.case("faulty/leftover-legacy-variable", "faulty")
    box.run("git", "init", cwd=source)
    box.run("git", "add", ".", cwd=source)
    hook = [lab.tool("pre-commit"), "try-repo", lab.ROOT, "samepy-check-installed"]
    assert "cmake/Probe.cmake:2" in box.run(*hook, cwd=source, status=1).stdout

    (sdist,) = box.root.glob("dist/samepy-*.tar.gz")
    with tarfile.open(sdist) as archive:
        packed = {name.partition("/")[2] for name in archive.getnames()}
    assert packed >= set(
        box.run("git", "ls-files", "crates", "python", cwd=lab.ROOT).stdout.split()
    )


def test_cargo_install_from_git(box):
    # cargo would take what an earlier commit has left in a shared folder for up to date.
    folders = ["--root", box.root / "cargo", "--target-dir", box.root / "target"]
    installed = outside("cargo", "install", "--locked", "--git", lab.ROOT.as_uri(), *folders)
    assert installed.returncode == 0, installed.stderr
    main_job(box, box.root / "cargo/bin/samepy")


def test_the_pre_commit_hook(box):
    source = box.case("faulty/leftover-legacy-variable")
    box.run("git", "init", cwd=source)
    box.run("git", "add", ".", cwd=source)
    result = outside(lab.tool("pre-commit"), "try-repo", lab.ROOT, "samepy-check", cwd=source)
    assert result.returncode == 1
    assert "cmake/Probe.cmake:2" in result.stdout
