"""A pinned build gives what plain CMake gives with that Python's environment active."""

import os
import shutil

import lab
import pytest
from pinning import (
    BASE,
    CMAKES,
    HEADERS,
    LIBRARY,
    MAKEFILES,
    PYTHON,
    RIVAL,
    WANTED,
    pin,
    project,
    shown,
    site_of,
)

pytestmark = [pytest.mark.usefixtures("rival"), pytest.mark.posix("activation is a shell's")]

WHO = """python3 -c "import sys; print('-- prefix=<' + sys.prefix + '>')" """


def as_plain(box, *arguments, build=False, python=WANTED):
    """What the project shows, which must be the same both ways. Another venv is active for the pin."""
    active = {"PATH": f"{python}/bin:{box.env['PATH']}"}
    active |= {"VIRTUAL_ENV": python} if python == WANTED else {}
    plain = shown(box.run("cmake", "-S", "src", "-B", "build", *arguments, env=active))
    plain |= shown(box.run("cmake", "--build", "build", env=active)) if build else {}
    shutil.rmtree(box.root / "build")
    other = {"VIRTUAL_ENV": lab.venv("3.12")}
    result = pin(box, *arguments, python=python, env=other)
    assert "samepy: " not in result.stderr.replace("\nsamepy: conf", "").removeprefix("samepy: ")
    pinned = shown(result) | (
        shown(box.run("cmake", "--build", "build", env=other)) if build else {}
    )
    assert pinned == plain
    return pinned


GUARD = """
if(NOT Python3_EXECUTABLE)
  find_package(Python3 COMPONENTS Interpreter Development.Module)
endif()
"""
GUARDED = {"Python3_FOUND": "TRUE", "Python3_INCLUDE_DIRS": str(HEADERS)}
SHOW_GUARDED = f"\nshow({' '.join(GUARDED)})"


@pytest.mark.parametrize(
    "way",
    [
        GUARD,
        "include(cmake/guard.cmake)",
        "include(${CMAKE_CURRENT_SOURCE_DIR}/../outside/OutsideConfig.cmake)",
        "find_package(Outside REQUIRED PATHS $ENV{OUTSIDE})",
        "find_package(Outside REQUIRED PATHS $ENV{OUTSIDE})\nget_target_property(x Python3::Module TYPE)",
    ],
)
def test_a_guarded_search_runs(box, way):
    box.write("src/cmake/guard.cmake", GUARD * way.startswith("include(cmake"))
    box.env["OUTSIDE"] = str(box.write("outside/OutsideConfig.cmake", GUARD).parent)
    project(box, way + SHOW_GUARDED, languages="C")
    assert as_plain(box) == GUARDED
    assert shown(box.run("cmake", "build")) == GUARDED


def test_a_guard_that_is_added_later_and_a_leftover_beside_it(box):
    project(box, "", languages="C")
    pin(box)
    project(box, f"show(PYTHON_EXECUTABLE){GUARD}{SHOW_GUARDED}", languages="C")
    assert shown(box.run("ninja", "-C", "build")) == {"PYTHON_EXECUTABLE": str(PYTHON), **GUARDED}


def test_a_guarded_search_runs_under_a_preset_and_an_initial_cache(box):
    source = project(box, GUARD + SHOW_GUARDED, languages="C")
    box.samepy("pin", "--python", WANTED, "--preset", "py", cwd=source)
    assert shown(box.run("cmake", "--preset", "py", cwd=source)) == GUARDED
    script = box.samepy("pin", "--python", WANTED).stdout.strip()
    assert shown(box.run("cmake", "-C", script, "-S", "src", "-B", "build")) == GUARDED


def test_a_search_for_python_2_finds_it(box):
    box.put_first(box.write("old/python2", "#!/bin/sh\nexit 2\n", executable=True).parent)
    project(box, "find_program(PYTHON_EXECUTABLE python2 REQUIRED)\nshow(PYTHON_EXECUTABLE)")
    assert as_plain(box) == {"PYTHON_EXECUTABLE": f"{box.root}/old/python2"}


