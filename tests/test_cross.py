"""Cross builds for aarch64, whose results run under qemu."""

import json
import shutil

import extensions
import lab
import pytest
from pinning import CMAKES, HEADERS, PYTHON, flat, project, python_of, shown

pytestmark = pytest.mark.linux("the cross compiler and qemu-user are Debian's")

CONDA, DEBIAN = "conda-aarch64", "debian-aarch64"
SERIES = {CONDA: "3.12", DEBIAN: "3.11"}
HOST = lab.venv("3.12")
SEARCH = """
find_package(Python3 REQUIRED COMPONENTS Interpreter Development)
show(Python3_EXECUTABLE Python3_VERSION_MINOR Python3_INCLUDE_DIRS Python3_SOABI)
"""


def toolchain(box, more=""):
    text = f"""
        set(CMAKE_SYSTEM_NAME Linux)
        set(CMAKE_SYSTEM_PROCESSOR aarch64)
        set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
        set(CMAKE_CXX_COMPILER aarch64-linux-gnu-g++)
        {more}
    """
    return f"-DCMAKE_TOOLCHAIN_FILE={box.write('arm.cmake', text)}"


def rooted_in(root):
    modes = (
        f"set(CMAKE_FIND_ROOT_PATH_MODE_{it} ONLY)" for it in ("INCLUDE", "LIBRARY", "PACKAGE")
    )
    return "\n".join([f"set(CMAKE_FIND_ROOT_PATH {root})", *modes])


def cross(box, target, *arguments, python=HOST, more="", **options):
    named = ["--python", python] if python else []
    if target:
        named += ["--target-python", lab.target(target) if target in SERIES else target]
    line = ["-S", "src", "-B", "build", toolchain(box, more), *arguments]
    return box.samepy("cmake", *named, *line, **options)


def headers(target):
    return lab.target(target) / (
        "include/python3.12" if target == CONDA else "usr/include/python3.11"
    )


def library_path(target):
    root, own = lab.target(target), "lib/aarch64-linux-gnu"
    debian = [own, f"usr/{own}", f"usr/{own}/blas", f"usr/{own}/lapack"]
    folders = [str(root / it) for it in (["lib"] if target == CONDA else debian)]
    return ":".join([*folders, "/usr/aarch64-linux-gnu/lib"])


QUICK = {
    ("c", CONDA),
    ("legacy", DEBIAN),
    ("numpy", DEBIAN),
    ("pybind11", DEBIAN),
    ("embed", CONDA),
}
BUILDS = [
    pytest.param(
        kind,
        target,
        cmake,
        marks=() if (kind, target) in QUICK and cmake == lab.NEWEST else pytest.mark.exhaustive,
    )
    for kind in extensions.KINDS
    for target in SERIES
    for cmake in ("3.18", lab.NEWEST)
]


@pytest.mark.parametrize(("kind", "target", "cmake"), BUILDS)
def test_an_unedited_project_runs_on_the_target(box, kind, target, cmake):
    box.use(cmake)
    extensions.write(box, kind)
    cross(box, target, more=rooted_in(lab.target(target)))
    box.run("cmake", "--build", "build")
    *emulator, python = lab.emulated_python(target)
    env = {"QEMU_SET_ENV": f"LD_LIBRARY_PATH={library_path(target)}", "PYTHONDONTWRITEBYTECODE": 1}
    if kind == "embed":
        env["PYTHONHOME"] = headers(target).parent.parent
        command = ["./hello", "print(2 + 3)"]
    else:
        command = [python, "-c", extensions.CALL]
    assert box.run(*emulator, *command, cwd=box.root / "build", env=env).stdout == "5\n"


