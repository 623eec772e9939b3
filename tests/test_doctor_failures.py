"""Configures and builds that failed, and causes that are easy to mistake."""

import shutil
import time

import lab
import pytest
from doctoring import MODULE, A, B, configure, faults, findings, mend, notes, project
from pinning import BASE, HEADERS, LIBRARY, RIVAL_BASE, WANTED, install_fake_numpy, site_of

FOUND = '-- Found Python3: /v/bin/python (found version "3.12.1")\n'
BUILT = FOUND + "-- Configuring done\n"
STOPPED = "ninja: build stopped: subcommand failed.\n"


@pytest.mark.parametrize("cmake", ["3.18", lab.NEWEST])
def test_a_failed_configure_is_said_to_have_failed(box, cmake):
    box.use(cmake)
    for body, status in [("oops()", 1), ("", 0), ("oops()", 1), ("", 0)]:
        time.sleep(0.02)
        project(box, f"find_package(Python3 REQUIRED)\n{body}")
        log = configure(box, f"-DPython3_EXECUTABLE={A}", status=status).output
        for subject in ("build", "-"):
            first = box.samepy("doctor", subject, input=log).stdout.splitlines()[0]
            assert first.endswith(": the configure failed") == bool(status)


@pytest.mark.parametrize(
    "line", [STOPPED, "make[2]: *** [all] Error 2\n", "Build FAILED.\n", "** BUILD FAILED **\n"]
)
def test_a_failed_build_is_said_to_have_failed(box, line):
    assert list(notes(box, "-", input=BUILT + line)) == ["failed-build"]
    assert box.json("doctor", "-", input=BUILT + line)["inputs"][0]["failure"] == "build"


@pytest.mark.parametrize(
    "line, rule",
    [
        ("A module that was compiled using NumPy 1.x cannot be run in", "stale-cache"),
        ("ValueError: numpy.dtype size changed, may indicate binary", "stale-cache"),
        ("   '/tmp/pip-build-env-x1/overlay/bin/ninja' '--version'", "stale-cache"),
        ("LINK : fatal error LNK1104: cannot open file 'python312_d.lib'", "debug-abi"),
        ("ImportError: m.so: undefined symbol: _Py_NegativeRefcount", "debug-abi"),
        (
            "ld: /p/libpython3.12.a(abstract.o): relocation; recompile with -fPIC",
            "static-libpython",
        ),
        ("python: libpython3.12.so.1.0: cannot open shared object file", "missing-library"),
        ("m.c:1:10: fatal error: Python.h: No such file or directory", "python-not-found"),
        ("  samepy: this search would mix two Pythons.", "mixed-pythons"),
        ("AssertionError: SRE module mismatch", "broken-environment"),
        ("ld: /p/libz.a(a.o): relocation; recompile with -fPIC", None),
        ("/tmp/pip-build-env-x1/overlay/bin/ninja -j2", None),
        ("Fatal Python error: Segmentation fault", None),
    ],
)
def test_a_log_shows_when_python_is_the_cause(box, line, rule):
    assert list(faults(box, "-", input=f"{BUILT}{line}\n{STOPPED}")) == [rule] * bool(rule)
    assert faults(box, "-", input=f"{FOUND}{line}\n-- Configuring done\n") == {}


@pytest.mark.posix("PYTHONPATH's standard library lies elsewhere on Windows")
@pytest.mark.parametrize(
    "name, value", [("PYTHONHOME", RIVAL_BASE), ("PYTHONPATH", RIVAL_BASE / "lib/python3.12")]
)
def test_a_variable_that_stops_the_interpreter_is_named(box, name, value):
    box.case("reports/pythonhome-of-other-version")
    box.env[name] = str(value)
    log = box.run(A, "-c", "import re", status=None).output
    (finding,) = findings(box, "-", input=log)
    assert name in finding["help"]
    configure(box, f"-DPython3_EXECUTABLE={A}", status=1)
    found = faults(box, "build")
    assert list(found) == ["broken-environment"]
    assert name in found["broken-environment"]
    assert name in faults(box, "build", env={name: ""})["python-not-found"]
    mend(box, found["broken-environment"])
    assert list(notes(box, "build")) == ["broken-environment"]


@pytest.mark.linux("it is the ELF loader's variable")
def test_another_libpython_on_the_library_path_is_named(box):
    """The lab's interpreters are linked statically, so this makes one that is not."""
    own, other = box.root / "own", box.root / "other"
    for prefix in (own, other):
        (prefix / "lib").mkdir(parents=True)
        shutil.copy(LIBRARY, prefix / "lib/libpython3.9.so.1.0")
    (own / "bin").mkdir()
    (own / "lib/python3.9").symlink_to(BASE / "lib/python3.9")
    main = "#include <Python.h>\nint main(int n, char **v) { return Py_BytesMain(n, v); }"
    python = own / "bin/python3.9"
    runpath = f"-Wl,--enable-new-dtags,-rpath,{own}/lib"
    box.run("cc", box.write("main.c", main), f"-I{HEADERS}", LIBRARY, runpath, "-o", python)
    project(box, "find_package(Python3 REQUIRED)")
    configure(box, f"-DPython3_EXECUTABLE={python}")
    assert faults(box, "build", env={"LD_LIBRARY_PATH": own / "lib"}) == {}
    found = faults(box, "build", env={"LD_LIBRARY_PATH": other / "lib"})
    assert list(found) == ["broken-environment"]
    assert f"{other}/lib/libpython3.9" in found["broken-environment"]


