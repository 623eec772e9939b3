"""The roads by which another Python could get into a pinned build."""

import platform
import shutil
import zipfile

import lab
import pytest
from pinning import (
    BASE,
    CMAKES,
    HEADERS,
    LIBRARY,
    LINUX_LAB,
    PYTHON,
    RIVAL,
    WANTED,
    flat,
    headers_of,
    launcher_in,
    pin,
    project,
    shown,
    site_of,
)
from support import SAMEPY

pytestmark = pytest.mark.usefixtures("rival")

WHO = """python3 -c "import sys; print('-- prefix=<' + sys.prefix + '>')" """


def test_a_projects_own_name_for_python_3(box):
    body = """
        if(NOT DEFINED PYTHON3_EXECUTABLE)
          set(PYTHON3_EXECUTABLE /usr/bin/python3)
        endif()
        show(PYTHON3_EXECUTABLE)
    """
    project(box, body)
    assert shown(pin(box)) == {"PYTHON3_EXECUTABLE": str(PYTHON)}


@pytest.mark.parametrize("cmake", CMAKES)
def test_a_module_included_by_its_full_path(box, cmake):
    box.use(cmake, first=[RIVAL.parent])
    body = """
        set(Python3_FIND_COMPONENTS Development)
        include(${CMAKE_ROOT}/Modules/FindPython3.cmake)
        include(${CMAKE_ROOT}/Modules/FindPythonLibs.cmake)
        show(Python3_LIBRARIES PYTHON_LIBRARIES)
    """
    project(box, body, minimum="3.10", languages="C")
    assert list(shown(pin(box)).values()) == [str(LIBRARY)] * 2


def test_naming_this_machines_system_does_not_open_the_pin(box):
    project(box, f"set(Python_EXECUTABLE {RIVAL})\nfind_package(Python)")
    assert "would mix two Pythons" in flat(
        pin(box, f"-DCMAKE_SYSTEM_NAME={platform.system()}", status=1)
    )


@pytest.mark.parametrize("complaint", ["Unknown option: -I", "no"])
def test_an_interpreter_that_cannot_be_probed_is_not_python_2(box, complaint):
    refusal = f"if sys.argv[1] == '-I': print({complaint!r}, file=sys.stderr); sys.exit(2)"
    wrapper = box.wrapper("wrapper", RIVAL, first=refusal)
    project(box, f"set(Python_EXECUTABLE {wrapper})\nfind_package(Python)")
    assert "cannot be probed" in flat(pin(box, status=1))


def test_an_entry_with_a_hyphen_follows_a_switch(box):
    body = 'find_package(Python3)\nset(my-proj_SITE ${Python3_SITEARCH} CACHE PATH "")'
    project(box, body + '\nset(site "${my-proj_SITE}")\nshow(site)')
    pin(box, python=RIVAL)
    assert shown(pin(box)) == {"site": str(site_of(WANTED, "3.9"))}


@pytest.mark.parametrize(
    "damage", [pytest.param("run bit", marks=pytest.mark.posix("Windows has none")), "deleted"]
)
def test_damaged_stand_ins_are_repaired(box, damage):
    project(box, f"execute_process(COMMAND {WHO})")
    pin(box, python=BASE)
    for file in (box.root / "build/.samepy/bin").iterdir():
        file.chmod(0o644) if damage == "run bit" else file.unlink()
    assert shown(pin(box, python=BASE)) == {"prefix": str(BASE)}


def test_a_switch_without_samepy_is_refused(box):
    project(box, "find_package(Python3)\nfind_package(Python)")
    copy = shutil.copy(SAMEPY, box.root / SAMEPY.name)
    box.run(copy, "cmake", "--python", WANTED, "-S", "src", "-B", "build")
    (box.root / SAMEPY.name).unlink()
    result = box.run("cmake", "build", f"-DPython3_EXECUTABLE={RIVAL}", status=1)
    assert "only samepy can switch" in flat(result)
    box.run("cmake", "build", f"-DPython3_EXECUTABLE={PYTHON}")


