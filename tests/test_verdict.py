"""The verdict after a pinned configure: each road by which another Python gets into a target, and
the sound builds that look like one. doctor must agree on all of them."""

import re
import shutil

import lab
import pytest
from doctoring import MODULE, B, configure, faults, mend, project
from pinning import (
    HEADERS,
    LIBRARY,
    PYTHON,
    RIVAL_BASE,
    SITE,
    WANTED,
    headers_of,
    library_of,
    pin,
    site_of,
)
from systems import HERE, WINDOWS

MAKEFILES = "MinGW Makefiles" if HERE is WINDOWS else "Unix Makefiles"
GENERATORS = ["Ninja", MAKEFILES]
# test_verdict_generators.py takes every road through the reader of Makefiles.
NINJA_FIRST = ["Ninja", pytest.param(MAKEFILES, marks=pytest.mark.exhaustive)]
OTHER_HEADERS, OTHER_LIBRARY = headers_of("3.12").as_posix(), library_of("3.12").as_posix()
OTHER_NAME = "python312" if HERE is WINDOWS else "python3.12"
OTHER_FOLDER = library_of("3.12").parent.as_posix()
elf = pytest.mark.linux("it builds ELF libraries, or uses Debian's packages")


def verdict(box, *arguments, status=0, **options):
    """The findings that `samepy cmake` prints, as `error[rule]`, and all that it printed."""
    output = pin(box, *arguments, status=status, **options).stderr
    return re.findall(r"^\w+\[[a-z-]+\]", output, re.MULTILINE), output


def stops(box, rule, *arguments, **options):
    printed, output = verdict(box, *arguments, status=1, **options)
    assert printed == [f"error[{rule}]"]
    found = faults(box, "build", env=options.get("env"))
    assert list(found) == [rule]
    assert found[rule].splitlines()[0] in output
    return output


def is_sound(box, *arguments, **options):
    return verdict(box, *arguments, **options)[0] == [] and faults(box, "build") == {}


def targets(box, bodies):
    """One module for each body, in which `@` is its name."""
    one = "Python3_add_library(@ MODULE WITH_SOABI hello.c)\n"
    one += "target_compile_definitions(@ PRIVATE PyInit_hello=PyInit_@)\n"
    text = "".join(
        (one + body + "\n").replace("(@", f"({name}").replace("_@", f"_{name}")
        for name, body in bodies.items()
    )
    project(box, MODULE + text, "C")


ROADS = {
    "property": f"target_include_directories(@ PRIVATE {OTHER_HEADERS})",
    "system": f"target_include_directories(@ SYSTEM BEFORE PRIVATE {OTHER_HEADERS})",
    "option": f'target_compile_options(@ PRIVATE "SHELL:-I {OTHER_HEADERS}")',
    "forced": f'target_compile_options(@ PRIVATE "SHELL:-include {OTHER_HEADERS}/Python.h")',
    "preprocessor": f"target_compile_options(@ PRIVATE -Wp,-I{OTHER_HEADERS})",
    "response": "target_compile_options(@ PRIVATE @${CMAKE_SOURCE_DIR}/flags.rsp)",
    "source": f"target_sources(@ PRIVATE more.c)\nset_property(SOURCE more.c PROPERTY INCLUDE_DIRECTORIES {OTHER_HEADERS})",
    "library": f"target_link_libraries(@ PRIVATE {OTHER_LIBRARY})",
    "searched": f"target_link_libraries(@ PRIVATE -L{OTHER_FOLDER} {OTHER_NAME})",
    "linker": f"target_link_options(@ PRIVATE LINKER:--as-needed,{OTHER_LIBRARY})",
    "suffix": "set_target_properties(@ PROPERTIES SUFFIX .cpython-312-x86_64-linux-gnu.so)",
}


@pytest.mark.parametrize("generator", NINJA_FIRST)
@pytest.mark.parametrize("road", ROADS)
def test_every_road_stops_the_configure(box, road, generator):
    targets(box, {"stray": ROADS[road]})
    box.write("src/more.c", "")
    box.write("src/flags.rsp", f'-O2\r\n"-I{OTHER_HEADERS}"\r\n')
    output = stops(box, "mixed-pythons", "-G", generator)
    assert "`stray` gets the" in output
    assert "Python 3.12" in output


