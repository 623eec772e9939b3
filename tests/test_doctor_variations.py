"""`samepy doctor` on other build directories: each kind of fault, and its sound twin."""

import re
import shutil

import lab
import pytest
from doctoring import MODULE, A, B, configure, faults, findings, mend, project, snapshot
from pinning import BASE, HEADERS, MAKEFILES, SITE, THIRD, library_of, python_of, site_of
from support import Text
from systems import HERE, WINDOWS
from test_doctor_build import PYBIND11

BOTH = "find_package(Python3 REQUIRED)\nfind_package(Python REQUIRED)\n"


@pytest.mark.parametrize("mode", [[], ["--no-run"]])
@pytest.mark.parametrize("copies", [[], ["--copies"]])
def test_a_venv_and_its_base_are_one_python(box, mode, copies):
    project(box, BOTH)
    venv = box.venv("my venv é", "3.9", *copies)
    configure(box, f"-DPython3_EXECUTABLE={python_of(venv)}", f"-DPython_EXECUTABLE={A}")
    assert faults(box, "build", *mode) == {}


@pytest.mark.parametrize("mode", [[], ["--no-run"]])
def test_another_copy_of_the_same_version_is_a_mix(box, mode):
    headers = HERE.headers(box.root / "other copy", "3.9")
    shutil.copytree(HEADERS, headers)
    project(box, f'{MODULE}target_include_directories(hello PRIVATE "{headers.as_posix()}")', "C")
    configure(box, f"-DPython3_EXECUTABLE={A}")
    assert "other copy" in faults(box, "build", *mode)["mixed-pythons"]


@pytest.mark.parametrize("generator", ["Ninja", MAKEFILES, "Ninja Multi-Config"])
def test_commands_and_tests_are_read(box, generator):
    box.use("3.18")
    body = f"""
        find_package(Python3 REQUIRED)
        add_custom_target(generate COMMAND "{B}" -V)
        add_custom_target(bare COMMAND python3 -V)
        enable_testing()
        add_test(NAME smoke COMMAND "{lab.python(THIRD)}" -V)
    """
    project(box, body)
    configure(box, "-G", generator, f"-DPython3_EXECUTABLE={A}")
    found = faults(box, "build")
    command, test = [f["text"] for f in findings(box, "build") if f["rule"] == "mixed-pythons"]
    assert re.match(r"`generate.* runs? CPython 3\.12", command)
    assert test.startswith(f"the test `smoke` runs CPython {THIRD.rstrip('t')}")
    assert "`bare" in found["unpinned-command"]


def test_a_recreated_or_deleted_venv_is_stale(box):
    project(box, MODULE, "C")
    venv = box.venv(python="3.9")
    configure(box, f"-DPython3_EXECUTABLE={python_of(venv)}")
    box.run("ninja", "-C", "build")
    shutil.rmtree(venv)
    assert "or has been removed" in faults(box, "build")["stale-cache"]
    box.venv(python="3.12")
    found = faults(box, "build")
    assert list(found) == ["stale-cache"]
    assert "is now CPython 3.12" in found["stale-cache"]
    mend(box, found["stale-cache"])
    assert faults(box, "build", "--python", venv) == {}
    assert "leftover-module" in box.samepy("doctor", "build").stdout


def test_headers_kept_from_the_previous_interpreter_are_stale(box):
    box.use("3.18")
    project(box, MODULE, "C")
    twin = box.root / "twin"
    shutil.copytree(BASE, twin, symlinks=True, ignore=shutil.ignore_patterns("test", "share"))
    configure(box, f"-DPython3_EXECUTABLE={twin / HERE.base_python}")
    assert faults(box, "build") == {}
    configure(box, f"-DPython3_EXECUTABLE={A}")
    assert "kept its headers" in faults(box, "build")["mixed-pythons"]


