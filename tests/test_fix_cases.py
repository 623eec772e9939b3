"""The trees of cases/analyser: what `check` finds in each, and that its fixes change nothing else."""

import re

import lab
import pytest
from fix_harness import WAYS, compare
from pinning import PYTHON, SITE
from support import CASES

UNSAFE = ["--unsafe-fixes"]
UNCHANGED = {way: [] for way in WAYS}
CONFIGURES = pytest.mark.posix("the harness knows the POSIX layout of a Python")

DEPRECATED = "deprecated-module"
FOUND = {
    "catkin-tie-lost": [f"CMakeLists.txt:4 {DEPRECATED}"],
    "deprecated-inside-own-module": [f"cmake/FindPython.cmake:{n} {DEPRECATED}" for n in (1, 2)],
    "distutils-beside-unrelated-guard": [f"CMakeLists.txt:{n} distutils" for n in (4, 5)],
    "duplicate-search": [f"CMakeLists.txt:{n} {DEPRECATED}" for n in (7, 8)],
    "flag-for-other-project": [],
    "leftover-on-the-usual-path": [
        f"CMakeLists.txt:4 {DEPRECATED}",
        "CMakeLists.txt:8 unset-variable",
    ],
    "minimum-bump-breaks-configure": [f"CMakeLists.txt:3 {DEPRECATED}"],
    "own-variable-refusal": [f"CMakeLists.txt:3 {DEPRECATED}"],
    "pybind11-told-to-search-itself": ["CMakeLists.txt:5 mixed-families"],
    "safe-fix-breaks-user-version": [f"CMakeLists.txt:{n} {DEPRECATED}" for n in (4, 5)],
    "sibling-packages": [f"core/cmake/coreConfig.cmake:1 {DEPRECATED}"],
    "skbuild-include-dir-lost": [f"CMakeLists.txt:{n} {DEPRECATED}" for n in (4, 5)],
    "tie-in-sibling-scope": [f"b/CMakeLists.txt:{n} mixed-families" for n in (3, 5)],
    "vendored-readme-and-dead-ci": ["CMakeLists.txt:4 mixed-families"],
    "versioned-name-wins": [f"CMakeLists.txt:3 {DEPRECATED}"],
}


def fixed(box, name, *flags):
    source = box.case(f"analyser/{name}")
    box.samepy("check", "--fix", *flags, cwd=source)
    return source


def results(box, *flags, cmake="3.31", first=(), **options):
    box.use(cmake, first=[*first, lab.python("3.12").parent])
    output = box.run("cmake", "-S", "src", "-B", "build", *flags, **options).stdout
    return re.findall(r"(?m)^-- RESULT (.*)", output)


@pytest.mark.parametrize("name", sorted(it.name for it in (CASES / "analyser").iterdir()))
def test_the_findings(box, name):
    source = box.case(f"analyser/{name}")
    findings = box.json("check", cwd=source, status=int(bool(FOUND[name])))["findings"]
    assert [f"{it['file']}:{it['line']} {it['rule']}" for it in findings] == FOUND[name]
    assert all(it["severity"] == "warning" for it in findings)


@CONFIGURES
@pytest.mark.parametrize(
    "name, fix, flags",
    [
        ("minimum-bump-breaks-configure", UNSAFE, []),
        ("versioned-name-wins", UNSAFE, []),
        ("skbuild-include-dir-lost", UNSAFE, ["-DSKBUILD=ON", "-DPYTHON_INCLUDE_DIR=/opt/headers"]),
    ],
)
def test_a_move_changes_nothing_else(box, name, fix, flags):
    source = box.case(f"analyser/{name}")
    # It names flags, and would be read as one of the project's documents.
    (source / "expected.txt").unlink()
    assert compare(box, fix, flags=flags) == UNCHANGED
    assert "PythonInterp" not in (source / "CMakeLists.txt").read_text()


@CONFIGURES
def test_pybind11_loses_only_the_option_of_its_classic_mode(box):
    box.case("analyser/own-variable-refusal")
    changes = compare(box, UNSAFE, flags=[f"-Dpybind11_ROOT={SITE}/pybind11"])
    assert changes == {way: ["options: - PYBIND11_PYTHONLIBS_OVERWRITE=ON"] for way in WAYS}


@CONFIGURES
def test_the_harness_sees_a_change(box):
    text = """
        cmake_minimum_required(VERSION 3.20)
        project(demo NONE)
        enable_testing()
        find_package(Python3 REQUIRED)
        if(PYTHONINTERP_FOUND)
          option(DOCS "" ON)
          add_test(NAME t COMMAND true)
          add_custom_target(docs ALL COMMAND true)
          install(FILES CMakeLists.txt DESTINATION docs)
        endif()
    """
    box.write("src/CMakeLists.txt", text)
    assert compare(box, []) == UNCHANGED
    parts = {line.split(":")[0] for line in compare(box, UNSAFE)["plain"]}
    assert parts == {"options", "tests", "commands", "install"}