@pytest.mark.parametrize("generator", GENERATORS)
@pytest.mark.parametrize("cmake", ["3.18", lab.NEWEST])
def test_what_only_looks_foreign_is_sound(box, cmake, generator):
    box.use(cmake)
    for name in ("Python.h", "pyconfig.h"):
        box.write(f"two/include/python2.7/{name}", "")
    box.write("two/include/python2.7/patchlevel.h", '#define PY_VERSION "2.7.18"')
    box.write("src/wrapper/Python.h", "#include_next <Python.h>")
    own_numpy = site_of(box.root / "build/venv", "3.9") / "numpy/core/include"
    isolated = site_of(box.root / "pip-build-env-a/overlay", "3.9") / "numpy/core/include"
    for folder in (own_numpy, isolated):
        folder.mkdir(parents=True)
    root = box.root.as_posix()
    bodies = {
        "absent": "target_include_directories(@ PRIVATE /nowhere/include/python3.5)",
        "later": f'target_compile_options(@ PRIVATE "SHELL:-idirafter {OTHER_HEADERS}")',
        "shadowed": f'target_compile_options(@ PRIVATE "SHELL:-isystem {OTHER_HEADERS}")',
        "wrapped": "target_include_directories(@ PRIVATE wrapper)",
        "locked": f"target_link_libraries(@ PRIVATE {LIBRARY.as_posix()})",
        "folder": f"target_link_directories(@ PRIVATE {OTHER_FOLDER})",
        "numpy": f"target_include_directories(@ PRIVATE {own_numpy.as_posix()})",
        "isolated": f"target_include_directories(@ PRIVATE {isolated.as_posix()})",
        "undefined": "target_compile_options(@ PRIVATE -DPy_DEBUG -UPy_DEBUG)",
        "rest": f"""
            set(UNUSED {OTHER_HEADERS} CACHE PATH "")
            add_library(two MODULE hello.c)
            target_include_directories(two PRIVATE {root}/two/include/python2.7 ${{Python3_INCLUDE_DIRS}})
            target_link_libraries(two PRIVATE -lpython2.7 -lboost_python27)
            add_executable(plain hello.c)
            target_compile_definitions(plain PRIVATE Py_DEBUG)
            target_link_libraries(plain PRIVATE -lboost_python311)
        """,
    }
    targets(box, bodies)
    assert is_sound(box, "-G", generator)


@pytest.mark.parametrize("generator", NINJA_FIRST)
def test_the_compiler_agrees_on_whose_headers_win(box, generator):
    own, other = HEADERS.as_posix(), OTHER_HEADERS
    orders = [
        f"{a} {own} {b} {other}"
        for a in ("-I", "-isystem", "-idirafter")
        for b in ("-I", "-isystem")
    ]
    orders.append(f"-I {own} -I {other} -isystem {own}")
    box.write("src/which.c", "#include <Python.h>\n#if PY_MINOR_VERSION != 9\n#error\n#endif\n")
    for flags in orders:
        options = f'set_target_properties(which PROPERTIES COMPILE_FLAGS "{flags}")'
        project(
            box,
            f"find_package(Python3 REQUIRED)\nadd_library(which OBJECT which.c)\n{options}",
            "C",
        )
        passed = pin(box, "-G", generator, status=None).returncode == 0
        assert passed == (box.run("cmake", "--build", "build", status=None).returncode == 0), flags


def test_allow_mixed_makes_it_a_warning(box):
    targets(box, {"stray": ROADS["property"]})
    assert verdict(box, "--allow-mixed")[0] == ["warning[mixed-pythons]"]


@pytest.mark.wine_quick
def test_the_fix_replaces_the_entries_that_hold_the_strays(box):
    targets(box, {"stray": "target_link_libraries(@ PRIVATE ${EXTRA})"})
    output = stops(
        box, "mixed-pythons", f"-DCMAKE_C_FLAGS=-O1 -I{OTHER_HEADERS}", f"-DEXTRA=m;{OTHER_LIBRARY}"
    )
    assert "the cache entry CMAKE_C_FLAGS" in output
    assert "the cache entry EXTRA" in output
    mend(box, output)
    assert faults(box, "build") == {}
    assert "CMAKE_C_FLAGS:STRING=-O1 -I" in (box.root / "build/CMakeCache.txt").read_text()


