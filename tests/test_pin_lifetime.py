"""A pin over time: reconfiguring, switching, and living beside the user's own settings."""

import json
import re
import shutil

import lab
import pytest
from pinning import (
    CMAKES,
    HEADERS,
    MAKEFILES,
    PYTHON,
    RIVAL,
    RIVAL_BASE,
    THIRD,
    WANTED,
    abi_tag,
    flat,
    found_python3,
    install_fake_numpy,
    pin,
    project,
    python_of,
    shown,
    site_of,
)
from support import SAMEPY
from systems import HERE, WINDOWS

pytestmark = pytest.mark.usefixtures("rival")

EVERYTHING = """
find_package(Python3 REQUIRED COMPONENTS Interpreter Development.Module)
find_package(PythonInterp REQUIRED)
find_package(PythonLibs REQUIRED)
find_program(MY_PYTHON python3)
show(Python3_EXECUTABLE Python3_INCLUDE_DIRS Python3_SOABI PYTHON_LIBRARIES MY_PYTHON MINE)
"""


def cache(box):
    return (box.root / "build/CMakeCache.txt").read_text()


@pytest.mark.parametrize("cmake", CMAKES)
def test_plain_cmake_keeps_the_pin(box, both_paths, cmake):
    box.use(cmake, first=[RIVAL.parent])
    project(box, EVERYTHING, languages="C")
    first = shown(pin(box))
    assert first["Python3_INCLUDE_DIRS"] == str(HEADERS)
    assert shown(box.run("cmake", "build", env={"VIRTUAL_ENV": lab.venv("3.12")})) == first
    assert shown(box.samepy("cmake", "build")) == first
    assert "no work to do" in box.run("ninja", "-C", "build").stdout


@pytest.mark.parametrize("cmake", CMAKES)
@pytest.mark.parametrize("start", ["pinned", "plain"])
def test_switching_replaces_what_came_from_the_old_python(box, both_paths, cmake, start):
    box.use(cmake, first=[lab.venv("3.12") / HERE.scripts])
    project(
        box,
        "find_package(pybind11 CONFIG REQUIRED)\nfind_program(F2PY f2py)" + EVERYTHING,
        languages="CXX",
    )
    old = lab.venv("3.12")
    mine = ["-DMINE=kept", "-DPYTHON_BINDINGS=ON", f"-DCMAKE_INSTALL_PREFIX={box.root}/prefix"]
    if start == "pinned":
        pin(box, *mine, f"-DPython_ROOT_DIR={old}", python=old)
    else:
        binding = f"-Dpybind11_DIR={site_of(old, '3.12')}/pybind11/share/cmake/pybind11"
        box.run(
            "cmake",
            "--trace-expand",
            "--trace-redirect=trace.txt",
            "-S",
            "src",
            "-B",
            "build",
            *mine,
            binding,
            f"-DPYTHON_EXECUTABLE={python_of(old)}",
        )
    result = box.samepy("cmake", "--python", WANTED, "build")
    assert shown(result)["MINE"] == "kept"
    assert "PYTHON_BINDINGS:UNINITIALIZED=ON" in cache(box)
    assert not [
        line
        for line in cache(box).splitlines()
        if re.search(r"([/\\]|python|v)3\.12|(cpython-|cp|python)312", line)
    ]


@pytest.mark.parametrize("how", [("cmake", "build"), ("ninja", "-C", "build")])
def test_a_venv_recreated_at_the_same_path(box, both_paths, how):
    project(box, EVERYTHING, languages="C")
    pin(box, "-DMINE=kept", python=box.venv(python="3.12"))
    shutil.rmtree(box.root / "venv")
    assert "the pinned Python is unusable" in flat(box.run(*how, status=1))
    box.venv(python="3.9")
    values = shown(box.run(*how))
    assert (values["Python3_INCLUDE_DIRS"], values["MINE"]) == (str(HEADERS), "kept")
    assert not re.search(r"python3\.?12|cp312", cache(box))


