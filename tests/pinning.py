"""What the pinning tests share."""

import re

import lab
import pytest

WANTED = lab.venv("3.9")
PYTHON = WANTED / "bin/python"
BASE = lab.python("3.9").parent.parent
HEADERS = BASE / "include/python3.9"
LIBRARY = BASE / "lib/libpython3.9.so"
RIVAL = lab.python("3.12")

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
