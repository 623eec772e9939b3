"""SamePython.cmake under plain CMake: choosing one Python and keeping the families together."""

import re
import shutil
from pathlib import Path

import lab
import pytest
from pinning import (
    BASE,
    HEADERS,
    LIBRARY,
    LINUX_LAB,
    RIVAL,
    RIVAL_BASE,
    SITE,
    abi_tag,
    flat,
    headers_of,
    library_of,
    python_of,
)
from support import Text
from systems import HERE, WINDOWS

MODULE = lab.ROOT / "examples/c/cmake/SamePython.cmake"
FLAGS = ["Python3_EXECUTABLE", "Python_EXECUTABLE", "PYTHON_EXECUTABLE"]
SHOW = """
foreach(family Python3 Python PYTHON)
  message(STATUS "uses ${${family}_EXECUTABLE}")
  message(STATUS "headers ${${family}_INCLUDE_DIRS}")
endforeach()
"""


def project(box, body=None, languages="NONE", minimum="3.18"):
    body = body or "samepy_find_python(3.6 REQUIRED COMPONENTS Interpreter)"
    head = f"cmake_minimum_required(VERSION {minimum})\nproject(demo {languages})\n"
    box.write("src/CMakeLists.txt", f'{head}include("{MODULE.as_posix()}")\n{body}\n{SHOW}')


def configure(box, *arguments, **options):
    result = box.run("cmake", "-S", "src", "-B", "build", *arguments, **options)
    result.words = flat(result)
    return result


def shown(result, what="uses"):
    return set(map(Path, re.findall(rf"^-- {what} ((?:\w:)?[/\\].*)", result.stdout, re.MULTILINE)))


def python3_of(venv):
    """The name by which CMake finds a venv's interpreter."""
    return python_of(venv) if HERE is WINDOWS else venv / "bin/python3"


@pytest.fixture(autouse=True)
def another_python_first(box):
    box.use(first=[lab.python("3.12").parent])


@pytest.mark.parametrize(
    "cmake, flag, locked",
    [
        ("3.18", FLAGS[2], "ON"),
        pytest.param("3.22", FLAGS[1], "OFF", marks=LINUX_LAB),
        (lab.NEWEST, FLAGS[0], "OFF"),
    ],
)
def test_later_searches_of_every_family_agree(box, cmake, flag, locked):
    box.use(cmake, first=[lab.python("3.12").parent])
    box.write("src/first/CMakeLists.txt", "samepy_find_python(3.6 REQUIRED COMPONENTS Interpreter)")
    later = """
        add_subdirectory(first)
        find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
        find_package(PythonLibs REQUIRED)
        find_package(Python3 REQUIRED COMPONENTS Development)
        find_package(Python REQUIRED COMPONENTS Development)
        find_package(PythonInterp REQUIRED)
        foreach(library ${PYTHON_LIBRARIES} ${Python3_LIBRARIES} ${Python_LIBRARIES})
          message(STATUS "library ${library}")
        endforeach()
        samepy_verify()
    """
    project(box, later, "C")
    python = lab.python("3.9")
    result = configure(box, f"-D{flag}={python}", f"-DSAMEPY_VERSION_LOCKED={locked}")
    assert shown(configure(box, "-DSAMEPY_VERSION_LOCKED=OFF")) == shown(result) == {python}
    assert shown(result, "headers") == {HEADERS}
    assert shown(result, "library") == {LIBRARY}


@pytest.mark.parametrize(
    "name, value",
    [
        ("Python_ROOT_DIR", BASE),
        ("Python3_ROOT_DIR", BASE),
        ("PYTHON_INCLUDE_DIR", HEADERS),
        ("PYTHON_LIBRARY", LIBRARY),
    ],
)
def test_any_one_input_chooses_for_all(box, name, value):
    project(box)
    (python,) = shown(configure(box, f"-D{name}={value}"))
    assert python.parent == lab.python("3.9").parent


