"""Install the test lab: several CMakes, ninja, several Pythons and the linters.

Debian's packages are installed with apt, and the rest lands in the ignored `.lab` folder. Each part
is installed on first use and again when its recipe changes, so running this twice costs nothing.
"""

from __future__ import annotations

import datetime
import os
import shutil
import subprocess
import sys
from pathlib import Path

import sysroot
from parts import LAB, ROOT, install, run
from systems import HERE, LINUX, WINDOWS

__all__ = ["LAB", "ROOT", "install", "run"]

# What it takes to build samepy and an example, and what the tests need besides.
DEBIAN_BASICS = ["ca-certificates", "g++", "git", "python3-venv"]
DEBIAN = ["g++-aarch64-linux-gnu", "libboost-python-dev", "make", "pkg-config", "python3-dev"]
DEBIAN += ["musl", "qemu-user"]

TOOLS = [
    "gersemi==0.22.3",
    "jsonschema==4.25.1",
    "maturin==1.9.6",
    "meson==1.9.1",
    "mypy==1.18.2",
    "ninja==1.13.0",
    "pre-commit==4.3.0",
    "py-rattler==0.30.0",
    "pytest==8.4.2",
    "pytest-xdist==3.8.0",
    "ruff==0.14.0",
    "uv==0.13.15",
]

# Each wheel's version, by its series.
CMAKES = {
    ".".join(line.split(".")[:2]): line
    for line in (ROOT / "crates/samepy-cmake/versions.txt").read_text().splitlines()
    if line[:1].isdigit()
}
# samepy answers searches up to this one. The tests take NEWEST unless they are about those answers.
NEWEST_KNOWN = list(CMAKES)[-1]
NEWEST = "latest" if os.environ.get("SAMEPY_NEWEST_CMAKE") else NEWEST_KNOWN

# conda-forge environments, each with a trait that the tests need.
PYTHONS = {
    "3.6": ["python 3.6.* *_cpython"],  # the oldest supported; its ABI tag is `36m`
    "3.9": ["python 3.9.* *_cpython"],
    "3.12": ["python 3.12.*"],
    "3.14t": ["python 3.14.* *_cp314t"],
    "3.15": ["python 3.15.* *_cp315"],  # ships no libpython
    "pypy3.9": ["pypy3.9"],
}

# Venvs: the Python that each is made from, and its packages.
VENVS = {
    "3.9": ["numpy<2", "pybind11==2.13.6", "nanobind==2.9.2"],
    "3.12": [
        "numpy==2.*",
        "pybind11==3.*",
        "nanobind==3.*",
        "scikit-build-core",
        "setuptools",
        "pip",
    ],
}

WHEELS = ["scikit-build-core", "pybind11"]

# The Pythons that the lab has on every system. The others are for Linux.
PORTABLE_PYTHONS = ["3.9", "3.12", "3.14t"]

# The compiler for Windows, which Wine runs too.
MINGW = ["m2w64-gcc", "m2w64-make"]

# Pythons to build for, which do not run here.
CONDA_AARCH64 = ["--platform=linux-aarch64", "python 3.12.*"]
AARCH64_WHEELS = ["--python-platform=aarch64-manylinux_2_28", "--python-version=3.12", "numpy==2.*"]
DEBIAN_AARCH64 = ["python3.11-minimal", "libpython3.11-dev", "python3-numpy"]
CONDA_MACOS = ["--platform=osx-arm64", "python 3.12.*"]


def debian_packages(packages: list[str]) -> None:
    """Install those that are missing, as root or through sudo."""

    def is_installed(package: str) -> bool:
        query = ["dpkg-query", "-Wf", "${db:Status-Status}", package]
        return subprocess.run(query, capture_output=True, text=True).stdout == "installed"

    if HERE is not LINUX:
        return
    if not shutil.which("dpkg-query"):
        print(f"lab: install your system's {', '.join(packages)}", file=sys.stderr)
    elif missing := [package for package in packages if not is_installed(package)]:
        print(f"lab: installing Debian's {', '.join(missing)}", file=sys.stderr)
        apt = [
            "env",
            "DEBIAN_FRONTEND=noninteractive",
            "apt-get",
            "-qq",
            "-oDPkg::Lock::Timeout=600",
        ]
        apt[:0] = ["sudo"] if os.geteuid() else []
        run(*apt, "update")
        run(*apt, "install", "--no-install-recommends", *missing)


def tool(name: str) -> Path:
    """A program from TOOLS, or the Python that they are installed in."""
    folder = LAB / "tools"

    def make() -> None:
        debian_packages(DEBIAN_BASICS)
        # The pip that comes with `python3` may be years old, so it only fetches uv.
        run(sys.executable, "-m", "venv", folder)
        python = HERE.program(folder, "python")
        run(python, "-m", "pip", "install", "-q", *(t for t in TOOLS if t.startswith("uv==")))
        run(HERE.program(folder, "uv"), "pip", "install", "-q", "--python", python, *TOOLS)

    return HERE.program(install(folder, TOOLS, make), name)