@pytest.mark.parametrize("cmake", CMAKES)
@pytest.mark.parametrize("target", SERIES)
def test_every_family_gets_the_hosts_interpreter_and_the_targets_files(box, target, cmake):
    box.use(cmake)
    body = """
        find_package(Python3 REQUIRED COMPONENTS Interpreter Development NumPy)
        find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
        find_package(PythonInterp REQUIRED)
        find_package(PythonLibs REQUIRED)
        show(Python3_EXECUTABLE Python_EXECUTABLE PYTHON_EXECUTABLE)
        show(Python3_VERSION_MINOR Python_VERSION_MINOR PYTHON_VERSION_MINOR)
        show(Python3_INCLUDE_DIRS Python_INCLUDE_DIRS PYTHON_INCLUDE_DIRS)
        show(Python3_LIBRARIES PYTHON_LIBRARIES Python3_NumPy_INCLUDE_DIRS)
        show(Python3_SOABI Python_SOABI Python3_SITEARCH)
    """
    project(box, body, languages="C")
    result = cross(box, target, python=PYTHON)
    found = shown(result)
    series, root = SERIES[target], str(lab.target(target))
    for family in ("Python3", "Python", "PYTHON"):
        assert found[f"{family}_EXECUTABLE"] == str(PYTHON)
        assert found[f"{family}_VERSION_MINOR"] == series[2:]
        assert found[f"{family}_INCLUDE_DIRS"].split(";")[0] == str(headers(target))
    for name in ("Python3_LIBRARIES", "PYTHON_LIBRARIES", "Python3_NumPy_INCLUDE_DIRS"):
        assert found[name].startswith(root)
    tag = f"cpython-3{series[2:]}-aarch64-linux-gnu"
    assert found["Python3_SOABI"] == found["Python_SOABI"] == tag
    if target == DEBIAN:
        assert found["Python3_SITEARCH"] == "/usr/local/lib/python3.11/dist-packages"
    assert f"the host's Python is 3.9 and the target's is {series}" in flat(result)


def test_the_one_python_in_the_toolchains_roots_is_used_and_named(box):
    project(box, SEARCH, languages="C")
    result = cross(box, None, more=rooted_in(lab.target(CONDA)))
    assert shown(result)["Python3_INCLUDE_DIRS"] == str(headers(CONDA))
    assert "(from the toolchain's roots)" in flat(result)


@pytest.mark.parametrize("flag", [CONDA, None])
def test_a_host_that_nothing_names_has_the_targets_version(box, flag):
    box.use(first=[lab.python("3.9").parent, lab.python("3.12").parent])
    project(box, SEARCH, languages="C")
    first = cross(box, flag, python=None, more=rooted_in(lab.target(CONDA)))
    for result in (first, box.run("cmake", "build")):
        assert shown(result)["Python3_EXECUTABLE"].startswith(str(lab.prefix("3.12")))
        assert "warning" not in result.output.lower()


def test_files_that_the_user_names_are_kept(box):
    copy = shutil.copytree(headers(CONDA), box.root / "own/include/python3.12")
    body = (
        "find_package(Python3 REQUIRED COMPONENTS Development.Module)\nshow(Python3_INCLUDE_DIRS)"
    )
    project(box, body, languages="C")
    result = cross(box, None, f"-DPython3_INCLUDE_DIR={copy}", more=rooted_in(lab.target(DEBIAN)))
    assert shown(result)["Python3_INCLUDE_DIRS"] == str(copy)


def test_the_target_is_kept_until_it_is_switched(box):
    project(box, SEARCH, languages="C")
    first = shown(cross(box, CONDA))
    assert shown(box.run("cmake", "build")) == shown(box.samepy("cmake", "build")) == first
    switched = shown(cross(box, DEBIAN))
    assert switched["Python3_SOABI"] == "cpython-311-aarch64-linux-gnu"
    assert str(lab.target(CONDA)) not in (box.root / "build/CMakeCache.txt").read_text()
    assert shown(box.run("cmake", "build")) == switched