def test_packages_and_tools_of_another_environment(box):
    body = """
        find_package(Python3 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
        find_package(pybind11 CONFIG REQUIRED)
        find_program(F2PY f2py)
    """
    project(box, body, "CXX")
    old, new = lab.venv("3.9"), lab.venv("3.12")
    box.use(first=[old / HERE.scripts])
    configure(box, f"-DPython3_EXECUTABLE={python_of(old)}", f"-Dpybind11_DIR={PYBIND11}")
    assert faults(box, "build") == faults(box, "build", "--no-run") == {}
    shutil.rmtree(box.root / "build")
    numpy = SITE / "numpy/core/include"
    flags = [f"-Dpybind11_DIR={PYBIND11}", f"-DPython3_NumPy_INCLUDE_DIR={numpy}"]
    configure(box, f"-DPython3_EXECUTABLE={python_of(new)}", *flags)
    findings = box.json("doctor", "build", status=1)["findings"]
    assert sorted(f["message"].split()[0] for f in findings) == ["NumPy", "f2py", "pybind11"]
    for finding in findings:
        mend(box, "\n".join(finding["details"]))
    assert faults(box, "build") == {}


@pytest.mark.posix("no Python for Windows has a versioned command")
def test_a_request_that_is_not_absolute_or_names_another_venv(box):
    project(box, "find_package(Python3 REQUIRED)")
    box.use(first=[B.parent, A.parent])
    configure(box, "-DPython3_EXECUTABLE=python3.9")
    assert "not an absolute path" in faults(box, "build")["ignored-request"]
    configure(box, "-UPython3_EXECUTABLE", f"-DPYTHON_EXECUTABLE={B}")
    assert faults(box, "build") == {}
    configure(box, f"-DPYTHON_EXECUTABLE={python_of(box.venv())}")
    assert list(faults(box, "build")) == ["ignored-request"]