def test_commands_that_the_project_wraps_and_variables_that_it_rewrites(box):
    box.write("src/e.c", "int main(void) { return 0; }")
    body = r"""
        function(_execute_process)
          execute_process(${ARGN})
        endfunction()
        function(add_executable name)
          _add_executable(${name} ${ARGN})
          target_compile_options(${name} PRIVATE -Wall)
        endfunction()
        add_executable(e e.c)
        _execute_process(COMMAND ${CMAKE_COMMAND} -E echo "-- helper=<ran>")
        execute_process(COMMAND ${CMAKE_COMMAND} -version ERROR_VARIABLE errors OUTPUT_QUIET)
        find_program(PY python3)
        set(PY "\${PYTHON:-${PY}}")
        show(errors PY)
    """
    project(box, body, languages="C")
    assert as_plain(box)["helper"] == "ran"


@pytest.mark.parametrize("cmake", CMAKES)
def test_policies_stay_the_projects(box, both_paths, cmake):
    box.use(cmake)
    box.write("src/m.c", "int main(void) { return 0; }")
    body = """
        find_package(PythonLibs REQUIRED)
        find_package(Python3 REQUIRED)
        python_add_module(m m.c)
        add_executable(tool m) # CMP0115 is OLD, so this is m.c
        cmake_policy(GET CMP0094 policy)
        show(policy)
    """
    project(box, body, minimum="3.10", languages="C")
    given = [f"-DPYTHON_INCLUDE_DIR={HEADERS}", f"-DPYTHON_LIBRARY={LIBRARY}"]
    assert as_plain(box, *given) == {"policy": ""}


@pytest.mark.parametrize("python", [WANTED, BASE])
def test_the_environment_has_only_what_activation_gives(box, python):
    names = "VIRTUAL_ENV PKG_CONFIG_PATH CMAKE_PREFIX_PATH PYO3_PYTHON"
    body = f"""
        find_package(Python3 REQUIRED)
        find_package(Python3 REQUIRED)
        foreach(name {names})
          if(DEFINED ENV{{${{name}}}})
            message(STATUS "${{name}}=<$ENV{{${{name}}}}>")
          endif()
          add_custom_target(${{name}} ALL COMMAND sh -c "echo \\"-- in.${{name}}=<$${{${{name}}-unset}}>\\"" VERBATIM)
        endforeach()
    """.replace("$${${name}-unset}", "\\${${name}-unset}")
    project(box, body)
    found = as_plain(box, build=True, python=python)
    assert found["in.PKG_CONFIG_PATH"] == "unset" and ("VIRTUAL_ENV" in found) == (python == WANTED)


def test_a_command_keeps_the_environment_that_an_earlier_one_has_made(box):
    body = f"""
        add_custom_target(t ALL COMMAND python3 -m venv --without-pip own
          COMMAND . own/bin/activate COMMAND {WHO} VERBATIM)
    """
    project(box, body)
    assert as_plain(box, build=True) == {"prefix": f"{box.root}/build/own"}


@pytest.mark.parametrize("command", ["-rm absent", "@true", "${quiet}true"])
def test_makes_own_marks_before_a_command(box, command):
    project(
        box,
        f'set(quiet @)\nadd_custom_target(t ALL COMMAND {command} COMMAND echo "-- t=<ran>" VERBATIM)',
    )
    assert as_plain(box, "-G", MAKEFILES, build=True) == {"t": "ran"}


def test_a_superbuild_that_forwards_its_cache(box):
    project(
        box,
        "find_package(Python3 COMPONENTS Development)\nshow(hooked)",
        name="inner",
        languages="C",
    )
    body = f"""
        get_cmake_property(all CACHE_VARIABLES)
        foreach(name ${{all}})
          get_property(type CACHE ${{name}} PROPERTY TYPE)
          if(NOT type MATCHES "INTERNAL|STATIC")
            list(APPEND forward "-D${{name}}:STRING=${{${{name}}}}")
          endif()
        endforeach()
        include(ExternalProject)
        ExternalProject_Add(a SOURCE_DIR {box.root}/inner INSTALL_COMMAND "" CMAKE_CACHE_ARGS ${{forward}})
        ExternalProject_Add(b SOURCE_DIR {box.root}/inner INSTALL_COMMAND "" CMAKE_ARGS ${{forward}})
    """
    project(box, body)
    hook = box.write("hook.cmake", "list(APPEND hooked once)")
    assert as_plain(box, f"-DCMAKE_PROJECT_INCLUDE_BEFORE={hook}", build=True) == {"hooked": "once"}


