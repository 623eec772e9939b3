"""`samepy run`: builds that another program drives."""

import signal
import subprocess
import zipfile

import lab
import pytest
from pinning import PYTHON, RIVAL, WANTED, project, shown
from support import SAMEPY

pytestmark = [
    pytest.mark.usefixtures("rival"),
    pytest.mark.posix("expects paths and scripts as POSIX has them; see test_windows.py"),
]


def run(box, *command, python=WANTED, **options):
    return box.samepy("run", "--python", python, "--", *command, **options)


def test_setup_py_that_passes_the_old_name(box):
    box.case("faulty/setup-py-passes-legacy-name")
    run(box, "python", "src/setup.py", "build")
    box.run(PYTHON, "-c", "import tiny", cwd=box.root / "build")
    assert list(box.root.glob("build/tiny.cpython-39-*"))


def test_a_script_that_confines_one_family(box):
    box.case("faulty/virtualenv-only-for-one-module")
    output = box.samepy(
        "run", "--", "sh", "src/build.sh", "build", env={"VIRTUAL_ENV": WANTED}
    ).stdout
    assert f"tools: {PYTHON} 3.9" in output and f"bindings: {PYTHON} 3.9" in output


def test_a_driver_may_pick_a_venv_but_not_another_installation(box):
    project(box, "find_package(Python)\nshow(Python_EXECUTABLE toolchain)")
    toolchain = box.write("toolchain.cmake", "set(toolchain yes)")
    other = box.venv(python="3.9") / "bin/python"
    configure = ["cmake", "-S", "src", "-B", "build"]
    result = run(
        box, *configure, f"-DPYTHON_EXECUTABLE={other}", env={"CMAKE_TOOLCHAIN_FILE": toolchain}
    )
    assert shown(result) == {"Python_EXECUTABLE": str(other), "toolchain": "yes"}
    assert shown(run(box, *configure))["Python_EXECUTABLE"] == str(PYTHON)
    activated = f'PATH="{other.parent}:$PATH" cmake build'
    assert shown(run(box, "sh", "-c", activated))["Python_EXECUTABLE"] == str(other)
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
    assert executable == f"{venv}/bin/python"
    assert "pip-build-env-" in pybind11


def test_meson_and_pyo3_see_the_same_python(box):
    box.write(
        "src/meson.build",
        "project('m')\nmessage(import('python').find_installation().full_path())\n",
    )
    (box.tools / "meson").symlink_to(lab.tool("meson"))
    assert f"Message: {PYTHON}" in run(box, "meson", "setup", "build", "src").stdout
    assert f"Message: {PYTHON}" in run(box, "meson", "implied", "src").stdout
    assert "no work to do" in run(box, "meson", "compile", "-C", "build").stdout
    assert run(box, "sh", "-c", "echo $PYO3_PYTHON").stdout == f"{PYTHON}\n"


def test_statuses_and_signals_pass_through(box):
    run(box, "sh", "-c", "exit 7", status=7)
    assert "cannot run `no-such-program`" in run(box, "no-such-program", status=2).stderr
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
    result = run(
        box, *inner, python=RIVAL, env={"SAMEPY_CACHE_DIR": "/dev/null/x", "TMPDIR": box.home}
    )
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
    (venv / "lib/python3.12/site-packages/cmake").symlink_to(lab.cmake("3.31").parents[2])
    project(box, "show(CMAKE_MINOR_VERSION Python3_EXECUTABLE)")

    def minor_version(cmake):
        values = shown(run(box, "sh", "-c", f"{cmake} --fresh -S src -B build", python=venv))
        assert values["Python3_EXECUTABLE"] == f"{venv}/bin/python"
        return values["CMAKE_MINOR_VERSION"]

    box.use("3.25")
    assert (minor_version("cmake"), minor_version("$CMAKE_EXECUTABLE")) == ("25", "31")
    (box.tools / "sh").symlink_to("/bin/sh")
    box.env["PATH"] = str(box.tools)
    assert minor_version("cmake") == "31"
