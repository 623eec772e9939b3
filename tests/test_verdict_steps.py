"""Custom commands, tests and install steps that use another Python, and the compiler's own arguments."""

import shutil

import lab
import pytest
from doctoring import MODULE, A, B, configure, faults, mend, project
from pinning import BASE, PYTHON, python_of
from support import Text
from systems import HERE
from test_verdict import GENERATORS, OTHER_HEADERS, elf, is_sound, stops, targets, verdict

OTHER = B.as_posix()
STEPS = {
    "chdir": f"add_custom_target(t COMMAND ${{CMAKE_COMMAND}} -E chdir . {OTHER} -V)",
    "shell": f'add_custom_target(t COMMAND sh -c "cd .; {OTHER} -V" VERBATIM)',
    "argument": f"add_custom_target(t COMMAND tool --python={OTHER})",
    "versioned": "add_custom_target(t COMMAND python3.12 -V)",
    "test": f"enable_testing()\nadd_test(NAME [[a test]] COMMAND {OTHER} -V)",
    "install": f'install(CODE "execute_process(COMMAND {OTHER} -m compileall .)")',
}


@pytest.mark.parametrize("generator", GENERATORS)
@pytest.mark.parametrize("step", STEPS)
def test_a_step_that_runs_another_python_is_a_warning(box, step, generator):
    project(box, STEPS[step])
    printed, output = verdict(box, "-G", generator)
    assert printed == ["warning[mixed-pythons]"]
    assert "Python 3.12" in output


@pytest.mark.posix("Windows' folder of headers is told only by what it holds")
def test_a_command_that_compiles_with_other_headers_stops_it(box):
    project(box, f"add_custom_target(t COMMAND cc -shared -I{OTHER_HEADERS} hello.c)")
    assert "`t` uses the headers of CPython 3.12" in stops(box, "mixed-pythons")


@pytest.mark.parametrize("generator", GENERATORS)
def test_steps_that_only_look_foreign(box, generator):
    body = f"""
        find_package(Python3 REQUIRED)
        find_program(UNUSED {B.name} PATHS {B.parent.as_posix()} NO_DEFAULT_PATH REQUIRED)
        add_custom_target(said COMMAND ${{CMAKE_COMMAND}} -E echo {OTHER})
        add_custom_target(folder COMMAND ${{CMAKE_COMMAND}} -E make_directory python3.12)
        add_custom_target(later COMMAND ${{CMAKE_SOURCE_DIR}}/venv/bin/python3.12 -V)
        add_custom_target(own COMMAND sh -c "python3 -V" COMMAND {A.as_posix()} -V VERBATIM)
        enable_testing()
        add_test(NAME python3.12 COMMAND python3 -V)
        install(CODE "execute_process(COMMAND {A.as_posix()} -V)")
    """
    project(box, body)
    assert is_sound(box, "-G", generator)


@pytest.mark.posix("Windows' folder of headers is told only by what it holds")
def test_the_fix_for_flags_that_a_bare_python_gave_a_command(box):
    box.use(first=[B.parent])
    body = """
        find_package(Python3 REQUIRED)
        set(code "import sysconfig as s; print(s.get_path('include'), end='')")
        execute_process(COMMAND python3 -c "${code}" OUTPUT_VARIABLE headers)
        add_custom_target(t COMMAND cc -shared -I${headers} hello.c)
    """
    project(box, body)
    configure(box, f"-DPython3_EXECUTABLE={A}")
    mend(box, faults(box, "build")["mixed-pythons"])
    assert faults(box, "build") == {}


@pytest.mark.parametrize(
    "body",
    [
        "set(Python3_EXECUTABLE /absent/python)\nfind_package(Python3)",
        "set(CMAKE_CROSSCOMPILING ON)\nfind_package(Python3 COMPONENTS Interpreter Development)",
    ],
)
def test_a_search_whose_result_nothing_uses(box, body):
    project(box, body)
    assert is_sound(box)


def test_a_bare_python_in_an_install_step_is_said(box):
    project(box, 'install(CODE "execute_process(COMMAND python -V)")')
    printed, output = verdict(box)
    assert printed == ["warning[unpinned-command]"]
    assert "install with `samepy cmake --install`" in output
    assert "Python 3.9" in box.samepy("cmake", "--install", "build").output


@pytest.mark.posix("no Python for Windows has a versioned command")
def test_a_python_that_is_found_by_its_own_name_and_not_used(box):
    box.use(first=[B.parent])
    project(box, "find_package(Python3 REQUIRED)\nfind_program(OTHER python3.12 REQUIRED)")
    configure(box, f"-DPython3_EXECUTABLE={A}")
    assert faults(box, "build") == {}


def test_the_fix_replaces_the_entry_that_a_test_runs(box):
    project(box, "enable_testing()\nadd_test(NAME t COMMAND ${RUNNER} -V)")
    mend(box, verdict(box, f"-DRUNNER={OTHER}")[1])
    assert faults(box, "build") == {}
    assert PYTHON.as_posix() in Text((box.root / "build/CTestTestfile.cmake").read_text())