OTHER_PARENT, OTHER_LEAF = OTHER_HEADERS.rsplit("/", 1)
OWN_SEARCH = f"""
    find_path(OWN_HEADERS Python.h PATHS {OTHER_PARENT} PATH_SUFFIXES {OTHER_LEAF} NO_DEFAULT_PATH)
    target_include_directories(@ PRIVATE ${{OWN_HEADERS}})
"""


def test_the_projects_own_search_is_named_with_its_line(box):
    targets(box, {"stray": OWN_SEARCH})
    lines = (box.root / "src/CMakeLists.txt").read_text().splitlines()
    (line,) = [number for number, text in enumerate(lines, 1) if "find_path" in text]
    output = stops(box, "mixed-pythons")
    assert f"OWN_HEADERS, which src/CMakeLists.txt:{line} searches for" in output.replace("\\", "/")
    assert "to mend the project, take that folder out" in output
    mend(box, output)
    assert faults(box, "build") == {}


def test_an_entry_is_no_fault_once_the_targets_have_left_it(box):
    own = f"-DPython3_EXECUTABLE={PYTHON}"
    targets(box, {"stray": OWN_SEARCH})
    configure(box, own)
    assert list(faults(box, "build")) == ["mixed-pythons"]
    targets(box, {"stray": ""})
    configure(box, own)
    assert "OWN_HEADERS" in (box.root / "build/CMakeCache.txt").read_text()
    assert faults(box, "build") == {}


@elf
@pytest.mark.parametrize("generator", NINJA_FIRST)
@pytest.mark.parametrize(
    "name, culprit",
    [("dependency-headers-win", "Viz"), ("boost-python-other-version", "boost_python")],
)
def test_a_package_of_debians_python_is_named(box, name, culprit, generator):
    box.case(f"reports/{name}")
    output = stops(box, "mixed-pythons", "-G", generator, f"-DViz_DIR={box.root}/src/viz")
    assert f"the package {culprit} (" in output
    mend(box, output)
    assert faults(box, "build", "--python", "/usr/bin/python3") == {}


@elf
@pytest.mark.parametrize("generator", NINJA_FIRST)
def test_a_dependency_that_is_named_for_another_python(box, generator):
    box.case("reports/dependency-built-for-other-python")
    prefix = f"{box.root}/glue"
    flags = [f"-DPython3_EXECUTABLE={B}", f"-DCMAKE_INSTALL_PREFIX={prefix}"]
    box.run("cmake", "-S", "src/dependency", "-B", "dependency", *flags)
    box.run("ninja", "-C", "dependency", "install")
    box.use(first=[B.parent])
    output = stops(box, "mixed-pythons", "-G", generator, f"-DCMAKE_PREFIX_PATH={prefix}")
    assert "links libglue.cpython-312" in output
    assert "the package Glue" in output
    box.run("cmake", "--build", "build")
    (module,) = (box.root / "build").glob("tiny*.so")
    assert "libglue" in faults(box, module)["mixed-pythons"]
    mend(box, output)


@elf
@pytest.mark.parametrize("generator", GENERATORS)
def test_a_dependency_shows_its_python_by_what_it_needs(box, generator):
    shared = ["cc", "-shared", "-Wl,--no-as-needed,-rpath,$ORIGIN", box.write("empty.c", "")]
    box.run(*shared, "-o", "libinner.so", OTHER_LIBRARY)
    box.run(*shared, "-o", "libviz.so", "-L.", "-linner")
    body = f"""
        find_package(Python3 REQUIRED COMPONENTS Interpreter Development.Module)
        add_library(code OBJECT hello.c)
        target_link_libraries(code PRIVATE Python3::Module)
        add_library(bridge SHARED {box.root}/empty.c)
        target_link_libraries(bridge PRIVATE -L${{FOLDER}} viz)
        add_library(plain MODULE $<TARGET_OBJECTS:code>)
        target_link_libraries(plain PRIVATE bridge)
    """
    project(box, body, "C")
    output = stops(box, "mixed-pythons", "-G", generator, f"-DFOLDER={box.root}")
    assert "`bridge` links libviz.so" in output
    assert "brings in libpython3.12.so.1.0" in output
    # What a sub-build has made is made again at the next build.
    for name in ("libviz.so", "libinner.so"):
        shutil.move(box.root / name, box.root / "build")
    assert is_sound(box, f"-DFOLDER={box.root}/build")