def test_a_relative_path_and_a_bare_name_are_resolved(box):
    project(box)
    venv = box.venv("my venv é", "3.9")
    result = configure(box, f"-DPython_EXECUTABLE={python_of(venv).relative_to(box.root)}")
    assert shown(result) == {python_of(venv)}
    named = RIVAL if HERE is WINDOWS else RIVAL.with_name("python3.12")
    result = configure(box, f"-DPython_EXECUTABLE={named.name.removesuffix('.exe')}")
    assert shown(result) == {named}


@pytest.mark.parametrize("python, minimum", [("3.9", "3.12"), ("3.14t", "3.18...4.5")])
def test_an_active_venv_wins(box, python, minimum):
    project(box, "samepy_find_python(REQUIRED)\nfind_package(Python REQUIRED)", "C", minimum)
    venv = box.venv(python=python)
    assert shown(configure(box, env={"VIRTUAL_ENV": venv})) == {python3_of(venv)}


def test_a_broken_active_venv_is_named(box):
    project(box)
    result = configure(box, env={"VIRTUAL_ENV": box.root / "gone"}, status=1)
    assert f"The active venv, {box.root}/gone, has no Python" in result.words


def test_path_order_holds_unless_the_version_does_not_suit(box):
    box.use(first=[lab.python("3.9").parent, lab.python("3.12").parent])
    project(box, minimum="3.12")
    assert shown(configure(box)) == {lab.python("3.9")}
    shutil.rmtree(box.root / "build")
    project(box, "samepy_find_python(3.12 REQUIRED)")
    (python,) = shown(configure(box))
    assert python.parent == RIVAL.parent and python.name.startswith(RIVAL.name)


@pytest.mark.parametrize(
    "name, value",
    [
        ("PYTHON_EXECUTABLE", RIVAL),
        ("Python_ROOT_DIR", RIVAL_BASE),
        ("PYTHON_INCLUDE_DIR", headers_of("3.12")),
        ("PYTHON_LIBRARY", library_of("3.12")),
    ],
)
def test_contradictory_inputs_are_refused_by_name(box, name, value):
    project(box)
    other = f"{name}={value}"
    result = configure(box, f"-DPython3_EXECUTABLE={lab.python('3.9')}", f"-D{other}", status=1)
    assert other in result.words
    assert str(lab.python("3.9")) in result.words


def test_two_spellings_of_one_interpreter_do_not_contradict(box):
    project(box)
    venv = box.venv("venv", "3.9", "--copies")
    flags = [f"-DPython3_EXECUTABLE={python3_of(venv)}", f"-DPYTHON_EXECUTABLE={python_of(venv)}"]
    result = configure(box, *flags, f"-DPython_ROOT_DIR={venv}")
    assert shown(result) == {python3_of(venv)}


@pytest.mark.parametrize("cmake", ["3.18", lab.NEWEST])
def test_the_newest_flag_switches_everything(box, cmake):
    box.use(cmake)
    project(box, "samepy_find_python(REQUIRED)\nsamepy_find_bindings(nanobind)", "CXX")
    with (box.root / "src/CMakeLists.txt").open("a") as lists:
        lists.write("samepy_find_bindings(pybind11)\nnanobind_add_stub(s MODULE m OUTPUT m.pyi)")
    old, new = lab.venv("3.9"), lab.venv("3.12")
    configure(box, f"-DPYTHON_EXECUTABLE={python_of(old)}")
    assert shown(configure(box, f"-DPython_EXECUTABLE={python_of(new)}")) == {python_of(new)}
    cache = (box.root / "build/CMakeCache.txt").read_text()
    assert "/3.9/" not in Text(cache)
    assert abi_tag("3.9") not in cache


def test_a_venv_recreated_at_the_same_path_is_noticed(box):
    project(box, "samepy_find_python(REQUIRED Development.Module)", "C")
    venv = box.venv(python="3.9")
    configure(box, f"-DPython3_EXECUTABLE={python_of(venv)}")
    shutil.rmtree(venv)
    assert "which is not a program" in configure(box, status=1).words
    box.venv(python="3.12")
    assert shown(configure(box), "headers") == {headers_of("3.12")}


