"""Where each system keeps the files of a Python, for the lab and the tests."""

from __future__ import annotations

import sys
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class System:
    """The paths are below a prefix. `{dotted}` stands for `3.14t`, and `{joined}` for `314t`."""

    name: str
    exe: str
    scripts: str
    base_python: str
    include: str
    libpython: str
    site: str
    module_extension: str

    def program(self, prefix: Path, name: str) -> Path:
        """A script of a prefix or a venv, or the `python` of a venv."""
        return prefix / self.scripts / f"{name}{self.exe}"

    def headers(self, prefix: Path, version: str) -> Path:
        return below(prefix, self.include, version)

    def library(self, prefix: Path, version: str) -> Path:
        """What a program links with: on Windows, the import library."""
        return below(prefix, self.libpython, version)

    def site_packages(self, prefix: Path, version: str) -> Path:
        return below(prefix, self.site, version)


def below(prefix: Path, pattern: str, version: str) -> Path:
    return prefix / pattern.format(dotted=version, joined=version.replace(".", ""))


def posix(name: str, library_extension: str) -> System:
    return System(
        name=name,
        exe="",
        scripts="bin",
        base_python="bin/python3",
        include="include/python{dotted}",
        libpython="lib/libpython{dotted}" + library_extension,
        site="lib/python{dotted}/site-packages",
        module_extension=".so",
    )


LINUX = posix("linux", ".so")
MACOS = posix("macos", ".dylib")
WINDOWS = System(
    name="windows",
    exe=".exe",
    scripts="Scripts",
    base_python="python.exe",
    include="include",
    libpython="libs/python{joined}.lib",
    site="Lib/site-packages",
    module_extension=".pyd",
)

HERE = {"win32": WINDOWS, "darwin": MACOS}.get(sys.platform, LINUX)
