"""What the pinning tests share."""

import re
from pathlib import Path

import lab
import pytest
from systems import HERE


def python_of(venv):
    return HERE.program(venv, "python")


def headers_of(name):
    """The headers of a lab Python, such as `3.12`."""
    return HERE.headers(lab.prefix(name), name)


def library_of(name):
    return HERE.library(lab.prefix(name), name)


def site_of(prefix, version):
    """The site-packages of a prefix or a venv."""
    return HERE.site_packages(prefix, version)


WANTED = lab.venv("3.9")
PYTHON = python_of(WANTED)
SITE = site_of(WANTED, "3.9")
BASE = lab.prefix("3.9")
HEADERS = headers_of("3.9")
LIBRARY = library_of("3.9")
RIVAL = lab.python("3.12")
RIVAL_BASE = lab.prefix("3.12")

# The oldest and the newest always; the rest on demand.
CMAKES = [
    pytest.param(version, marks=() if version in ("3.18", "4.5") else pytest.mark.exhaustive)
    for version in lab.CMAKES
]

SHOW = """
function(show)
  foreach(name IN LISTS ARGN)
    message(STATUS "${name}=<${${name}}>")
  endforeach()
endfunction()
"""


def project(box, body, name="src", minimum="3.18", languages="NONE"):
    """Writes a project in which `show(NAME...)` prints variables."""
    head = f"cmake_minimum_required(VERSION {minimum})\n{SHOW}\nproject(demo {languages})\n"
    box.write(f"{name}/CMakeLists.txt", head + body)
    return box.root / name


def shown(result):
    return dict(re.findall(r"^-- ([\w.]+)=<(.*)>$", result.output, re.MULTILINE))


def shown_paths(result):
    """The same as paths, which on Windows are equal whatever their slashes and case."""
    return {name: Path(value) for name, value in shown(result).items()}


def pin(box, *arguments, python=WANTED, **options):
    return box.samepy(
        "cmake", "--python", python, "-S", "src", "-B", "build", *arguments, **options
    )


def flat(result):
    """The output with CMake's line wrapping undone."""
    return " ".join(result.output.split())


def install_fake_numpy(site_packages, version="1.0"):
    package = site_packages / "numpy"
    (package / "core/include/numpy").mkdir(parents=True, exist_ok=True)
    (package / "core/include/numpy/arrayobject.h").touch()
    (package / "version.py").write_text(f'version = "{version}"\n')
    (package / "__init__.py").write_text(
        f"__version__ = '{version}'\ndef get_include(): return __path__[0] + '/core/include'\n"
    )
    return package