def pip_install(*arguments: str | Path, python: Path | None = None) -> None:
    # Tests compare files by identity, so two environments must not share one through uv's cache.
    options = ["-q", "--link-mode=copy", "--python", str(python or tool("python"))]
    run(tool("uv"), "pip", "install", *options, *arguments)


def extra_tools(name: str, packages: list[str]) -> Path:
    """The prefix of a venv of tools that only one script needs."""
    folder = LAB / "extra" / name

    def make() -> None:
        run(tool("python"), "-m", "venv", "--without-pip", folder)
        pip_install(*packages, python=HERE.program(folder, "python"))

    return install(folder, packages, make)


def cmake(version: str) -> Path:
    """The real `cmake` program, not the Python launcher that the wheel also holds."""
    folder = LAB / "cmake" / version
    wheel = "cmake" if version == "latest" else f"cmake=={CMAKES[version]}"
    recipe = (wheel, datetime.date.today()) if version == "latest" else wheel
    install(folder, recipe, lambda: pip_install("--no-deps", "--target", folder, wheel))
    # Older wheels for macOS hold an application bundle.
    bundled = folder / "cmake/data/CMake.app/Contents/bin/cmake"
    return bundled if bundled.exists() else folder / f"cmake/data/bin/cmake{HERE.exe}"


def make_conda(folder: Path, specs: list[str]) -> None:
    run(tool("python"), ROOT / "scripts/conda_env.py", folder, LAB / "pkgs", *specs)


def conda_at(folder: Path, specs: list[str]) -> Path:
    return install(folder, specs, lambda: make_conda(folder, specs))


def conda(name: str, specs: list[str]) -> Path:
    """The prefix of an environment made from conda-forge."""
    return conda_at(LAB / "conda" / name, specs)


def prefix(name: str) -> Path:
    """The prefix of one of PYTHONS."""
    return conda(name, PYTHONS[name])


def python(name: str) -> Path:
    return prefix(name) / ("bin/pypy3" if name.startswith("pypy") else HERE.base_python)


def venv(name: str) -> Path:
    """The prefix of a venv of `python(name)` that holds NumPy, pybind11 and nanobind."""
    folder = LAB / "venv" / name

    def make() -> None:
        run(python(name), "-m", "venv", "--without-pip", folder)
        pip_install(*VENVS[name], python=HERE.program(folder, "python"))

    return install(folder, (PYTHONS[name], VENVS[name]), make)


def wheels() -> Path:
    """A folder of build requirements, so that tests can run pip without a network."""
    folder = LAB / "wheels"
    python = HERE.program(venv("3.12"), "python")
    return install(
        folder, WHEELS, lambda: run(python, "-m", "pip", "download", "-qd", folder, *WHEELS)
    )


def system_path() -> list[Path]:
    """The folders of the compiler and the shell, which end the PATH of each test."""
    if HERE is not WINDOWS:
        return [Path("/usr/bin"), Path("/bin")]
    compiler = conda("mingw", MINGW) / "Library/mingw-w64/bin"
    return [compiler, Path(os.environ["SYSTEMROOT"]) / "system32"]


def target(name: str) -> Path:
    """The prefix `conda-aarch64` or `macos` (3.12), or the sysroot `debian-aarch64` (3.11)."""
    folder = LAB / "target" / name

    def conda_aarch64() -> None:
        make_conda(folder, CONDA_AARCH64)
        pip_install("--target", LINUX.site_packages(folder, "3.12"), *AARCH64_WHEELS)

    recipes = {
        "conda-aarch64": (CONDA_AARCH64 + AARCH64_WHEELS, conda_aarch64),
        "debian-aarch64": (DEBIAN_AARCH64, lambda: sysroot.unpack(folder, "arm64", DEBIAN_AARCH64)),
        "macos": (CONDA_MACOS, lambda: make_conda(folder, CONDA_MACOS)),
    }
    return install(folder, *recipes[name])


def emulated_python(name: str) -> list[str]:
    """The command that runs the Python of an aarch64 target."""
    root = target(name)
    qemu = shutil.which("qemu-aarch64") or "qemu-aarch64"
    if name == "debian-aarch64":
        return [qemu, "-L", str(root), str(root / "usr/bin/python3.11")]
    return [qemu, "-L", "/usr/aarch64-linux-gnu", str(root / "bin/python3.12")]


def everything() -> None:
    """All but the targets and Wine, which wait until a test needs them."""
    debian_packages(DEBIAN_BASICS + DEBIAN)
    for version in [*CMAKES, NEWEST]:
        cmake(version)
    for name in PYTHONS if HERE is LINUX else PORTABLE_PYTHONS:
        python(name)
    for name in VENVS:
        venv(name)
    wheels()
    system_path()


def target_dir() -> Path:
    return Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target"))


def build() -> Path:
    """Build the release binary and return its path, unless SAMEPY_BINARY names one."""
    if named := os.environ.get("SAMEPY_BINARY"):
        return Path(named)
    debian_packages(DEBIAN_BASICS)
    run("cargo", "build", "--release", "--locked", "--manifest-path", ROOT / "Cargo.toml")
    return target_dir() / f"release/samepy{HERE.exe}"


if __name__ == "__main__":
    everything()
