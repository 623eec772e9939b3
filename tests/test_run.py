"""`samepy run`: builds that another program drives."""

import shutil
import signal
import subprocess
import zipfile

import lab
import pytest
from pinning import (
    BASE,
    CMAKES,
    HEADERS,
    PYTHON,
    RIVAL,
    RIVAL_BASE,
    WANTED,
    abi_tag,
    flat,
    in_shell,
    project,
    python_of,
    shown,
    site_of,
    with_first_on_path,
)
from support import SAMEPY, Text, link_program
from systems import HERE

pytestmark = pytest.mark.usefixtures("rival")


def run(box, *command, python=WANTED, **options):
    return box.samepy("run", "--python", python, "--", *command, **options)


def test_setup_py_that_passes_the_old_name(box):
    box.case("faulty/setup-py-passes-legacy-name")
    run(box, "python", "src/setup.py", "build")
    box.run(PYTHON, "-c", "import tiny", cwd=box.root / "build")
    assert list(box.root.glob(f"build/tiny.{abi_tag('3.9')}-*"))


@pytest.mark.posix("the tree's script is for sh")
def test_a_script_that_confines_one_family(box):
    box.case("faulty/virtualenv-only-for-one-module")
    output = box.samepy(
        "run", "--", "sh", "src/build.sh", "build", env={"VIRTUAL_ENV": WANTED}
    ).stdout
    assert f"tools: {PYTHON} 3.9" in output and f"bindings: {PYTHON} 3.9" in output


def test_a_driver_may_pick_a_venv_but_not_another_installation(box):
    project(box, "find_package(Python)\nshow(Python_EXECUTABLE toolchain)")
    toolchain = box.write("toolchain.cmake", "set(toolchain yes)")
    other = python_of(box.venv(python="3.9"))
    configure = ["cmake", "-S", "src", "-B", "build"]
    result = run(
        box, *configure, f"-DPYTHON_EXECUTABLE={other}", env={"CMAKE_TOOLCHAIN_FILE": toolchain}
    )
    assert shown(result) == {"Python_EXECUTABLE": str(other), "toolchain": "yes"}
    assert shown(run(box, *configure))["Python_EXECUTABLE"] == str(PYTHON)
    activated = with_first_on_path(other.parent, "cmake build")
    assert shown(run(box, *activated))["Python_EXECUTABLE"] == str(other)
    assert "contradict" in run(box, *configure, f"-DPYTHON_EXECUTABLE={RIVAL}", status=2).stderr


def test_pip_wheel_with_an_isolated_build_and_a_sub_build(box):
    box.write(
        "src/pyproject.toml",
        """
        [build-system]
        requires = ["scikit-build-core", "pybind11"]
        build-backend = "scikit_build_core.build"
        [project]
        name = "demo"
        version = "1"
        """,
    )
    inner = """
        find_package(Python3 REQUIRED COMPONENTS Interpreter Development.Module)
        find_package(pybind11 CONFIG REQUIRED)
        file(WRITE ${CMAKE_BINARY_DIR}/inner.txt "${Python3_EXECUTABLE}\\n${pybind11_DIR}")
    """
    project(box, inner, name="src/inner", minimum="3.12", languages="CXX")
    outer = """
        include(ExternalProject)
        ExternalProject_Add(inner SOURCE_DIR ${CMAKE_SOURCE_DIR}/inner BINARY_DIR inner INSTALL_COMMAND "")
        install(FILES ${CMAKE_BINARY_DIR}/inner/inner.txt DESTINATION .)
    """
    project(box, outer)
    box.use(first=[lab.python("3.9").parent])
    venv = lab.venv("3.12")
    run(box, "python", "-m", "pip", "wheel", "--no-index", "-f", lab.wheels(), "./src", python=venv)
    with zipfile.ZipFile(next(box.root.glob("demo-1-cp312-*.whl"))) as wheel:
        executable, pybind11 = wheel.read("inner.txt").decode().split()
    assert Text(executable) == str(python_of(venv))
    assert "pip-build-env-" in pybind11


def test_meson_and_pyo3_see_the_same_python(box):
    box.write(
        "src/meson.build",
        "project('m')\nmessage(import('python').find_installation().full_path())\n",
    )
    link_program(lab.tool("meson"), box.tools / "meson")
    assert f"Message: {PYTHON}" in flat(run(box, "meson", "setup", "build", "src"))
    assert f"Message: {PYTHON}" in flat(run(box, "meson", "implied", "src"))
    assert "no work to do" in run(box, "meson", "compile", "-C", "build").stdout
    assert (
        Text(run(box, RIVAL, "-c", "import os; print(os.environ['PYO3_PYTHON'])").stdout)
        == f"{PYTHON}\n"
    )


def test_statuses_pass_through(box):
    run(box, *in_shell("exit 7"), status=7)
    assert "cannot run `no-such-program`" in run(box, "no-such-program", status=2).stderr