def test_an_executable_given_to_plain_cmake_switches_everything(box):
    project(box, EVERYTHING, languages="C")
    pin(box, python=RIVAL)
    assert shown(box.run("cmake", "build", f"-DPython_EXECUTABLE={PYTHON}")) == shown(
        pin(box, "--fresh")
    )


def test_numpy_installed_between_and_during_configures(box, both_paths):
    venv = box.venv()
    site_packages = site_of(venv, "3.12")
    project(
        box, "find_package(Python3 COMPONENTS NumPy)\nshow(Python3_NumPy_VERSION)", languages="C"
    )
    assert shown(pin(box, python=venv)) == {"Python3_NumPy_VERSION": ""}
    for version in ("1.0", "1.11"):
        package = install_fake_numpy(site_packages, version)
        assert shown(box.run("cmake", "build")) == {"Python3_NumPy_VERSION": version}

    shutil.move(package, box.root / "numpy")
    body = f"file(COPY {box.root}/numpy DESTINATION {site_packages})\nfind_package(Python3 REQUIRED COMPONENTS NumPy)"
    project(box, body, languages="C")
    box.run("cmake", "build")


@pytest.mark.parametrize("cmake", CMAKES)
def test_without_the_binary_cmakes_modules_take_over(box, cmake):
    box.use(cmake, first=[RIVAL.parent])
    project(box, EVERYTHING, languages="C")
    copy = shutil.copy(SAMEPY, box.root / SAMEPY.name)
    first = shown(
        box.run(copy, "cmake", "--python", box.venv(python="3.9"), "-S", "src", "-B", "build")
    )
    (box.root / SAMEPY.name).unlink()
    result = box.run("cmake", "build", "--log-level=VERBOSE")
    assert shown(result) == first
    assert "because samepy is no longer installed" in result.stdout

    shutil.rmtree(box.root / "venv")
    # The module of CMake 3.18 does not know a free-threaded Python's library.
    other = "3.12" if (THIRD, cmake) == ("3.14t", "3.18") else THIRD
    box.venv(python=other)
    assert shown(box.run("cmake", "build"))["Python3_SOABI"].startswith(
        abi_tag("3.6m" if other == "3.6" else other)
    )


@pytest.mark.parametrize("cmake", CMAKES)
def test_fresh_forgets_options_and_lets_an_active_venv_win(box, cmake):
    box.use(cmake, first=[RIVAL.parent])
    project(box, "find_package(Python)\nshow(Python_VERSION_MINOR MINE)")
    pin(box, "-DMINE=1")
    again = ["cmake", "--fresh", "-S", "src", "-B", "build"]
    assert shown(box.samepy("cmake", "--fresh", "build")) == {
        "Python_VERSION_MINOR": "9",
        "MINE": "",
    }
    assert (
        shown(box.samepy(*again, env={"VIRTUAL_ENV": lab.venv("3.12")}))["Python_VERSION_MINOR"]
        == "12"
    )


def test_presets_and_workflows(box):
    project(box, "find_package(Python)\nshow(Python_EXECUTABLE hooked)")
    box.write("src/hook.cmake", "set(hooked yes)")
    variables = {
        "PYTHON_EXECUTABLE": f"$env{{VENV}}/{HERE.scripts}/python{HERE.exe}",
        "CMAKE_PROJECT_INCLUDE_BEFORE": "${sourceDir}/hook.cmake",
    }
    base = {
        "name": "base",
        "hidden": True,
        "binaryDir": "out/${presetName}",
        "cacheVariables": variables,
    }
    presets = {
        "version": 6,
        "configurePresets": [
            base,
            {"name": "dev", "inherits": "base", "environment": {"VENV": str(WANTED)}},
        ],
    }
    box.write(
        "src/CMakePresets.json", "\ufeff" + json.dumps(presets, indent=1).replace("\n", "\r\n")
    )
    result = box.samepy("cmake", "--preset", "dev", cwd=box.root / "src")
    assert shown(result) == {"Python_EXECUTABLE": str(PYTHON), "hooked": "yes"}
    assert (box.root / "src/out/dev/.samepy/pin.json").exists()

    steps = [{"type": "configure", "name": "ci"}]
    presets = {
        "version": 6,
        "configurePresets": [{"name": "ci", "binaryDir": "ci"}],
        "workflowPresets": [{"name": "all", "steps": steps}],
    }
    box.write("src/CMakePresets.json", json.dumps(presets))
    result = box.samepy(
        "cmake",
        "--python",
        WANTED,
        "--workflow",
        "--preset",
        "all",
        "--fresh",
        cwd=box.root / "src",
    )
    assert "Executing workflow step" in result.stdout
    assert shown(result)["Python_EXECUTABLE"] == str(PYTHON)