def test_a_pin_that_the_project_displaces_is_reported(box):
    box.write("src/CMakeLists.txt", 'set(CMAKE_PROJECT_INCLUDE_BEFORE "")\nproject(p NONE)\n')
    assert "the pin was not loaded" in pin(box).stderr


@pytest.mark.parametrize("cmake", CMAKES)
@pytest.mark.posix("the lab for Windows has no pkg-config")
def test_pkg_config_gives_this_python_here_and_in_a_sub_build(box, cmake):
    box.use(cmake, first=[RIVAL.parent])
    check = """
        find_package(PkgConfig REQUIRED)
        pkg_check_modules(HDR REQUIRED python3)
        pkg_check_modules(EMBED REQUIRED IMPORTED_TARGET python3-embed>=3.6)
        show(HDR_INCLUDE_DIRS HDR_LIBRARIES EMBED_LINK_LIBRARIES)
    """
    project(box, check, name="inner", languages="C")
    external = f'ExternalProject_Add(inner SOURCE_DIR {box.root}/inner INSTALL_COMMAND "")'
    project(box, f"{check}\ninclude(ExternalProject)\n{external}", languages="C")
    expected = {
        "HDR_INCLUDE_DIRS": str(HEADERS),
        "HDR_LIBRARIES": "",
        "EMBED_LINK_LIBRARIES": str(LIBRARY),
    }
    assert shown(pin(box)) == shown(box.run("cmake", "--build", "build")) == expected
    assert shown(pin(box, python=RIVAL))["HDR_INCLUDE_DIRS"] == str(headers_of("3.12"))


@LINUX_LAB
def test_pkg_config_does_not_lend_another_pythons_library(box):
    project(box, "find_package(PkgConfig)\npkg_check_modules(E python3-embed)\nshow(E_FOUND)")
    assert shown(pin(box, python=lab.python("3.15"))) == {"E_FOUND": ""}


@pytest.mark.parametrize("cmake", CMAKES)
@pytest.mark.parametrize("component", [[], ["--component", "docs"]])
def test_an_install_step_runs_the_pinned_python(box, cmake, component):
    box.use(cmake, first=[RIVAL.parent])
    box.write(
        "src/sub/CMakeLists.txt", f"install(CODE [[execute_process(COMMAND {WHO})]] COMPONENT docs)"
    )
    project(box, "add_subdirectory(sub)\nget_cmake_property(all COMPONENTS)\nshow(all)")
    assert shown(pin(box)) == {"all": "docs"}
    assert shown(box.samepy("cmake", "--install", "build", *component)) == {"prefix": str(WANTED)}
    assert shown(box.run("ninja", "-C", "build", "install")) == {"prefix": str(WANTED)}


@pytest.mark.parametrize("cmake", CMAKES)
def test_a_cmake_that_execute_process_starts_has_the_environment(box, cmake):
    box.use(cmake, first=[RIVAL.parent])
    inner = "find_package(Python3 COMPONENTS Interpreter Development)\nshow(Python3_LIBRARIES)"
    project(box, inner, "inner", languages="C")
    body = f"""
        execute_process(
          COMMAND ${{CMAKE_COMMAND}} -S {box.root}/inner -B ${{CMAKE_BINARY_DIR}}/inner
          RESULT_VARIABLE status
        )
        execute_process(COMMAND ${{CMAKE_COMMAND}} -E echo "a;b" "" [[${{c}} \\d "e"]] OUTPUT_VARIABLE said
          OUTPUT_STRIP_TRAILING_WHITESPACE)
        message(STATUS "said=<${{status}} ${{said}}>")
    """
    project(box, body)
    assert list(shown(pin(box)).values()) == [str(LIBRARY), '0 a;b  ${c} \\d "e"']


def test_a_project_that_wraps_execute_process_too(box):
    body = f"""
        function(execute_process)
          _execute_process(${{ARGV}})
        endfunction()
        execute_process(COMMAND python3 {box.write("v.py", "print('-- ran=<yes>')")})
    """
    project(box, body)
    assert shown(pin(box)) == {"ran": "yes"}


