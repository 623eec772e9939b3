"""Install the test lab: several CMakes, ninja, several Pythons and the linters.

Everything lands in the ignored `.lab` folder. Each part is installed on first use and again
when its recipe changes, so running this twice costs nothing.
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LAB = (ROOT / ".lab").resolve()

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

CMAKES = {
    "3.18": "3.18.4.post1",
    "3.22": "3.22.6",
    "3.25": "3.25.2",
    "3.28": "3.28.4",
    "3.31": "3.31.10",
    "4.5": "4.5.1",
}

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


def run(*command: str | Path) -> None:
    subprocess.run([str(part) for part in command], check=True, stdout=sys.stderr)


def install(folder: Path, recipe: object, make: Callable[[], None]) -> Path:
    stamp = folder / ".recipe"
    if not stamp.exists() or stamp.read_text() != repr(recipe):
        print(f"lab: installing {folder.relative_to(LAB)}", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        make()
        stamp.write_text(repr(recipe))
    return folder


def tool(name: str) -> Path:
    """A program from TOOLS, or the Python that they are installed in."""
    folder = LAB / "tools"

    def make() -> None:
        run(sys.executable, "-m", "venv", folder)
        run(folder / "bin/python", "-m", "pip", "install", "-q", *TOOLS)

    return install(folder, TOOLS, make) / "bin" / name


def pip_install(*arguments: str | Path) -> None:
    run(tool("python"), "-m", "pip", *arguments, "-q", "--no-compile")


def cmake(version: str) -> Path:
    """The real `cmake` program, not the Python launcher that the wheel also holds."""
    folder = LAB / "cmake" / version
    wheel = f"cmake=={CMAKES[version]}"
    install(folder, wheel, lambda: pip_install("install", "--no-deps", "--target", folder, wheel))
    return folder / "cmake/data/bin/cmake"


def conda(name: str, specs: list[str]) -> Path:
    """The prefix of an environment made from conda-forge."""
    folder = LAB / "conda" / name
    script = ROOT / "scripts/conda_env.py"
    return install(folder, specs, lambda: run(tool("python"), script, folder, LAB / "pkgs", *specs))


def python(name: str) -> Path:
    program = "pypy3" if name.startswith("pypy") else "python3"
    return conda(name, PYTHONS[name]) / "bin" / program


def venv(name: str) -> Path:
    """The prefix of a venv of `python(name)` that holds NumPy, pybind11 and nanobind."""
    folder = LAB / "venv" / name

    def make() -> None:
        run(python(name), "-m", "venv", "--without-pip", folder)
        pip_install("--python", folder / "bin/python", "install", *VENVS[name])

    return install(folder, (PYTHONS[name], VENVS[name]), make)


def wheels() -> Path:
    """A folder of build requirements, so that tests can run pip without a network."""
    folder = LAB / "wheels"
    python = venv("3.12") / "bin/python"
    return install(
        folder, WHEELS, lambda: run(python, "-m", "pip", "download", "-qd", folder, *WHEELS)
    )


def everything() -> None:
    for version in CMAKES:
        cmake(version)
    for name in PYTHONS:
        python(name)
    for name in VENVS:
        venv(name)
    wheels()


def build() -> Path:
    """Build the release binary and return its path."""
    run("cargo", "build", "--release", "--locked", "--manifest-path", ROOT / "Cargo.toml")
    return Path(os.environ.get("CARGO_TARGET_DIR", ROOT / "target")) / "release/samepy"


if __name__ == "__main__":
    everything()
