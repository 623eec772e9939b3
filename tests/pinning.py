"""What the pinning tests share."""

import re
import shutil
from pathlib import Path

import lab
import pytest
from support import Text
from systems import HERE, LINUX, WINDOWS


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


def abi_tag(version):
    """How the SOABI of a CPython such as `3.9` begins."""
    return ("cp" if HERE is WINDOWS else "cpython-") + version.replace(".", "")


WANTED = lab.venv("3.9")
PYTHON = python_of(WANTED)
SITE = site_of(WANTED, "3.9")
BASE = lab.prefix("3.9")
HEADERS = headers_of("3.9")
LIBRARY = library_of("3.9")
RIVAL = lab.python("3.12")
RIVAL_BASE = lab.prefix("3.12")
# A Python that is neither of those. Only the lab for Linux has 3.6.
THIRD = "3.6" if HERE is LINUX else "3.14t"

MAKEFILES = "MinGW Makefiles" if HERE is WINDOWS else "Unix Makefiles"
LINUX_LAB = pytest.mark.linux("only its lab has this Python or CMake")

# The oldest and the newest always; the rest on demand.
CMAKES = [
    pytest.param(version, marks=() if version in ("3.18", lab.NEWEST) else pytest.mark.exhaustive)
    for version in dict.fromkeys([*lab.CMAKES, lab.NEWEST])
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
    pairs = re.findall(r"^-- ([\w.]+)=<(.*)>$", result.output, re.MULTILINE)
    return {name: Text(value) for name, value in pairs}


def shown_paths(result):
    """The same as paths, which on Windows are equal whatever their slashes and case."""
    return {name: Path(value) for name, value in shown(result).items()}


def pin(box, *arguments, python=WANTED, **options):
    return box.samepy(
        "cmake", "--python", python, "-S", "src", "-B", "build", *arguments, **options
    )


def found_python3(box, prefix=WANTED):
    """What `find_program(python3)` gives under `pin`. No Python for Windows has that command."""
    return str(
        box.root / "build/.samepy/bin/python3.exe" if HERE is WINDOWS else prefix / "bin/python3"
    )


def launcher_in(box, says="launched"):
    """A script for RULE_LAUNCH_CUSTOM, which prints a line and runs its arguments."""
    # Without a shell, Windows would look beside the launcher's own Python first.
    call = f"subprocess.call(sys.argv[1:], shell={HERE is WINDOWS})"
    return box.program("launcher", f"print({says!r}, flush=True)\nsys.exit({call})")


def in_shell(script):
    """The command that runs a line in the system's shell. `&&` and `>` suit both."""
    return ["cmd", "/c", script] if HERE is WINDOWS else ["sh", "-c", script]


def with_first_on_path(folder, script):
    """The same, with a folder put first on PATH as an activation does."""
    if HERE is WINDOWS:
        return in_shell(f"set PATH={folder};%PATH%&& {script}")
    return in_shell(f'PATH="{folder}:$PATH" && {script}')


def flat(result):
    """The output with CMake's line wrapping undone."""
    return Text(" ".join(result.output.split()))


def install_fake_numpy(site_packages, version="1.0"):
    package = site_packages / "numpy"
    # Python takes its bytecode for a file of the same size that was written in the same second.
    shutil.rmtree(package / "__pycache__", ignore_errors=True)
    (package / "core/include/numpy").mkdir(parents=True, exist_ok=True)
    (package / "core/include/numpy/arrayobject.h").touch()
    (package / "version.py").write_text(f'version = "{version}"\n')
    (package / "__init__.py").write_text(
        f"__version__ = '{version}'\ndef get_include(): return __path__[0] + '/core/include'\n"
    )
    return package