def test_a_cross_sub_build_gets_the_target_and_a_native_one_the_host(box):
    project(box, SEARCH, name="inner", languages="C")
    add = f'ExternalProject_Add({{}} SOURCE_DIR {box.root}/inner INSTALL_COMMAND "" {{}})\n'
    body = add.format("native", "") + add.format("foreign", f"CMAKE_ARGS {toolchain(box)}")
    project(box, "include(ExternalProject)\n" + body, languages="C")
    cross(box, DEBIAN, python=PYTHON)
    for name, expected in (("native", HEADERS), ("foreign", headers(DEBIAN))):
        found = shown(box.run("cmake", "--build", "build", "--target", name))
        assert found["Python3_INCLUDE_DIRS"].split(";")[0] == str(expected)


def test_run_and_a_preset_keep_the_target(box):
    project(box, SEARCH, languages="C")
    flags = ["--python", HOST, "--target-python", lab.target(CONDA)]
    ran = box.samepy("run", *flags, "cmake", "-S", "src", "-B", "build", toolchain(box))
    box.samepy("pin", *flags, "--preset", "samepy", cwd=box.root / "src")
    preset = box.run("cmake", "--preset", "samepy", "-Bb", toolchain(box), cwd=box.root / "src")
    for result in (ran, preset):
        assert shown(result)["Python3_INCLUDE_DIRS"] == str(headers(CONDA))
        assert shown(result)["Python3_EXECUTABLE"] == str(python_of(HOST))


def test_the_hosts_headers_in_a_targets_build_stop_it(box):
    extensions.write(box, "c")
    result = cross(
        box, CONDA, f"-DCMAKE_C_FLAGS=-I{lab.prefix('3.12')}/include/python3.12", status=1
    )
    assert f"{lab.prefix('3.12')}/include/python3.12" in result.stderr


def test_a_compiler_for_another_processor_stops_the_build(box):
    extensions.write(box, "c")
    line = ["--target-python", lab.target(CONDA), "-S", "src", "-B", "build"]
    result = box.samepy("cmake", "--python", HOST, *line, status=1)
    assert "aarch64" in result.stderr.partition("error")[2]


def test_a_folder_with_several_pythons_or_none_is_refused(box):
    project(box, "")
    (box.root / "root").mkdir()
    assert "no Python" in cross(box, box.root / "root", status=2).stderr
    (box.root / "root/usr").symlink_to(lab.target(DEBIAN) / "usr")
    for name in ("lib", "include"):
        (box.root / "root" / name).symlink_to(lab.target(CONDA) / name)
    said = cross(box, box.root / "root", status=2).stderr
    assert "3.11" in said
    assert "3.12" in said
    assert not (box.root / "build").exists()


def test_a_macos_prefix_is_read(box):
    found = box.json("find", "--target-python", lab.target("macos"))
    assert found["soabi"] == "cpython-312-darwin"
    assert found["include_dir"] == str(lab.target("macos") / "include/python3.12")


def test_build_details_are_read_and_moved_under_the_folder(box):
    prefix = box.root / "sysroot/opt/py"
    shutil.copytree(lab.prefix("3.14t") / "include/python3.14t", prefix / "include/python3.14t")
    details = json.loads((lab.prefix("3.14t") / "lib/python3.14t/build-details.json").read_text())
    text = json.dumps(details).replace(details["base_prefix"], "/opt/py")
    file = box.write("sysroot/opt/py/lib/python3.14t/build-details.json", text)
    found = box.json("find", "--target-python", file)
    assert found["include_dir"] == str(prefix / "include/python3.14t")
    assert found["soabi"] == "cpython-314t-x86_64-linux-gnu"
    assert found["free_threaded"]


def test_a_windows_prefix_is_read(box):
    box.write("py/include/Python.h", "")
    box.write("py/include/patchlevel.h", '#define PY_VERSION "3.13.2"\r\n')
    box.write("py/libs/python3.lib", "")
    library = box.write("py/libs/python313.lib", "")
    found = box.json("find", "--target-python", box.root / "py")
    assert (found["version"], found["extension_suffix"]) == ("3.13.2", ".cp313-win_amd64.pyd")
    assert found["library"] == str(library)