def test_another_active_venv_takes_over_unless_the_python_was_named(box):
    project(box)
    first, second = box.venv("first"), box.venv("second", "3.9")
    configure(box, env={"VIRTUAL_ENV": first})
    assert shown(configure(box)) == {python3_of(first)}
    result = configure(box, env={"VIRTUAL_ENV": second})
    assert shown(result) == {python3_of(second)}
    assert f"Switching from {python3_of(first)}" in result.words
    configure(box, f"-DPYTHON_EXECUTABLE={python3_of(first)}")
    assert shown(configure(box, env={"VIRTUAL_ENV": second})) == {python3_of(first)}


@pytest.mark.parametrize("cmake", ["3.18", lab.NEWEST])
@pytest.mark.parametrize("flag", [FLAGS[0], FLAGS[2]])
def test_a_build_directory_of_the_deprecated_modules_is_taken_over(box, cmake, flag):
    box.use(cmake, first=[lab.python("3.12").parent])
    project(box, "find_package(PythonInterp 3 REQUIRED)\nfind_package(PythonLibs 3 REQUIRED)", "C")
    configure(box, f"-DCMAKE_PREFIX_PATH={RIVAL_BASE}")
    project(box, "samepy_find_python(REQUIRED Development)\nsamepy_verify()", "C")
    python = lab.python("3.9")
    result = configure(box, f"-D{flag}={python}")
    assert shown(result) == {python}
    assert shown(result, "headers") == {HEADERS}


@pytest.mark.parametrize("cmake", [pytest.param("3.25", marks=LINUX_LAB), lab.NEWEST])
def test_a_python_that_nobody_named_gives_way_to_a_higher_minimum(box, cmake):
    box.use(cmake, first=[lab.python("3.9").parent, lab.python("3.12").parent])
    project(box, "samepy_find_python(${MINIMUM} REQUIRED Development.Module)", "C")
    assert shown(configure(box, "-DMINIMUM=3.8")) == {lab.python("3.9")}
    box.use(cmake, first=[lab.python("3.12").parent])
    assert shown(configure(box)) == {lab.python("3.9")}
    headers = headers_of("3.12")
    assert shown(configure(box, "-DMINIMUM=3.10"), "headers") == {headers}


def test_the_projects_own_cache_entries_survive(box):
    body = """
        set(PYTHON_TESTS a CACHE INTERNAL "")
        set(NB_THREADS b CACHE INTERNAL "")
        samepy_find_python(REQUIRED)
        message(STATUS "kept ${PYTHON_TESTS}${NB_THREADS}")
    """
    project(box, body)
    assert "kept ab" in configure(box).stdout


def test_a_folder_is_no_library(box):
    project(box, languages="C")
    python = lab.python("3.9")
    flags = [f"-DPYTHON_EXECUTABLE={python}", f"-DPYTHON_LIBRARY={LIBRARY.parent}"]
    assert "Name the library itself" in configure(box, *flags, status=1).words


def test_verify_accepts_a_target_and_says_when_it_has_nothing_to_do(box):
    body = """
        samepy_verify()
        samepy_find_python(REQUIRED)
        set(PYTHON_LIBRARIES Python3::Python)
        list(APPEND Python3_LIBRARIES /usr/lib/libutil.so -ldl)
        samepy_verify()
    """
    project(box, body, "C")
    assert configure(box).stdout.count("nothing to verify") == 1


def test_each_forwarded_argument_is_a_definition(box):
    body = """
        samepy_find_python(REQUIRED)
        samepy_forward_args(arguments)
        list(FILTER arguments EXCLUDE REGEX "^-D")
        message(STATUS "others [${arguments}]")
    """
    project(box, body)
    roots = f"-DPython_ROOT_DIR={BASE};/opt"
    assert "others []" in configure(box, roots).stdout


