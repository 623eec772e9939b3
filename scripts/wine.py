"""Run a Windows program in the lab's Wine: `wine.py PROGRAM ARGS...`. Alone, install that lab.

`C:\\lab` has the same shape as the lab of a real Windows machine, so the tests can't tell them
apart. It is filled from Linux, and nothing under Wine uses the network.
"""

from __future__ import annotations

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

import lab
import windows_build
from systems import WINDOWS

PREFIX = lab.LAB / "wine/prefix"
DRIVE = PREFIX / "drive_c"
INNER = DRIVE / "lab"

DEBIAN = ["gcc-mingw-w64-x86-64-win32", "wine", "wine64"]
CMAKES = [next(iter(lab.CMAKES)), lab.NEWEST_KNOWN]
TOOLS = [tool for tool in lab.TOOLS if tool.startswith(("jsonschema", "meson", "ninja", "pytest"))]

# `shutil` calls CopyFile2 if Python has it, and Wine 8.0 aborts there.
START_UP = "import _winapi; vars(_winapi).pop('CopyFile2', None)\n"


def windows_path(path: Path) -> str:
    path = path.resolve()
    text = f"C:/{path.relative_to(DRIVE)}" if path.is_relative_to(DRIVE) else f"Z:{path}"
    return text.replace("/", "\\")


def environment() -> dict[str, str]:
    """Nothing is inherited: PYENV_ROOT and its like would lead to Linux's Pythons."""
    return {
        "PATH": "/usr/bin:/bin",
        "HOME": str(PREFIX),
        "LC_ALL": "C.UTF-8",
        "PYTHONUTF8": "1",
        "WINEDEBUG": "-all",
        # Wine 8.0's WMI, `wbemprox`, crashes the `platform` module of Python 3.12.
        # Asking WMI also starts `explorer`, which keeps the pipes of the asking program open.
        # After a crash, `winedbg` would wait for ever.
        "WINEDLLOVERRIDES": "winemenubuilder.exe,mscoree,mshtml,wbemprox,explorer.exe,winedbg.exe=",
        "WINEPREFIX": str(PREFIX),
    }


def call(*command: str | Path, env: dict[str, str] | None = None, cwd: Path | None = None) -> int:
    """Runs a program under Wine and returns its exit status. A `Path` is translated."""
    # Wine's services would inherit the pipe below and hold it open, so they start first. They stop
    # after two idle minutes.
    silent = subprocess.DEVNULL
    start = partial(subprocess.call, env=environment(), stdin=silent, stdout=silent, stderr=silent)
    if start(["wineserver", "-p120"]) == 0:
        start(["wine", "wineboot"])
    words = [windows_path(word) if isinstance(word, Path) else word for word in command]
    # Python does not start with some kinds of standard stream, and always does with pipes.
    with subprocess.Popen(
        ["wine", *words],
        env=environment() | (env or {}),
        cwd=cwd,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    ) as child:
        assert child.stdin and child.stdout
        child.stdin.close()
        while chunk := os.read(child.stdout.fileno(), 65536):
            sys.stdout.buffer.write(chunk.replace(b"\r\n", b"\n"))
            sys.stdout.buffer.flush()
    return child.returncode


def run(*command: str | Path, env: dict[str, str] | None = None) -> None:
    if status := call(*command, env=env):
        sys.exit(f"wine: {command[0]} failed with status {status}")


def boot() -> None:
    lab.debian_packages(DEBIAN)
    source = windows_build.SOURCES / "bcryptprimitives.c"

    def make() -> None:
        PREFIX.mkdir()
        run("winecfg", "-v", "win10")
        library = DRIVE / "windows/system32/bcryptprimitives.dll"
        lab.run(f"{windows_build.MINGW}-gcc", "-shared", "-s", source, "-o", library, "-ladvapi32")

    lab.install(PREFIX, source.read_text(), make)


def conda(name: str, specs: list[str]) -> Path:
    return lab.conda_at(INNER / "conda" / name, ["--platform=win-64", *specs])


def download(folder: Path, version: str, packages: list[str]) -> None:
    """uv resolves, because pip would judge markers by the Python that it runs on."""
    resolve = [str(lab.tool("uv")), "pip", "compile", "-q", "--no-header", "--no-annotate", "-"]
    resolve += ["--python-platform=windows", f"--python-version={version}", "--only-binary=:all:"]
    resolve += ["--python", str(lab.tool("python"))]
    pinned = subprocess.check_output(resolve, input="\n".join(packages), text=True).split()
    options = ["--no-deps", "--platform=win_amd64", f"--python-version={version}"]
    lab.run(lab.tool("python"), "-m", "pip", "download", "-qd", folder, *options, *pinned)


def venv(folder: Path, version: str, packages: list[str]) -> None:
    def make() -> None:
        base = INNER / "conda" / version
        run(base / WINDOWS.base_python, "-m", "venv", "--without-pip", folder)
        # Only a pip that runs on Windows makes the `.exe` launchers of scripts.
        (pip,) = base.glob("Lib/ensurepip/_bundled/pip-*.whl")
        options = ["-q", "--no-compile", "--no-index", "--no-deps", "--ignore-installed"]
        with tempfile.TemporaryDirectory() as wheels:
            download(Path(wheels), version, packages)
            command = ["-m", "pip", "install", "--no-warn-script-location", *options]
            python, env = WINDOWS.program(folder, "python"), {"PYTHONPATH": windows_path(pip)}
            run(python, *command, *Path(wheels).glob("*.whl"), env=env)
        (WINDOWS.site_packages(folder, version) / "wine.pth").write_text(START_UP)

    lab.install(folder, (lab.PYTHONS[version], packages, START_UP), make)


def everything() -> None:
    boot()
    for version in CMAKES:
        folder, wheel = INNER / "cmake" / version, f"cmake=={lab.CMAKES[version]}"
        options = ["--python-platform=windows", "--no-deps", "--target", str(folder), wheel]
        lab.install(folder, wheel, partial(lab.pip_install, *options))
    conda("mingw", lab.MINGW)
    for name in lab.PORTABLE_PYTHONS:
        start_up = WINDOWS.site_packages(conda(name, lab.PYTHONS[name]), name) / "wine.pth"
        if not start_up.exists():
            start_up.write_text(START_UP)
    for name, packages in lab.VENVS.items():
        venv(INNER / "venv" / name, name, packages)
    venv(INNER / "tools", "3.12", TOOLS)
    wheels = INNER / "wheels"
    lab.install(wheels, lab.WHEELS, lambda: download(wheels, "3.12", lab.WHEELS))


def pytest(arguments: list[str]) -> int:
    """Builds samepy.exe, and runs the tests against it with the pytest of Wine's lab."""
    everything()
    env = {"SAMEPY_LAB": windows_path(INNER), "SAMEPY_BINARY": windows_path(windows_build.build())}
    # Linux's pytest would find bytecode and failures that name `Z:` paths.
    env["PYTHONPYCACHEPREFIX"] = windows_path(DRIVE / "bytecode")
    options = ["-q", "-o", f"cache_dir={windows_path(DRIVE / 'pytest-cache')}"]
    python = WINDOWS.program(INNER / "tools", "python")
    return call(python, "-m", "pytest", *options, *arguments, env=env, cwd=lab.ROOT)


if __name__ == "__main__":
    everything()
    if sys.argv[1:]:
        sys.exit(call(*sys.argv[1:]))