@pytest.mark.parametrize("cmake", CMAKES)
@pytest.mark.parametrize("how", ["samepy", "plain"])
def test_no_variable_is_read_uninitialized(box, both_paths, cmake, how):
    box.use(cmake)
    box.write("src/m.c", "")
    body = f"""
        find_package(Python3 3.6 REQUIRED COMPONENTS Interpreter Development NumPy)
        find_package(Python COMPONENTS Development.Module)
        find_package(PythonInterp)
        find_package(PythonLibs)
        include(FindPython3)
        find_package(nanobind QUIET)
        find_package(PkgConfig)
        Python3_add_library(m MODULE WITH_SOABI m.c)
        include(ExternalProject)
        ExternalProject_Add(a SOURCE_DIR {box.root}/src CONFIGURE_COMMAND ${{CMAKE_COMMAND}} <SOURCE_DIR>)
        enable_testing()
        add_test(NAME t COMMAND python3 -V)
        set(Python_ROOT_DIR {BASE})
        find_package(Python)
    """
    project(box, body, languages="C CXX")
    result = pin(box, "--warn-uninitialized")
    if how == "plain":
        result = box.run("cmake", "build", "--warn-uninitialized")
    assert "uninitialized variable" not in result.stderr, result.stderr


def test_a_package_in_the_install_prefix_stays_that_copy(box):
    shutil.copytree(site_of(lab.venv("3.12"), "3.12") / "pybind11/share", box.root / "usr/share")
    shutil.copytree(
        site_of(lab.venv("3.12"), "3.12") / "pybind11/include", box.root / "usr/include"
    )
    body = "find_package(Python COMPONENTS Interpreter Development.Module)\n"
    project(
        box, body + "find_package(pybind11 CONFIG REQUIRED)\nshow(pybind11_DIR)", languages="CXX"
    )
    found = as_plain(box, f"-DCMAKE_INSTALL_PREFIX={box.root}/usr")
    assert found == {"pybind11_DIR": f"{box.root}/usr/share/cmake/pybind11"}


def test_a_cross_build_gets_the_projects_own_venv(box):
    own = box.venv("own", "3.9")
    body = f"set(ENV{{VIRTUAL_ENV}} {own})\nset(Python3_FIND_VIRTUALENV ONLY)\n"
    project(box, body + "find_package(Python3 REQUIRED)\nshow(Python3_SITELIB)")
    found = as_plain(box, "-DCMAKE_SYSTEM_NAME=Generic", python=BASE)
    assert found == {"Python3_SITELIB": str(site_of(own, "3.9"))}


@pytest.mark.linux("the target's data are for Linux")
def test_a_python_that_describes_the_target_as_yoctos_does(box):
    target = lab.target("conda-aarch64")
    data = next(target.glob("lib/python3.12/_sysconfigdata__*.py")).read_text()
    box.write("data/_sysconfigdata_target.py", data)
    box.env |= {
        "_PYTHON_SYSCONFIGDATA_NAME": "_sysconfigdata_target",
        "PYTHONPATH": f"{box.root}/data",
    }
    body = "find_package(Python3 REQUIRED COMPONENTS Interpreter Development.Module)\nshow(Python3_SOABI Python3_INCLUDE_DIRS)"
    project(box, body, languages="C")
    cross = ["-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_SYSTEM_PROCESSOR=aarch64"]
    cross += ["-DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc", f"-DPython3_EXECUTABLE={RIVAL}"]
    cross += [f"-DPython3_INCLUDE_DIR={target}/include/python3.12"]
    found = as_plain(box, *cross, python=RIVAL.parent.parent)
    assert found["Python3_INCLUDE_DIRS"] == f"{target}/include/python3.12"


def test_the_library_that_cibuildwheel_names_for_another_processor(box):
    library = box.write("arm64/libs/python39.lib", "")
    box.env["DIST_EXTRA_CONFIG"] = str(
        box.write("extra.cfg", f"[build_ext]\r\nlibrary_dirs={library.parent}\r\n")
    )
    body = "find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)\n"
    project(box, body + "show(Python_LIBRARY Python_INCLUDE_DIRS)", languages="C")
    found = as_plain(box, f"-DPython_LIBRARY={library}")
    assert found == {"Python_LIBRARY": str(library), "Python_INCLUDE_DIRS": str(HEADERS)}