@elf
@pytest.mark.parametrize("symbol, is_locked", [("PyCode_New", True), ("PyErr_Clear", False)])
def test_a_dependency_shows_its_python_by_where_it_is_installed(box, symbol, is_locked):
    """As PyTorch's `libtorch_python.so` does. The stable ABI suits any Python."""
    source = box.write("use.c", f"void {symbol}(void); void use(void) {{ {symbol}(); }}")
    library = site_of(box.root / "other", "3.12") / "glue/libglue.so"
    library.parent.mkdir(parents=True)
    box.run("cc", "-shared", "-fPIC", source, "-o", library)
    targets(box, {"m": f"target_link_libraries(@ PRIVATE {library})"})
    if is_locked:
        assert "links libglue.so, built for Python 3.12" in stops(box, "mixed-pythons")
    else:
        assert is_sound(box)


def test_a_target_keeps_its_name_in_a_short_folder(box):
    targets(box, {"stray": ROADS["property"]})
    short = "-DCMAKE_INTERMEDIATE_DIR_STRATEGY=SHORT"
    assert "`stray` gets" in stops(box, "mixed-pythons", "-G", MAKEFILES, short)


@elf
def test_a_library_flag_means_what_the_linker_finds(box):
    """Another copy of the same version: only the folders tell them apart."""
    (box.root / "twin/lib").mkdir(parents=True)
    shutil.copy(LIBRARY, box.root / "twin/lib")
    targets(box, {"m": "target_link_libraries(@ PRIVATE -L${FIRST} -L${SECOND} python3.9)"})
    own, twin = LIBRARY.parent, box.root / "twin/lib"
    assert is_sound(box, f"-DFIRST={own}", f"-DSECOND={twin}")
    assert f"which is {twin}/" in stops(box, "mixed-pythons", f"-DFIRST={twin}", f"-DSECOND={own}")


def test_the_compilers_environment_is_a_road(box):
    targets(box, {})
    assert "CPATH" in stops(box, "mixed-pythons", env={"CPATH": OTHER_HEADERS})


@pytest.mark.parametrize("generator", NINJA_FIRST)
def test_py_debug_with_a_release_python(box, generator):
    box.case("reports/py-debug-on-release-python")
    output = stops(box, "debug-abi", "-G", generator, "-DCMAKE_BUILD_TYPE=Debug")
    assert "`tiny` defines Py_DEBUG" in output
    assert "CMakeLists.txt:5" in output
    assert is_sound(box, "-DCMAKE_BUILD_TYPE=Release")
    targets(box, {})
    mend(box, stops(box, "debug-abi", "-DCMAKE_C_FLAGS=-O1 -DPy_DEBUG"))
    assert faults(box, "build") == {}


@pytest.mark.parametrize("cmake", ["3.18", lab.NEWEST])
def test_a_fault_of_the_debug_configuration_alone_stops_it_too(box, cmake):
    box.use(cmake)
    targets(
        box, {"m": f"target_include_directories(@ PRIVATE $<$<CONFIG:${{BAD}}>:{OTHER_HEADERS}>)"}
    )
    assert "`m` (in Release)" in stops(
        box, "mixed-pythons", "-GNinja Multi-Config", "-DBAD=Release"
    )
    assert "`m` (in Debug)" in stops(box, "mixed-pythons", "-DBAD=Debug")
    assert is_sound(box, "-DCMAKE_CONFIGURATION_TYPES=Release")