def test_the_users_own_hooks_all_run(box, both_paths):
    provider = """
        macro(provide method name)
          show(provided)
          find_package(${name} ${ARGN} BYPASS_PROVIDER)
        endmacro()
        set(provided yes)
        cmake_language(SET_DEPENDENCY_PROVIDER provide SUPPORTED_METHODS FIND_PACKAGE)
    """
    initial = f"""
        set(Python3_EXECUTABLE "{PYTHON}" CACHE FILEPATH "")
        set(CMAKE_PROJECT_INCLUDE_BEFORE "{box.write("before.cmake", "set(before yes)")}" CACHE PATH "")
    """
    box.write("modules/FindMine.cmake", "set(Mine_FOUND yes)")
    body = "find_package(Mine)\nfind_package(PythonLibs)\nshow(before after toolchain Mine_FOUND PYTHON_INCLUDE_DIRS)"
    project(box, body, languages="C")
    first = box.samepy(
        *("cmake", "-S", "src", "-B", "build", "-C", box.write("initial.cmake", initial)),
        *("--toolchain", box.write("toolchain.cmake", "set(toolchain yes)")),
        f"-DCMAKE_PROJECT_INCLUDE={box.write('after.cmake', 'set(after yes)')}",
        f"-DCMAKE_PROJECT_TOP_LEVEL_INCLUDES={box.write('provider.cmake', provider)}",
        f"-DCMAKE_MODULE_PATH={box.root.as_posix()}/modules",
    )
    hooks = dict.fromkeys(["provided", "before", "after", "toolchain", "Mine_FOUND"], "yes")
    for result in (first, box.run("cmake", "build"), box.samepy("cmake", "build")):
        assert shown(result) == {**hooks, "PYTHON_INCLUDE_DIRS": str(HEADERS)}


@pytest.mark.parametrize("cmake", CMAKES)
def test_the_module_path_can_still_be_used_as_one_folder(box, cmake):
    box.use(cmake, first=[RIVAL.parent])
    box.write("src/cmake/config.in", "")
    body = """
        list(APPEND CMAKE_MODULE_PATH ${CMAKE_SOURCE_DIR}/cmake)
        find_package(PythonLibs)
        configure_file(${CMAKE_MODULE_PATH}/config.in config)
        show(CMAKE_MODULE_PATH PYTHON_INCLUDE_DIRS)
    """
    project(box, body)
    assert shown(pin(box)) == {
        "CMAKE_MODULE_PATH": f"{box.root}/src/cmake",
        "PYTHON_INCLUDE_DIRS": str(HEADERS),
    }


@pytest.mark.parametrize("generator", ["Ninja", MAKEFILES])
def test_awkward_paths_stay_text(box, both_paths, generator):
    venv = box.venv("a b é $x 'q' [1] @v@", "3.9")
    box.write("venv-tool", "")
    # A program that is not the Python's keeps the venv's own folder off PATH.
    shutil.copy(lab.tool("ninja"), venv / HERE.scripts)
    body = """
        find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
        show(Python_EXECUTABLE)
        add_custom_target(t ALL COMMAND python3 -c "import sys; print('-- prefix=<' + sys.prefix + '>')" VERBATIM)
    """
    project(box, body)
    # MinGW's make hands cmd its commands in the wrong code page, in plain CMake too.
    build = "b e'd" if generator == "MinGW Makefiles" else "b é'd"
    result = box.samepy("cmake", "--python", venv, "-S", "src", "-B", build, "-G", generator)
    assert (
        shown(result)
        == shown(box.run("cmake", build))
        == {"Python_EXECUTABLE": str(python_of(venv))}
    )
    assert shown(box.run("cmake", "--build", build)) == {"prefix": str(venv)}


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        pytest.param("a;b", "a `;`", marks=pytest.mark.posix("venv refuses PATH's separator")),
        ("a[b", "a lone `[`"),
    ],
)
def test_paths_that_cmake_would_cut_are_refused(box, name, cause):
    project(box, "")
    assert cause in pin(box, python=box.venv(name), status=2).stderr
    assert not (box.root / "build").exists()