@pytest.mark.parametrize("cmake", CMAKES)
def test_tests_run_from_any_directory_of_a_build_that_was_carried_off(box, cmake):
    box.use(cmake, first=[RIVAL.parent])
    who = box.write("who.py", "import sys; print(sys.prefix, file=open('ran', 'w'))")
    listed = box.write("listed.cmake", f"add_test(listed python3 {who})")
    box.write("src/a/b/CMakeLists.txt", f"add_test(NAME added COMMAND python3 {who})")
    box.write(
        "src/found/CMakeLists.txt", f"set_property(DIRECTORY PROPERTY TEST_INCLUDE_FILES {listed})"
    )
    project(box, "enable_testing()\nadd_subdirectory(a/b)\nadd_subdirectory(found)")
    pin(box)
    shutil.copytree(box.root / "build", box.root / "moved", ignore=shutil.ignore_patterns(".*"))
    shutil.rmtree(box.root / "build")
    # CMake 3.18 has no hook at the end of a configure, so there only the top is reached.
    for start in [""] if cmake == "3.18" else ["", "a/b", "found"]:
        assert "100% tests passed" in box.run("ctest", cwd=box.root / "moved" / start).stdout
        for record in box.root.glob("moved/**/ran"):
            assert record.read_text() == f"{WANTED}\n"
            record.unlink()


def test_a_build_that_was_copied_without_hidden_files_gets_its_pin_back(box):
    project(box, f"add_custom_target(t ALL COMMAND {WHO} VERBATIM)")
    pin(box)
    shutil.rmtree(box.root / "build/.samepy")
    assert shown(box.samepy("cmake", "--build", "build")) == {"prefix": str(WANTED)}


def test_a_build_folder_with_a_colon(box):
    project(box, f"add_custom_target(t ALL COMMAND {WHO} VERBATIM)")
    box.samepy("cmake", "--python", BASE, "-S", "src", "-B", "12:30")
    assert shown(box.run("cmake", "--build", "12:30")) == {"prefix": str(BASE)}


@pytest.mark.parametrize("cmake", [*CMAKES, "3.31"])
def test_the_pin_outlasts_a_change_of_compiler(box, cmake):
    box.use(cmake, first=[RIVAL.parent])
    body = f"find_package(PythonLibs)\nshow(PYTHON_INCLUDE_DIRS)\nadd_custom_target(t ALL COMMAND {WHO} VERBATIM)"
    project(box, body, languages="C")
    pin(box)
    result = box.samepy("cmake", "build", "-DCMAKE_C_COMPILER=/usr/bin/gcc")
    assert shown(result) == {"PYTHON_INCLUDE_DIRS": str(HEADERS)}
    assert shown(box.run("cmake", "--build", "build")) == {"prefix": str(WANTED)}


def test_the_pin_outlasts_a_toolchain_that_forces_its_own_hook(box):
    hook = box.write("hook.cmake", "set(hooked yes)")
    toolchain = box.write(
        "tc.cmake", f'set(CMAKE_PROJECT_INCLUDE_BEFORE {hook} CACHE FILEPATH "" FORCE)'
    )
    project(box, f"show(hooked)\nadd_custom_target(t ALL COMMAND {WHO} VERBATIM)")
    pin(box, "--toolchain", toolchain)
    os.utime(box.root / "src/CMakeLists.txt")
    assert shown(box.run("ninja", "-C", "build")) == {"hooked": "yes", "prefix": str(WANTED)}


def test_visual_studios_run_path_starts_with_the_current_python(box):
    """That generator is not to be had here, so the project only claims to have it."""
    body = """
        set(CMAKE_GENERATOR "Visual Studio 17 2022")
        function(report)
          cmake_language(DEFER CALL show CMAKE_MSVCIDE_RUN_PATH)
        endfunction()
        cmake_language(DEFER CALL report)
    """
    project(box, body)
    pin(box, "-DCMAKE_MSVCIDE_RUN_PATH=/mine", python=lab.venv("3.12"))
    ours = f"{WANTED}/bin;{box.root}/build/.samepy/bin"
    assert shown(pin(box)) == {"CMAKE_MSVCIDE_RUN_PATH": f"{ours};/mine"}
    project(box, body + "set(CMAKE_MSVCIDE_RUN_PATH /projects)")
    assert shown(pin(box)) == {"CMAKE_MSVCIDE_RUN_PATH": f"{ours};/projects"}