@CONFIGURES
@pytest.mark.parametrize("cmake", ["3.25", lab.NEWEST])
def test_python3_still_wins_over_a_versioned_name(box, cmake):
    top = box.case("analyser/versioned-name-wins") / "CMakeLists.txt"
    top.write_text(top.read_text().replace("3.20", "3.16"))
    box.samepy("check", "--fix", *UNSAFE, cwd=top.parent)
    (box.tools / "python3").symlink_to(lab.python("3.9"))
    (box.tools / "python3.12").symlink_to(lab.python("3.12"))
    assert results(box, cmake=cmake, first=[box.tools]) == [str(box.tools / "python3")]


@CONFIGURES
def test_the_headers_follow_the_interpreter_of_an_outside_package(box):
    fixed(box, "catkin-tie-lost", *UNSAFE)
    search = f'set(PYTHON_EXECUTABLE "{PYTHON}" CACHE FILEPATH "")\nfind_package(PythonInterp)\n'
    box.write("catkin/catkinConfig.cmake", search)
    env = {"VIRTUAL_ENV": lab.venv("3.12")}
    (headers,) = results(box, f"-Dcatkin_DIR={box.root / 'catkin'}", env=env)
    assert headers.endswith("python3.9")


@CONFIGURES
def test_a_tie_reaches_a_sibling_directory(box):
    top = box.case("analyser/tie-in-sibling-scope") / "CMakeLists.txt"
    top.write_text(top.read_text().replace("NONE", "C"))
    first = top.parent / "a/CMakeLists.txt"
    first.write_text(first.read_text().replace("3.11", "3.9"))
    box.samepy("check", "--fix", *UNSAFE, cwd=top.parent)
    a, b = results(box, first=[lab.python("3.12").parent, lab.python("3.9").parent])
    assert a[2:] == b[2:] and "3.9" in a


@CONFIGURES
@pytest.mark.parametrize("kind", ["", "SHARED"])
def test_a_converted_module_is_built_as_before(box, kind):
    text = """
        cmake_minimum_required(VERSION 3.10)
        project(demo C)
        find_package(PythonInterp 3 REQUIRED)
        find_package(PythonLibs 3 REQUIRED)
        include_directories(SYSTEM ${PYTHON_INCLUDE_DIRS})
        set(PYTHON_MODULE_PREFIX _)
        python_add_module(m m.c)
        target_link_libraries(m ${PYTHON_LIBRARIES})
        install(TARGETS m DESTINATION python${PYTHON_VERSION_MAJOR})
    """
    box.write("src/CMakeLists.txt", text.replace("m m.c", f"m {kind} m.c"))
    box.write("src/m.c", "")
    gone = [f"options: - PYTHON_{it}=ON" for it in ["ENABLE_MODULE_m", "MODULE_m_BUILD_SHARED"]]
    assert compare(box, UNSAFE)["plain"] == gone


def test_one_search_is_left_and_python_2_keeps_its_names(box):
    text = (fixed(box, "duplicate-search", *UNSAFE) / "CMakeLists.txt").read_text()
    assert text.count("find_package(Python3") == 1
    assert re.findall(r"set\((\w+) \S+_LIBRARIES", text) == ["PYTHON_LIBRARIES"] * 2
    assert "set(PYTHON_EXECUTABLE" not in text


@CONFIGURES
@pytest.mark.parametrize(
    "flags, version",
    [
        ([], "3.12"),
        (["-DPYTHON_VERSION_MAJOR=3", "-DPYTHON_VERSION_MINOR=9"], "3.9"),
        (["-DPYTHON_VERSION_MAJOR=3", "-DPYTHON_VERSION_MINOR=99"], "3.12"),
    ],
)
def test_users_still_choose_the_version(box, flags, version):
    top = box.case("analyser/safe-fix-breaks-user-version") / "CMakeLists.txt"
    report = 'message(STATUS "RESULT ${PYTHON_VERSION_MAJOR}.${PYTHON_VERSION_MINOR}")\n'
    top.write_text(text := top.read_text().replace("NONE", "C") + report)
    box.samepy("check", "--fix", cwd=top.parent, status=1)
    assert top.read_text() == text
    box.samepy("check", "--fix", *UNSAFE, cwd=top.parent)
    pythons = [lab.python(it).parent for it in ("3.12", "3.9")]
    assert results(box, *flags, first=pythons) == [version]


def test_the_move_covers_every_package_and_serves_outside_users(box):
    source = fixed(box, "sibling-packages", *UNSAFE)
    assert "Python3_EXECUTABLE" in (source / "tests/cmake/add_py_test.cmake").read_text()
    assert "set(PYTHON_EXECUTABLE" in (source / "core/cmake/coreConfig.cmake").read_text()
