"""After a failure, one command for all that the project declares and its Python lacks."""

import shlex

import lab
import pytest
from pinning import BASE, WANTED, flat, pin, project, python_of

pytestmark = pytest.mark.usefixtures("rival")

FAILS = 'find_package(Python3)\nmessage(FATAL_ERROR "no")'


def fix(result):
    return next(line.split("fix: ")[1] for line in result.stderr.splitlines() if "fix: " in line)


@pytest.mark.posix("the command is for sh")
def test_the_command_installs_all_of_it_and_then_nothing_is_said(box):
    box.put_first(lab.tool("uv").parent)
    box.run("uv", "venv", "-q", "--no-cache", "--python", lab.python("3.12"), "env")
    box.write(
        "src/pyproject.toml",
        '[build-system]\nrequires = ["pybind11>=2", "absent; python_version<\'3\'"]',
    )
    box.write("src/python/requirements.txt", "\ufeff# tools\r\n-r more.txt\r\n")
    box.write("src/python/more.txt", "Scikit_Build.Core >= 0.1  # why\n")
    box.write("src/docs/requirements.txt", "sphinx\n")
    box.write("src/python/CMakeLists.txt", FAILS)
    project(box, "add_subdirectory(python)")
    result = pin(box, python="env", status=1)
    assert "declares: pybind11>=2, Scikit_Build.Core >= 0.1\n" in result.stderr
    offline = {"UV_OFFLINE": 1, "UV_NO_CACHE": 1, "UV_FIND_LINKS": lab.wheels()}
    box.run(*shlex.split(fix(result)), env=offline)
    assert "declares" not in pin(box, python="env", status=1).stderr


def test_a_failed_build_and_a_version_that_does_not_suit(box):
    box.write("src/requirements.txt", "numpy>=2\npybind11\n")
    project(box, "add_custom_target(t ALL COMMAND ${CMAKE_COMMAND} -E false)")
    assert "declares" not in pin(box).stderr
    result = box.samepy("cmake", "--build", "build", status=1)
    assert "declares: numpy>=2\n" in result.stderr
    assert f"{python_of(WANTED)} -m pip install -r" in fix(result)


def test_a_conda_environment_gets_condas_command(box):
    box.write("src/requirements.txt", "lit; os_name != 'x'\n")
    project(box, FAILS)
    box.program("tools/micromamba", "")
    command = fix(pin(box, python=BASE, status=1))
    assert command.startswith("micromamba install --prefix ") and command.endswith(" lit")


def test_an_isolated_build_needs_a_build_requirement(box):
    box.write("src/requirements.txt", "numpy\n")
    project(box, "find_package(Python3 REQUIRED COMPONENTS NumPy)")
    said = flat(pin(box, python=box.venv("uv/builds-v0/env"), status=1))
    assert "numpy must be a build requirement" in said and "pip install" not in said


def test_a_declared_binding_library_gets_no_command_of_its_own(box):
    box.write("src/requirements.txt", "nanobind\nnumpy\n")
    project(box, "find_package(Python)\nfind_package(nanobind CONFIG REQUIRED)")
    said = pin(box, python=box.venv(), status=1).stderr
    assert "declares: nanobind, numpy\n" in said and said.count("pip install") == 1