@pytest.mark.parametrize("runner", ["${RUNNER}", "pytest"])
def test_a_test_runner_of_another_environment(box, runner):
    own, other = box.venv("own", "3.9"), box.venv("other")
    box.program(other / HERE.scripts / "pytest", "", python=python_of(other))
    box.put_first(other / HERE.scripts)
    project(
        box, f"find_program(RUNNER pytest)\nenable_testing()\nadd_test(NAME t COMMAND {runner})"
    )
    printed, output = verdict(box, python=own)
    assert printed == ["warning[foreign-package]"]
    # No command of samepy's can end it until this Python has one.
    assert "fix:" not in output
    box.program(own / HERE.scripts / "pytest", "", python=python_of(own))
    mend(box, "fix:" + output.split("and then:")[1].splitlines()[0])
    assert faults(box, "build") == {}


def test_the_fix_for_a_tool_reaches_the_sub_build(box):
    own, other = box.venv("own", "3.9"), box.venv("other")
    for venv in (own, other):
        code = f"print('ran in {venv.name}')"
        box.program(venv / HERE.scripts / "pytest", code, python=python_of(venv))
    external = 'ExternalProject_Add(in SOURCE_DIR ${CMAKE_SOURCE_DIR}/in BUILD_ALWAYS ON INSTALL_COMMAND "")'
    project(box, f"find_package(Python3 REQUIRED)\ninclude(ExternalProject)\n{external}")
    inner = "find_program(PYTEST pytest)\nadd_custom_target(check ALL COMMAND ${PYTEST})"
    box.write(
        "src/in/CMakeLists.txt", f"cmake_minimum_required(VERSION 3.18)\nproject(in NONE)\n{inner}"
    )
    box.put_first(other / HERE.scripts)
    configure(box, f"-DPython3_EXECUTABLE={python_of(own)}")
    assert "ran in other" in box.run("cmake", "--build", "build").output
    mend(box, faults(box, "build")["foreign-package"])
    assert "ran in own" in box.run("cmake", "--build", "build").output


def test_a_bare_python_behind_a_wrapper_in_a_build_with_no_pin(box):
    command = "add_custom_target(t COMMAND ${CMAKE_COMMAND} -E chdir . python3 -V)"
    project(box, f"find_package(Python3 REQUIRED)\n{command}")
    configure(box, f"-DPython3_EXECUTABLE={A}")
    assert list(faults(box, "build")) == ["unpinned-command"]


def test_the_fix_is_for_the_python_that_was_passed(box):
    copy = 'set(PYTHON_EXECUTABLE ${Python_EXECUTABLE} CACHE PATH "")'
    project(box, f"find_package(Python REQUIRED)\n{copy}")
    configure(box, f"-DPython3_EXECUTABLE={A}", env={"VIRTUAL_ENV": lab.venv("3.12")})
    mend(box, faults(box, "build")["ignored-request"])
    assert faults(box, "build", "--python", A) == {}


@pytest.mark.parametrize("generator", GENERATORS)
def test_the_compilers_own_arguments(box, generator):
    targets(box, {})
    output = stops(box, "mixed-pythons", "-G", generator, env={"CC": f"gcc -I{OTHER_HEADERS}"})
    assert "--fresh" in output
    assert "fix:" not in output


def test_the_compilers_implicit_folders(box):
    """CMake leaves such a folder off the command line, even where the project names it."""
    body = f"""
        find_package(Python3 REQUIRED)
        add_library(hello MODULE hello.c)
        set_target_properties(hello PROPERTIES PREFIX "" SUFFIX .${{Python3_SOABI}}.so)
        target_include_directories(hello PRIVATE {OTHER_HEADERS})
    """
    box.env["C_INCLUDE_PATH"] = OTHER_HEADERS
    project(box, body, "C")
    assert "C_INCLUDE_PATH" in stops(box, "mixed-pythons")
    project(box, MODULE + "add_executable(plain hello.c)", "C")
    assert is_sound(box)


@elf
def test_a_folder_of_links_is_the_python_behind_it(box):
    """As Nix's `withPackages` makes it. The wrapper starts the real Python under its own name."""
    farm = box.root / "farm"
    for folder in ("bin", "lib"):
        (farm / folder).mkdir(parents=True)
    for name in ("include", "lib/python3.9", "lib/libpython3.9.so"):
        (farm / name).symlink_to(BASE / name)
    main = f'int main(int n, char **v) {{ v[0] = "{farm}/bin/python3"; execv("{A}", v); }}'
    box.run("cc", box.write("main.c", f"#include <unistd.h>\n{main}"), "-o", farm / "bin/python3")
    targets(box, {})
    assert is_sound(box, python=farm)
    box.samepy("cmake", "--build", "build")
    shutil.rmtree(box.root / "build")
    configure(box, f"-DPython3_EXECUTABLE={farm}/bin/python3")
    assert faults(box, "build") == faults(box, "build", "--python", farm) == {}