def test_contradictory_inputs_name_both(box):
    project(box, "")
    for other in (f"-DPYTHON_EXECUTABLE={RIVAL}", f"-DPython_ROOT_DIR={RIVAL_BASE}"):
        name = other[2:].split("=")[0]
        both = box.samepy("cmake", "src", f"-DPython3_EXECUTABLE={PYTHON}", other, status=2).stderr
        assert name in both and "Python3_EXECUTABLE" in both
        flag = pin(box, other, status=2).stderr
        assert name in flag and "--python" in flag
    alias = PYTHON.with_suffix("") if HERE is WINDOWS else WANTED / "bin/python3"
    pin(box, f"-DPython3_EXECUTABLE={alias}", python="3.9")


def test_other_modes_and_exit_statuses_pass_through(box):
    assert box.samepy("cmake", "-E", "echo", "--python", "x").output == "--python x\n"
    box.samepy("cmake", "-E", "false", status=1)
    assert "has no CMakeLists.txt" in box.samepy("cmake", "-S", "nowhere", status=2).stderr


def test_a_damaged_or_newer_pin(box):
    project(box, "find_package(Python)\nshow(Python_EXECUTABLE)")
    first = shown(pin(box))
    box.write("build/.samepy/pin.json", '{"format": 99}')
    assert "newer samepy" in box.samepy("cmake", "build", status=2).stderr
    shutil.rmtree(box.root / "build/.samepy")
    assert shown(box.samepy("cmake", "build")) == first


def test_a_presets_own_hook_does_not_displace_the_pin(box):
    source = project(box, "find_package(PythonLibs)\nshow(PYTHON_INCLUDE_DIRS hooked)")
    variables = {"CMAKE_PROJECT_INCLUDE_BEFORE": str(box.write("hook.cmake", "set(hooked yes)"))}
    presets = [{"name": "dev", "binaryDir": "out", "cacheVariables": variables}]
    box.write("src/CMakePresets.json", json.dumps({"version": 3, "configurePresets": presets}))
    first = shown(box.samepy("cmake", "--python", WANTED, "--preset", "dev", cwd=source))
    assert first == {"PYTHON_INCLUDE_DIRS": str(HEADERS), "hooked": "yes"}
    assert shown(box.run("cmake", "--preset", "dev", "-UPYTHON_[IL]*", cwd=source)) == first


def test_an_initial_cache_sees_the_source_folder(box):
    project(box, "find_package(Python)\nshow(Python_EXECUTABLE)")
    venv = box.venv("src/env", "3.9")
    python = python_of(venv).relative_to(venv.parent).as_posix()
    box.write(
        "first.cmake", f'set(PYTHON_EXECUTABLE "${{CMAKE_SOURCE_DIR}}/{python}" CACHE PATH "")'
    )
    result = box.samepy("cmake", "-S", "src", "-B", "build", "-C", "first.cmake")
    assert shown(result) == {"Python_EXECUTABLE": str(python_of(venv))}


def test_a_suffix_that_the_project_cached_follows_a_switch(box):
    suffix = ".${Python_SOABI}" + HERE.module_extension
    project(box, f'find_package(Python)\nset(SUFFIX "{suffix}" CACHE STRING "")\nshow(SUFFIX)')
    pin(box, python=RIVAL)
    assert shown(pin(box))["SUFFIX"].startswith(f".{abi_tag('3.9')}-")


def test_another_installation_set_without_a_search_gets_a_warning(box):
    project(box, f'set(PYTHON_EXECUTABLE "{RIVAL}")')
    assert f"the project sets PYTHON_EXECUTABLE to {RIVAL}" in flat(pin(box))