@pytest.mark.posix("the build tool is copied by its POSIX name")
def test_a_build_environment_that_has_gone_is_named(box):
    project(box, "find_package(Python3 REQUIRED)")
    tools = box.root / "pip-build-env-k2/overlay/bin"
    tools.mkdir(parents=True)
    shutil.copy(lab.tool("ninja"), tools)
    configure(box, f"-DPython3_EXECUTABLE={A}", env={"PATH": f"{tools}:{box.env['PATH']}"})
    assert faults(box, "build") == {}
    shutil.rmtree(box.root / "pip-build-env-k2")
    log = configure(box, status=1).output
    assert "temporary build environment" in faults(box, "-", input=log)["stale-cache"]
    found = faults(box, "build")["stale-cache"]
    assert "pip-build-env-k2, which has gone" in found
    mend(box, found)
    assert findings(box, "build") == []


@pytest.mark.parametrize("tool", ["cmake", "samepy"])
def test_a_numpy_that_has_changed_is_named(box, both_paths, tool):
    venv = box.venv(python="3.9")
    site = site_of(venv, "3.9")
    numpy = install_fake_numpy(site, "1.26.4")
    body = "find_package(Python3 REQUIRED COMPONENTS Interpreter Development.Module NumPy)"
    project(box, f"{MODULE}{body}\ntarget_link_libraries(hello PRIVATE Python3::NumPy)", "C")
    if tool == "cmake":
        configure(box, env={"VIRTUAL_ENV": venv})
    else:
        box.samepy("cmake", "--python", venv, "-S", "src", "-B", "build")
    install_fake_numpy(site, "1.26.5")
    assert faults(box, "build") == {}
    install_fake_numpy(site, "2.1.0")
    (numpy / "core").rename(numpy / "_core")
    (numpy / "__init__.py").write_text(
        (numpy / "__init__.py").read_text().replace("/core", "/_core")
    )
    found = faults(box, "build")
    assert list(found) == ["stale-cache"]
    assert "NumPy has changed" in found["stale-cache"]
    assert "is now 2.1.0" in found["stale-cache"]
    mend(box, found["stale-cache"])
    assert faults(box, "build") == {}


def test_the_fix_for_a_log_names_the_python_that_is_wanted(box):
    found = faults(box, "-", "--python", WANTED, input=BUILT)["wrong-python"]
    assert f"--python {WANTED.as_posix()} " in found


def test_a_library_for_another_python_gets_no_fix_that_fails(box):
    cache = (
        "_Python3_EXECUTABLE:INTERNAL=/opt/conda/bin/python3.9\n"
        "Boost_PYTHON_LIBRARY:FILEPATH=/usr/lib/libboost_python311.so\n"
    )
    found = faults(box, "-", input=cache)["mixed-pythons"]
    assert "libboost_python311.so is built for Python 3.11" in found
    assert "fix:" not in found


def test_a_path_that_is_written_out_gets_its_line_and_no_fix(box):
    command = f'add_custom_target(generate COMMAND "{B.as_posix()}" -V)'
    project(box, f"find_package(Python3 REQUIRED)\n{command}")
    configure(box, f"-DPython3_EXECUTABLE={A}")
    found = faults(box, "build")["mixed-pythons"]
    assert "src/CMakeLists.txt:4" in found
    assert "fix:" not in found


@pytest.mark.posix("the wrapper's paths are POSIX's")
def test_a_toolchain_that_brings_its_own_python_is_the_cause(box):
    box.write(
        "wrapper.cmake",
        f"""
        macro(find_package name)
          if("${{name}}" STREQUAL Python3)
            find_path(Python3_INCLUDE_DIR Python.h PATHS {RIVAL_BASE}/include/python3.12 NO_DEFAULT_PATH)
          endif()
          _find_package(${{ARGV}})
        endmacro()
        """,
    )
    body = "find_package(Python3 COMPONENTS Development.Module)\nfind_package(Python)"
    project(box, f"include({box.root}/wrapper.cmake)\n{body}", "C")
    configure(box, f"-DPython_EXECUTABLE={A}")
    assert "looks for Python3_INCLUDE_DIR itself" in faults(box, "build")["mixed-pythons"]


@pytest.mark.posix("the shim is a shell script")
def test_an_unversioned_shim_is_not_blamed_on_versioned_names(box):
    shim = box.write("pyenv/shims/python", f'#!/bin/sh\nexec "{B}" "$@"\n', executable=True)
    project(box, "find_package(Python3 REQUIRED)")
    box.use(first=[shim.parent])
    configure(box)
    found = faults(box, "build", "--python", A)["wrong-python"]
    assert "whichever Python the version manager selects" in found
    assert "versioned names" not in found


def test_a_nanobind_that_is_too_new_is_the_cause(box):
    search = "find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)"
    project(box, f"{search}\nfind_package(nanobind 2.4 CONFIG REQUIRED)", "CXX")
    venv = lab.venv("3.12")
    hint = f"-DCMAKE_PREFIX_PATH={site_of(venv, '3.12')}"
    configure(box, hint, env={"VIRTUAL_ENV": venv}, status=1)
    found = faults(box, "build")["python-not-found"]
    assert "has nanobind 3." in found
    assert "asks for 2.4" in found
    assert "fix:" not in found


def test_a_configure_that_the_pin_stopped(box):
    pin = ["cmake", "--python", WANTED, "-S", "src", "-B", "build"]
    project(box, f'set(Python_EXECUTABLE "{B.as_posix()}")\nfind_package(Python)')
    box.samepy(*pin, status=1)
    assert f"Python_EXECUTABLE: {B.as_posix()}" in faults(box, "build")["mixed-pythons"]
    project(box, "find_package(Python)")
    box.samepy(*pin)
    assert faults(box, "build") == {}