@elf
@pytest.mark.parametrize("generator", NINJA_FIRST)
def test_a_static_libpython_that_cannot_go_into_a_shared_library(box, generator):
    box.case("reports/static-libpython-not-pic")
    archive = "/usr/lib/python3.11/config-3.11-x86_64-linux-gnu/libpython3.11.a"
    options = {"python": "/usr/bin/python3"}
    output = stops(
        box, "static-libpython", "-G", generator, f"-DPython3_LIBRARY={archive}", **options
    )
    assert "recompile with -fPIC" in box.run("cmake", "--build", "build", status=None).output
    unprobed = faults(box, "build", "--no-run")["static-libpython"]
    assert "Python3_LIBRARY" in unprobed and "--enable-shared" not in unprobed
    mend(box, output)
    box.run("cmake", "--build", "build")


@elf
@pytest.mark.parametrize("code", ["-fPIC", "-fPIE", "-fno-PIE"])
def test_the_linker_agrees_on_which_archives_can(box, code):
    source = box.write("object.c", "int Py_Thing; int *Py_Address(void) { return &Py_Thing; }")
    box.run("cc", code, "-c", source)
    box.run("ar", "rc", "libpython3.9.a", "object.o")
    box.write("src/use.c", "int *Py_Address(void); int use(void) { return *Py_Address(); }")
    body = f"target_sources(hello PRIVATE use.c)\ntarget_link_libraries(hello PRIVATE {box.root}/libpython3.9.a)"
    project(box, MODULE + body, "C")
    for flags in ("", "-Wl,-Bsymbolic"):
        printed, _ = verdict(box, f"-DCMAKE_MODULE_LINKER_FLAGS={flags}", status=None)
        links = box.run("ninja", "-C", "build", status=None).returncode == 0
        assert ("error[static-libpython]" not in printed) == links


def test_another_environments_package_or_interpreter_is_a_warning(box):
    numpy = (SITE / "numpy/core/include").as_posix()
    command = f'add_custom_target(generate COMMAND "{B.as_posix()}" -V)'
    targets(box, {"m": f"target_include_directories(@ PRIVATE {numpy})\n{command}"})
    assert verdict(box)[0] == ["warning[mixed-pythons]"]
    printed, output = verdict(box, python=box.venv(python="3.9"))
    assert sorted(printed) == ["warning[foreign-package]", "warning[mixed-pythons]"]
    assert f"NumPy comes from another environment, {WANTED.as_posix()}" in output


def test_a_destination_is_a_warning_and_no_note_is_printed(box):
    box.case("reports/sitearch-ignores-prefix")
    assert is_sound(box)
    prefix = f"-DCMAKE_INSTALL_PREFIX={box.root}/demo"
    assert verdict(box, prefix)[0] == ["warning[install-destination]"]
    box.case("reports/installed-script-shebang", "other")
    result = box.samepy("cmake", "--python", WANTED, "-S", "other", "-B", "second", prefix)
    assert "note[" not in result.output


def test_flags_that_are_known_only_when_built_are_said(box):
    targets(box, {"m": "target_compile_options(@ PRIVATE @${CMAKE_BINARY_DIR}/later.rsp)"})
    printed, output = verdict(box)
    assert printed == ["warning[unproved]"]
    assert "later.rsp" in output


def test_what_an_earlier_python_has_left_is_no_fault(box):
    targets(box, {})
    pin(box, python=RIVAL_BASE)
    box.run("ninja", "-C", "build")
    assert is_sound(box)


@pytest.mark.posix("the wrapper is a shell script")
def test_the_verdict_starts_no_interpreter(box):
    script = f'#!/bin/sh\n: > {box.root}/ran\nexec {lab.python("3.12")} "$@"\n'
    other = box.write("other/bin/python3", script, executable=True)
    targets(box, {"m": f"{ROADS['property']}\nadd_custom_target(generate COMMAND {other})"})
    verdict(box, status=1)
    assert not (box.root / "ran").exists()


@elf
def test_the_pin_is_the_fix_where_it_steers_the_road(box):
    for name in ("pkg-config-python", "python3-config-suffix"):
        box.case(f"reports/{name}")
        configure(box, f"-DPython3_EXECUTABLE={WANTED}/bin/python")
        mend(box, faults(box, "build")["mixed-pythons"])
        assert faults(box, "build", "--python", WANTED) == {}
        for folder in ("src", "build"):
            shutil.rmtree(box.root / folder)