@pytest.mark.posix("Windows has no signals")
def test_signals_pass_through(box):
    script = "trap 'exit 9' TERM; echo ready; while :; do sleep 0.05; done"
    child = subprocess.Popen(
        [SAMEPY, "run", "--", "sh", "-c", script], env=box.env, stdout=subprocess.PIPE
    )
    child.stdout.readline()
    child.send_signal(signal.SIGTERM)
    assert child.wait() == 9


def test_nested_runs_and_an_unwritable_cache(box):
    project(box, "find_package(Python)\nshow(Python_EXECUTABLE)")
    inner = [SAMEPY, "run", "--python", WANTED, "--", "cmake", "-S", "src", "-B", "build"]
    result = run(box, *inner, python=RIVAL, env=box.without_cache())
    assert shown(result) == {"Python_EXECUTABLE": str(PYTHON)}


def test_a_build_directory_keeps_its_python_unless_one_is_asked_for(box):
    project(box, "find_package(Python)\nshow(Python_EXECUTABLE)")
    configure = ["cmake", "-S", "src", "-B", "build"]
    first = shown(run(box, *configure))
    assert shown(box.samepy("run", "--", *configure)) == first
    assert shown(box.samepy("run", "--", *configure, env={"SAMEPY_PYTHON": RIVAL})) == {
        "Python_EXECUTABLE": str(RIVAL)
    }


def test_the_pythons_cmake_package_serves_a_build_backend_and_an_empty_path(box):
    venv = box.venv()
    package = site_of(venv, "3.12") / "cmake"
    shutil.copytree(lab.cmake("3.18").parents[2], package, ignore=shutil.ignore_patterns("Help"))
    project(box, "show(CMAKE_MINOR_VERSION Python3_EXECUTABLE)")

    def minor_version(cmake):
        driver = f"import os, subprocess; subprocess.check_call([{cmake}, '-Ssrc', '-Bbuild'])"
        values = shown(run(box, RIVAL, "-c", driver, python=venv))
        shutil.rmtree(box.root / "build")
        assert values["Python3_EXECUTABLE"] == str(python_of(venv))
        return values["CMAKE_MINOR_VERSION"]

    assert minor_version("'cmake'") == "5"
    assert minor_version("os.environ['CMAKE_EXECUTABLE']") == "18"
    box.env["PATH"] = str(box.tools)
    assert minor_version("'cmake'") == "18"


def test_uv_is_told(box):
    box.write(".python-version", "3.12")
    run(box, lab.tool("uv"), "venv", "--offline", "--no-cache", "made", python=BASE)
    assert "3.9" in box.run(python_of(box.root / "made"), "-V").stdout


def test_a_driver_of_another_python(box):
    says = "print(sys.version_info[1])"
    for name in ("colcon", "conan", "pip3", "unknown", "f2py"):
        box.program(f"tools/{name}", says)
    said = run(box, "colcon", "build", status=2).stderr
    assert "colcon-common-extensions" in said and str(RIVAL) in said
    assert run(box, "conan").output.count("\n") == 2
    assert "what it builds without CMake" in run(box, "unknown").stderr
    allowed = box.samepy("run", "--python", WANTED, "--allow-mixed", "--", "colcon")
    assert allowed.stdout == "12\n"

    assert "numpy Version: 1." in run(box, box.tools / f"f2py{HERE.exe}").stdout
    venv = lab.venv("3.12")
    assert str(venv) in Text(run(box, box.tools / f"pip3{HERE.exe}", "-V", python=venv).stdout)


@pytest.mark.parametrize("cmake", CMAKES)
def test_a_cmake_that_is_started_by_its_path_gets_hints(box, cmake):
    body = """
        find_package(Python3 REQUIRED COMPONENTS Interpreter Development)
        find_package(pybind11 CONFIG REQUIRED)
        show(Python3_INCLUDE_DIRS pybind11_VERSION)
    """
    project(box, body, languages="CXX")
    env = {"Python3_ROOT_DIR": RIVAL_BASE, "CONDA_PREFIX": RIVAL_BASE}
    result = run(box, lab.cmake(cmake), "-S", "src", "-B", "build", env=env)
    assert shown(result) == {"Python3_INCLUDE_DIRS": str(HEADERS), "pybind11_VERSION": "2.13.6"}


def test_no_build_directory_depends_on_the_cache(box):
    body = "find_program(MY_CMAKE cmake)\nfind_program(PY python3)\n"
    body += "add_custom_target(t ALL COMMAND ${MY_CMAKE} -E true COMMAND ${PY} -V)\n"
    project(box, body + 'set(found "$ENV{PKG_CONFIG_PATH}$ENV{Python3_ROOT_DIR}")\nshow(found)')
    box.write("m/meson.build", "project('m')\nimport('python').find_installation()\n")
    link_program(lab.tool("meson"), box.tools / "meson")
    box.env["SAMEPY_CACHE_DIR"] = str(box.root / "cache")
    assert shown(run(box, "cmake", "-S", "src", "-B", "build", python=BASE)) == {"found": ""}
    run(box, "meson", "setup", "m/build", "m")
    shutil.rmtree(box.root / "cache")
    box.run("cmake", "--build", "build")
    box.run("meson", "setup", "--reconfigure", "m/build", "m")