def test_nothing_private_leaks_into_the_project(box):
    body = """
        samepy_find_python(REQUIRED)
        samepy_find_bindings(pybind11)
        get_directory_property(names VARIABLES)
        list(FILTER names INCLUDE REGEX "^(_samepy|python$|hints$|headers$|EXECUTABLE)")
        message(STATUS "leaked [${names}]")
    """
    project(box, body, "CXX")
    result = configure(box, f"-DPython3_EXECUTABLE={python_of(lab.venv('3.12'))}")
    assert "leaked []" in result.stdout
    assert result.stderr == ""


def test_a_parent_project_that_searched_first_keeps_its_results(box):
    box.write("src/sub/CMakeLists.txt", "samepy_find_python(REQUIRED)")
    body = """
        find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
        find_package(pybind11 CONFIG REQUIRED)
        add_subdirectory(sub)
        message(STATUS "suffix ${PYTHON_MODULE_EXTENSION}")
        samepy_verify()
    """
    project(box, body, "CXX")
    pybind11 = SITE / "pybind11"
    first = [f"-DPython_EXECUTABLE={lab.python('3.9')}", f"-Dpybind11_ROOT={pybind11}"]
    for arguments in (first, []):
        assert f"suffix .{abi_tag('3.9')}-" in configure(box, *arguments).stdout


@pytest.mark.parametrize("cmake", ["3.18", lab.NEWEST])
@pytest.mark.parametrize("components", ["", "Development.Module", "Development"])
def test_the_results_are_those_that_were_asked_for(box, cmake, components):
    box.use(cmake, first=[lab.python("3.12").parent])
    show = """
        foreach(name INCLUDE_DIRS LIBRARIES LIBRARY_DIRS Development_FOUND)
          message(STATUS "result ${name} ${Python3_${name}} ${Python_${name}}")
        endforeach()
        if(PYTHON_LIBRARIES AND NOT Python3_LIBRARIES)
          message(STATUS "result ${PYTHON_LIBRARIES}")
        endif()
    """
    request = f"REQUIRED COMPONENTS Interpreter {components}"
    plain = f"find_package(Python3 {request})\nfind_package(Python {request})"
    flags = [f"-D{flag}={lab.python('3.9')}" for flag in FLAGS[:2]]
    results = []
    for search in [plain, f"samepy_find_python({request})"]:
        shutil.rmtree(box.root / "build", ignore_errors=True)
        project(box, search + show, "C")
        for _ in range(2):
            results.append(re.findall(r"-- result .*", configure(box, *flags).stdout))
    assert len(results[0]) == 4 and results == [results[0]] * 4


def with_a_sub_project(box, then):
    """A parent that knows nothing of the module, with 3.9 before 3.12 on PATH."""
    box.use(first=[lab.python("3.9").parent, lab.python("3.12").parent])
    inner = f'project(lib NONE)\ninclude("{MODULE.as_posix()}")\nsamepy_find_python()\n{SHOW}'
    box.write("src/lib/CMakeLists.txt", inner)
    head = "cmake_minimum_required(VERSION 3.18)\nproject(app NONE)\nadd_subdirectory(lib)\n"
    box.write("src/CMakeLists.txt", head + then)


def test_a_sub_project_does_not_decide_for_its_parent(box):
    search = 'find_package(Python3 3.12 REQUIRED)\nmessage(STATUS "parent ${Python3_VERSION}")'
    with_a_sub_project(box, search)
    for _ in range(2):
        result = configure(box)
        assert "parent 3.12" in result.stdout and shown(result) == {lab.python("3.9")}
        box.use(first=[lab.python("3.12").parent])


def test_a_sub_project_that_has_chosen_is_named(box):
    with_a_sub_project(box, "samepy_find_python(3.12 REQUIRED)")
    assert f"chosen in {box.root.as_posix()}/src/lib" in configure(box, status=1).words