def test_tests_and_launchers_of_a_subdirectory(box):
    launcher = launcher_in(box)
    sub = f"""
        add_test(NAME who COMMAND {WHO})
        add_custom_target(t ALL COMMAND {WHO} VERBATIM)
        set_property(TARGET t PROPERTY RULE_LAUNCH_CUSTOM {launcher})
    """
    box.write("src/sub/CMakeLists.txt", sub)
    project(box, "enable_testing()\nadd_subdirectory(sub)")
    for _ in range(2):
        pin(box)
        assert shown(box.run("ninja", "-C", "build")) == {"prefix": str(WANTED)}
        assert f"prefix=<{WANTED}>" in box.run("ctest", "-V", cwd=box.root / "build/sub").stdout


USES_ENTRY = """
set(EXTRA "" CACHE PATH "")
set(UNUSED "" CACHE PATH "")
file(WRITE ${CMAKE_BINARY_DIR}/a.c "")
add_library(headers INTERFACE)
target_include_directories(headers INTERFACE ${EXTRA})
add_library(a STATIC ${CMAKE_BINARY_DIR}/a.c)
target_link_libraries(a PRIVATE headers)
"""


def test_a_foreign_entry_from_a_plain_run_stops_the_build(box):
    project(box, USES_ENTRY.replace('a.c ""', 'a.c "#include <Python.h>"'), languages="C")
    pin(box, f"-DEXTRA={HEADERS}", f"-DUNUSED={headers_of('3.12')}")
    box.samepy("cmake", "--build", "build")
    box.run("cmake", "build", f"-DEXTRA={headers_of('3.12')}")
    assert "mixed-pythons" in box.samepy("cmake", "--build", "build", status=1).stderr
    pin(box, "--allow-mixed")
    assert "mixed-pythons" in box.samepy("cmake", "--build", "build").stderr


def test_a_configure_under_run_gets_the_verdict(box):
    project(box, USES_ENTRY, languages="C")
    configure = ["cmake", "-S", "src", "-B", "build", f"-DEXTRA={headers_of('3.12')}"]
    result = box.samepy("run", "--python", WANTED, "--", *configure, status=1)
    assert "mixed-pythons" in result.stderr
    box.samepy("run", "--python", WANTED, "--allow-mixed", "--", *configure)


def test_a_pin_survives_a_zip_round_trip(box):
    project(box, f"add_custom_target(t ALL COMMAND {WHO} VERBATIM)")
    pin(box, python=BASE)
    archive = shutil.make_archive(box.root / "saved", "zip", box.root / "build")
    shutil.rmtree(box.root / "build")
    with zipfile.ZipFile(archive) as saved:
        saved.extractall(box.root / "build")
    box.run("cmake", "build")
    assert shown(box.run("cmake", "--build", "build")) == {"prefix": str(BASE)}


def test_a_large_build_keeps_its_tests_and_its_own_launchers_pinned(box):
    script = box.write("ran.py", "import sys; print('RAN', sys.version)")
    for index in range(300):
        box.write(f"src/d{index}/CMakeLists.txt", "")
    last = f"""
        set_property(DIRECTORY PROPERTY RULE_LAUNCH_CUSTOM {launcher_in(box)})
        add_custom_target(last ALL COMMAND python3 {script})
        add_test(NAME last COMMAND python3 {script})
    """
    box.write("src/d299/CMakeLists.txt", last)
    project(box, "enable_testing()\nforeach(n RANGE 299)\nadd_subdirectory(d${n})\nendforeach()")
    for _ in range(2):
        pin(box)
        assert "RAN 3.9" in box.run("cmake", "--build", "build").stdout
        assert "RAN 3.9" in box.run("ctest", "-V", "--test-dir", "build").stdout


def test_a_dead_shim_that_is_named_for_python_2_is_left_to_cmake(box):
    shim = box.program("shims/python2", "sys.exit(127)")
    body = f"set(PYTHON_EXECUTABLE {shim})\nfind_package(PythonInterp 2.7)\nshow(PYTHON_EXECUTABLE)"
    project(box, body)
    assert shown(pin(box)) == {"PYTHON_EXECUTABLE": str(shim)}