def test_a_cache_of_another_machine_is_judged_by_its_text(box):
    project(box, BOTH)
    ran = box.root / "ran"
    wrapper = box.wrapper("x/bin/python", A, first=f"open({str(ran)!r}, 'w')")
    configure(box, f"-DPython3_EXECUTABLE={wrapper}", f"-DPython_EXECUTABLE={B}")
    ran.unlink()
    assert list(faults(box, "build", "--no-run")) == ["mixed-pythons"]
    text = (box.root / "build/CMakeCache.txt").read_text()
    text = re.sub(re.escape(box.root.as_posix()) + "/(build|src)", r"/home/\1", text, flags=re.I)
    (box.root / "sent.txt").write_text(text, encoding="utf-16", newline="\r\n")
    assert list(faults(box, "sent.txt")) == list(faults(box, "-", input=text)) == ["mixed-pythons"]
    assert not ran.exists()
    box.write("cut.txt", text[: len(text) // 2])
    assert "truncated" in box.samepy("doctor", "cut.txt", status=2).stderr


def test_trace_names_each_search_and_process_and_changes_nothing(box):
    body = f"""find_package(Python3 REQUIRED)
        execute_process(COMMAND "{B}" -V)
        execute_process(COMMAND "${{PYTHON_EXECUTABLE}}" -c pass)
        execute_process(COMMAND "${{CMAKE_COMMAND}}" -E touch "${{CMAKE_BINARY_DIR}}/made")
    """
    project(box, body)
    configure(box, f"-DPython3_EXECUTABLE={A}")
    before = snapshot(box.root / "build")
    assert faults(box, "build") == {}
    findings = box.json("doctor", "build", "--trace", status=1)["findings"]
    assert {(f["rule"], f.get("file"), f.get("line")) for f in findings} == {
        ("mixed-pythons", None, None),
        ("traced-call", "src/CMakeLists.txt", 3),
        ("traced-call", "src/CMakeLists.txt", 4),
        ("unpinned-command", "src/CMakeLists.txt", 5),
    }
    assert snapshot(box.root / "build") == before


def test_a_pinned_build_is_clean_and_survives_a_trace(box):
    project(box, f"{MODULE}{BOTH}add_custom_target(bare ALL COMMAND python3 -V)", "C")
    box.samepy("cmake", "--python", A, "-S", "src", "-B", "build")
    box.run("ninja", "-C", "build")
    before = snapshot(box.root / "build")
    assert faults(box, "build", "--trace") == {}
    assert list(faults(box, "build", "--python", B)) == ["wrong-python"]
    assert snapshot(box.root / "build") == before


@pytest.mark.parametrize("cmake", ["3.18", lab.NEWEST])
@pytest.mark.parametrize("search", ["Python3 3.99", "pybind11 99 CONFIG"])
def test_a_failed_search_is_a_fault_only_if_the_configure_stopped(box, cmake, search):
    box.use(cmake)
    project(box, f"find_package({search} REQUIRED)")
    configure(box, status=1)
    assert list(faults(box, "build")) == ["python-not-found"]
    project(box, f"find_package({search})")
    configure(box)
    assert faults(box, "build") == {}


@pytest.mark.parametrize("cmake", ["3.18", lab.NEWEST])
def test_the_fix_for_a_copied_directory_mends_the_copy(box, cmake):
    box.use(cmake)
    project(box, BOTH)
    configure(box, f"-DPython3_EXECUTABLE={A}", f"-DPython_EXECUTABLE={B}")
    shutil.copytree(box.root / "build", box.root / "my copy")
    before = snapshot(box.root / "build")
    mend(box, faults(box, "my copy")["mixed-pythons"])
    assert faults(box, "my copy") == {}
    assert snapshot(box.root / "build") == before


def test_a_separate_build_inside_another_is_not_its_sub_build(box):
    project(box, "find_package(Python3 REQUIRED)")
    configure(box, f"-DPython3_EXECUTABLE={A}")
    box.run("cmake", "-S", "src", "-B", "build/new", f"-DPython3_EXECUTABLE={B}")
    assert "build/new, which is a separate build" in Text(box.samepy("doctor", "build").stdout)


def test_a_venv_that_the_project_makes_need_not_be_the_active_one(box):
    venv = box.venv("build/venv", "3.9")
    project(box, f"set(Python3_EXECUTABLE {python_of(venv)})\nfind_package(Python3 REQUIRED)")
    box.env["VIRTUAL_ENV"] = str(box.venv("active"))
    configure(box)
    assert faults(box, "build") == {}


def test_trace_sees_a_result_that_a_later_search_replaced(box):
    box.use(first=[A.parent, B.parent])
    project(box, "find_package(Python3 3.9 EXACT REQUIRED)\nadd_subdirectory(sub)")
    box.write("src/sub/CMakeLists.txt", f"set(Python3_EXECUTABLE {B})\nfind_package(Python3)")
    configure(box)
    assert "FindPython3 ran more than once" in faults(box, "build", "--trace")["mixed-pythons"]


@pytest.mark.posix("on Windows CMake switches the headers and the library too")
def test_a_switch_that_failed_halfway_is_a_stale_cache(box):
    project(box, MODULE, "C")
    configure(box, f"-DPython3_EXECUTABLE={A}")
    configure(box, f"-DPython3_EXECUTABLE={B}", status=1)
    found = faults(box, "build")["mixed-pythons"]
    assert "kept its headers" in found
    mend(box, found)
    assert faults(box, "build", "--python", B) == {}


@pytest.mark.posix("on Windows pybind11 works the library out at each configure")
def test_classic_pybind11_keeps_the_library_of_the_first_interpreter(box):
    project(box, "find_package(pybind11 CONFIG REQUIRED)", "CXX")
    configure(box, f"-DPYTHON_EXECUTABLE={A}", f"-Dpybind11_DIR={PYBIND11}")
    configure(box, f"-DPYTHON_EXECUTABLE={B}")
    found = faults(box, "build")["mixed-pythons"]
    assert found.count("cause:") == found.count("pybind11 kept the library") == 1


def test_a_result_that_the_project_cached_is_not_a_request(box):
    copy = 'set(PYTHON_EXECUTABLE ${Python3_EXECUTABLE} CACHE FILEPATH "For the scripts")'
    project(box, f"find_package(Python3 REQUIRED)\n{copy}")
    for python in (A, B):
        configure(box, f"-DPython3_EXECUTABLE={python}")
    mend(box, faults(box, "build")["mixed-pythons"])
    assert faults(box, "build", "--python", B) == {}


def test_cmp0094_is_no_cause_where_the_wanted_python_was_out_of_sight(box):
    box.use(first=[B.parent])
    search = "cmake_minimum_required(VERSION 3.12)\nproject(demo NONE)\nfind_package(Python3)"
    box.write("src/CMakeLists.txt", search)
    configure(box, f"-DPYTHON_EXECUTABLE={A}")
    assert "CMP0094" not in str(faults(box, "build")["ignored-request"])


def test_bindings_that_cmake_did_not_look_for_in_the_python(box):
    search = "find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)"
    project(box, f"{search}\nfind_package(nanobind CONFIG REQUIRED)", "CXX")
    configure(box, f"-DPython_EXECUTABLE={python_of(lab.venv('3.9'))}", status=1)
    found = faults(box, "build")["python-not-found"]
    assert "nanobind is installed in CPython 3.9" in found
    mend(box, found)
    assert faults(box, "build") == {}


def test_the_output_of_cmake_la_is_a_cache(box):
    project(box, "find_package(PythonInterp)\nfind_package(PythonLibs)", "C")
    library = library_of("3.12")
    # A listing has only names to tell the version by.
    python = "C:/Python39/python.exe" if HERE is WINDOWS else f"{A}.9"
    configure(box, f"-DPYTHON_EXECUTABLE={python}", f"-DPYTHON_LIBRARY={library}")
    listing = box.run("cmake", "-LA", "-N", "build").stdout
    assert list(faults(box, "-", input=listing)) == ["mixed-pythons"]


@pytest.mark.parametrize("generator", ["Ninja", MAKEFILES])
def test_a_sound_build_with_awkward_names(box, generator):
    body = """
        target_include_directories(hello PRIVATE compat/include/python3.8)
        add_custom_target(generate COMMAND ${Python3_EXECUTABLE} -V)
    """
    project(box, MODULE + body, "C")
    box.write("src/compat/include/python3.8/shim.h", "")
    venv = box.venv("a$b'c (1)", "3.9")
    configure(box, "-G", generator, f"-DPython3_EXECUTABLE={python_of(venv)}")
    assert faults(box, "build") == {}
    box.samepy("cmake", "--python", A, "build")
    assert faults(box, "build") == {}


def test_the_fix_replaces_a_setting_of_the_projects_own(box):
    project(box, f'find_package(Python3 REQUIRED)\nset(TEST_PYTHON {B} CACHE FILEPATH "For tests")')
    configure(box, f"-DPython3_EXECUTABLE={A}")
    mend(box, faults(box, "build")["mixed-pythons"])
    assert faults(box, "build", "--python", A) == {}


def test_the_pins_own_commands_are_not_foreign(box):
    project(box, "find_package(Python3 REQUIRED)\nfind_program(F2PY f2py)")
    user = box.home / ("AppData/Roaming/Python/Python39" if HERE is WINDOWS else ".local")
    (user / "site-packages" if HERE is WINDOWS else site_of(user, "3.9")).mkdir(parents=True)
    box.program(user / HERE.scripts / "f2py", "", python=A)
    box.samepy("cmake", "--python", A, "-S", "src", "-B", "build")
    assert re.search("F2PY:FILEPATH=.*/f2py", (box.root / "build/CMakeCache.txt").read_text())
    assert faults(box, "build") == {}


@pytest.mark.parametrize("command", ["${CMAKE_COMMAND} -E env A=b python3 -V", "python3-config"])
def test_trace_sees_other_bare_commands(box, command):
    box.use(first=[B.parent] if HERE is WINDOWS else [])
    project(box, f"find_package(Python3 REQUIRED)\nexecute_process(COMMAND {command})")
    configure(box)
    assert list(faults(box, "build", "--trace")) == ["unpinned-command"]


def test_what_is_not_there_is_said(box):
    project(box, "")
    configure(box)
    assert "build: no sign of Python" in box.samepy("doctor", "build").stdout
    assert "samepy check" in box.samepy("doctor", "src", status=2).stderr
    assert "samepy doctor ./build" in Text(box.samepy("doctor", ".", status=2).stderr)
    assert "nowhere" in box.samepy("doctor", "nowhere", status=2).stderr
    box.case("faulty/externalproject-not-forwarded", "outer")
    box.run("cmake", "-S", "outer", "-B", "unbuilt", f"-DPython3_EXECUTABLE={A}")
    assert "not seen: the sub-build `inner`" in box.samepy("doctor", "unbuilt").stdout