CACHED = """
find_package(Python3 REQUIRED COMPONENTS Interpreter Development.Module)
set(series ${Python3_VERSION_MAJOR}.${Python3_VERSION_MINOR})
set(RELATIVE lib/python${series}/site-packages CACHE STRING "")
set(ABSOLUTE ${CMAKE_INSTALL_PREFIX}/lib/python${series}/site-packages CACHE PATH "")
set(LISTED "/opt/include;${Python3_INCLUDE_DIRS}" CACHE STRING "")
set(OPTIONS "-O2 -I${Python3_INCLUDE_DIRS}" CACHE STRING "")
set(STDLIB ${Python3_STDLIB} CACHE PATH "")
set(PY_SERIES ${series} CACHE STRING "")
set(LIB_SERIES 1.0 CACHE STRING "")
set(TOOLS "" CACHE PATH "")
show(RELATIVE ABSOLUTE LISTED OPTIONS STDLIB PY_SERIES LIB_SERIES TOOLS)
"""


@pytest.mark.parametrize("how", ["pinned", "plain", "recreated"])
def test_a_switch_resets_what_the_project_worked_out_and_says_so(box, how):
    project(box, CACHED, languages="C")
    mine = ["-DLIB_SERIES=3.12", "-DTOOLS=/opt/tools/lib/python3.12/site-packages"]
    old = python_of(box.venv(python="3.12"))
    if how == "plain":
        box.run("cmake", "-S", "src", "-B", "build", f"-DPython3_EXECUTABLE={old}", *mine)
    else:
        pin(box, *mine, python=old)
    if how == "recreated":
        shutil.rmtree(box.root / "venv")
        box.venv(python="3.9")
    result = box.run("cmake", "build") if how == "recreated" else pin(box)
    assert shown(result) == shown(pin(box, "--fresh", *mine))
    assert "PY_SERIES is reset, because it named the old Python: 3.12" in result.output


def test_a_switch_keeps_the_users_other_python_and_warns_of_the_old_one(box):
    project(box, "find_program(DOCS python3)\nfind_program(FOUND python3)\nshow(DOCS FOUND TYPED)")
    docs = python_of(box.venv(python=THIRD))
    pin(box, f"-DDOCS={docs}", f"-DTYPED={HEADERS}")
    result = pin(box, python=RIVAL)
    assert shown(result) == {
        "DOCS": str(docs),
        "FOUND": found_python3(box, RIVAL_BASE),
        "TYPED": str(HEADERS),
    }
    assert "TYPED is kept, and still names the old Python" in result.stderr


def test_a_program_that_the_user_passes_stays_even_from_a_prefix(box):
    project(box, "find_program(DOCS python)\nshow(DOCS)")
    docs = python_of(box.venv(python=THIRD))
    pin(box, f"-DDOCS={docs}", f"-DCMAKE_PREFIX_PATH={docs.parent}")
    assert shown(pin(box)) == shown(box.run("cmake", "build")) == {"DOCS": str(docs)}


def test_a_switch_in_a_cross_build_replaces_the_hosts_tools_only(box):
    body = (
        'find_program(F2PY f2py)\nset(TARGET_INCLUDE "" CACHE PATH "")\nshow(F2PY TARGET_INCLUDE)'
    )
    project(box, body)
    pin(
        box,
        "-DCMAKE_SYSTEM_NAME=Linux",
        "-DCMAKE_SYSTEM_PROCESSOR=riscv64",
        f"-DTARGET_INCLUDE={HEADERS}",
    )
    assert shown(pin(box, python=lab.venv("3.12"))) == {
        "F2PY": str(HERE.program(lab.venv("3.12"), "f2py")),
        "TARGET_INCLUDE": str(HEADERS),
    }


def test_a_folder_whose_name_is_not_utf8_is_refused(box):
    project(box, "")
    assert "not UTF-8" in box.samepy("cmake", "-S", "src", "-B", "caf\udce9", status=2).stderr
    assert not list(box.root.glob("caf*"))