def test_verify_names_a_search_that_went_elsewhere(box):
    other = lab.python("3.12")
    box.write(
        "src/sub/CMakeLists.txt",
        f'set(Python_EXECUTABLE "{other}")\nfind_package(Python REQUIRED)',
    )
    project(box, "samepy_find_python(REQUIRED)\nadd_subdirectory(sub)\nsamepy_verify()")
    result = configure(box, f"-DPython3_EXECUTABLE={lab.python('3.9')}", status=1)
    assert f"Python_EXECUTABLE={other} (in {box.root}/src/sub)" in result.words


def test_forwarded_arguments_reach_a_sub_build(box):
    src = box.case("faulty/externalproject-not-forwarded")
    body = """
        samepy_find_python(REQUIRED)
        samepy_forward_args(python)
        include(ExternalProject)
        ExternalProject_Add(inner SOURCE_DIR "${CMAKE_SOURCE_DIR}/inner" CMAKE_ARGS ${python}
                            INSTALL_COMMAND "")
    """
    project(box, body)
    configure(box, f"-DPYTHON_EXECUTABLE={lab.python('3.9')}")
    assert f"inner: {lab.python('3.9')}" in flat(box.run("ninja", "-C", src.parent / "build"))


def test_bindings_come_from_the_named_folder_or_the_interpreter(box):
    project(box, "samepy_find_python(REQUIRED)\nsamepy_find_bindings(pybind11 2.10)", "CXX")
    python = python_of(lab.venv("3.12"))
    result = configure(box, f"-DPython3_EXECUTABLE={python}")
    assert f"Looking for pybind11 in {python} - found 3." in result.words
    named = SITE / "pybind11/share/cmake/pybind11"
    result = configure(box, f"-Dpybind11_DIR={named}")
    assert "Looking for pybind11 in pybind11_DIR - found 2.13.6" in result.stdout
    for arguments in (["-Dpybind11_DIR=/nowhere"], []):
        assert 'pybind11_DIR is "/nowhere"' in configure(box, *arguments, status=1).words


def test_missing_bindings_get_the_install_command_or_the_systems_copy(box):
    project(box, "samepy_find_python(REQUIRED)\nsamepy_find_bindings(nanobind 2.4)", "CXX")
    python = python_of(box.venv())
    result = configure(box, f"-DPython3_EXECUTABLE={python}", status=1)
    assert f'"{python}" -m pip install "nanobind>=2.4,==2.*"' in Text(result.stderr)
    system = SITE
    result = configure(box, f"-DCMAKE_PREFIX_PATH={system}")
    assert "Looking for nanobind on the system - found 2.9.2" in result.stdout


def test_verify_ends_when_a_directory_is_added_below_itself(box):
    body = """
        samepy_find_python(REQUIRED)
        if(NOT again)
          set(again ON)
          add_subdirectory(. again)
          samepy_verify()
          message(STATUS "verified")
        endif()
    """
    project(box, body)
    assert "-- verified" in configure(box).stdout


def test_every_input_that_cmake_documents_is_read_from_both_families(box):
    (manual,) = lab.cmake(lab.NEWEST).parents[1].glob("share/*/Modules/FindPython3.cmake")
    section = manual.read_text("utf-8").split("\nHints\n")[1].split("\nCommands\n")[0]
    inputs = set(re.findall(r"^``Python3_(\w+)``$", section, re.MULTILINE))
    # IronPython's, those that choose no Python, and the one that other tests are about.
    inputs -= {"COMPILER", "DOTNET_LAUNCHER", "ARTIFACTS_INTERACTIVE", "ARTIFACTS_PREFIX"}
    inputs.remove("EXECUTABLE")
    assert len(inputs) >= 13
    project(box)
    for name in sorted(inputs):
        result = configure(box, "--fresh", f"-DPython3_{name}=a", f"-DPython_{name}=b", status=1)
        assert f"contradict each other: Python3_{name}=a Python_{name}=b" in result.words
