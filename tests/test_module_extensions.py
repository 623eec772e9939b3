"""samepy_add_extension, and the examples: each is built with plain CMake and imported."""

import itertools
import re
import shutil
import zipfile

import lab
import pytest
from pinning import LINUX_LAB, SITE, python_of, site_of
from support import Text
from systems import HERE, LINUX, WINDOWS
from test_module import FLAGS, configure, project

ELF = pytest.mark.linux("it is about how ELF modules are linked")
EXAMPLES = lab.ROOT / "examples"
MODES = {
    "locked": [],
    "unlocked": ["-DSAMEPY_VERSION_LOCKED=OFF"],
    "no-rtti": ["-DCMAKE_CXX_FLAGS=-fno-rtti -fno-exceptions"],
    "no-libpython": [],
}
QUICK = [
    ("c", "3.18", "no-libpython"),
    ("c", "3.25", "unlocked"),
    ("c", lab.NEWEST, "locked"),
    ("pybind11", "3.18", "no-rtti"),
    ("nanobind", lab.NEWEST, "no-rtti"),
]
ALL = itertools.product(["c", "pybind11", "nanobind"], ["3.18", "3.25", lab.NEWEST], MODES)
MATRIX = [
    pytest.param(*case, FLAGS[index % 3], marks=[] if case in QUICK else [pytest.mark.exhaustive])
    for index, case in enumerate(ALL)
]
STABLE_MODULE = "hello.pyd" if HERE is WINDOWS else "hello.abi3.so"
HELLO = "samepy_find_python(REQUIRED)\nsamepy_add_extension(hello SOURCES hello.c {})"


def build(box, python, *arguments, flag=FLAGS[0], env=None):
    result = configure(box, f"-D{flag}={python}", *arguments, env=env)
    box.run("cmake", "--build", "build")
    return result


def imports(box, python, folder="build"):
    code = "import hello; print(hello.add(2, 3))"
    return box.run(python, "-c", code, cwd=box.root / folder).stdout == "5\n"


def links_libpython(box, folder="build"):
    """Whether the module is tied to the library of one version."""
    (module,) = (box.root / folder).glob(f"hello*{HERE.module_extension}")
    if HERE is WINDOWS:
        return bool(re.search(r"DLL Name: python3\d", box.run("objdump", "-p", module).stdout))
    return "[libpython" in box.run("readelf", "-d", module).stdout


def c_project(box, body, languages="C"):
    project(box, body, languages)
    shutil.copy(EXAMPLES / "c/hello.c", box.root / "src")


@ELF
@pytest.mark.parametrize("example, cmake, mode, flag", MATRIX)
def test_example_builds_and_imports(box, example, cmake, mode, flag):
    box.use(cmake, first=[lab.python("3.9").parent])
    shutil.copytree(EXAMPLES / example, box.root / "src")
    python, env = python_of(lab.venv("3.12")), {}
    if mode == "no-libpython":
        python = lab.python("3.15")
        for package in ("pybind11", "nanobind"):
            site = lab.venv("3.12") / "lib/python3.12/site-packages"
            shutil.copytree(site / package, box.root / "overlay" / package)
        env = {"PYTHONPATH": box.root / "overlay"}
    result = build(box, python, *MODES[mode], flag=flag, env=env)
    assert imports(box, python)
    locked = mode in ("locked", "no-rtti")
    assert links_libpython(box) == locked
    assert ("not version-locked, because" in result.stdout) != locked
    box.samepy("check", "src")
    box.samepy("doctor", "build", "--python", python, env=env)
    box.samepy("doctor", "-", input=result.output)
    if example != "c":
        thrown = box.run(
            python, "-c", "import hello; hello.fail()", cwd=box.root / "build", status=1
        )
        assert "ValueError: thrown in C++" in thrown.stderr


@pytest.mark.parametrize(
    "python", ["3.14t", *(pytest.param(it, marks=LINUX_LAB) for it in ("3.6", "pypy3.9"))]
)
@pytest.mark.parametrize("cmake", [pytest.param("3.18", marks=pytest.mark.exhaustive), lab.NEWEST])
def test_unusual_pythons(box, cmake, python):
    box.use(cmake)
    shutil.copytree(EXAMPLES / "c", box.root / "src")
    build(box, lab.python(python))
    assert imports(box, lab.python(python))


@LINUX_LAB
@pytest.mark.parametrize("cmake", ["3.25", lab.NEWEST])
@pytest.mark.parametrize("components", ["", "Development.Module"])
def test_a_python_with_no_libpython_survives_a_second_configure(box, cmake, components):
    box.use(cmake, first=[lab.python("3.9").parent])
    c_project(box, HELLO.format("") + "\nsamepy_find_python(REQUIRED)\nsamepy_verify()")
    top = box.root / "src/CMakeLists.txt"
    top.write_text(top.read_text().replace("(REQUIRED)", f"(REQUIRED {components})"))
    for arguments in ([f"-D{FLAGS[1]}={lab.python('3.15')}"], []):
        assert "because this Python has no libpython" in configure(box, *arguments).stdout


def test_one_stable_abi_build_imports_on_several_versions(box):
    shutil.copytree(EXAMPLES / "c", box.root / "src")
    build(box, lab.python("3.12"), "-DHELLO_STABLE_ABI=ON")
    assert (box.root / "build" / STABLE_MODULE).exists()
    assert not links_libpython(box)
    versions = ["3.9", "3.12", *(["3.15"] if HERE is LINUX else [])]
    assert all(imports(box, lab.python(version)) for version in versions)


@pytest.mark.exhaustive
@LINUX_LAB
def test_nanobind_with_the_stable_abi(box):
    options = "SOURCES hello.cpp BINDINGS nanobind STABLE_ABI 3.12"
    project(box, f"samepy_find_python(REQUIRED)\nsamepy_add_extension(hello {options})", "CXX")
    shutil.copy(EXAMPLES / "nanobind/hello.cpp", box.root / "src")
    build(box, python_of(lab.venv("3.12")))
    assert imports(box, lab.python("3.15"))


@pytest.mark.parametrize(
    "python, reason", [("3.9", "this Python is 3.9"), ("3.14t", "a free-threaded Python")]
)
def test_a_stable_abi_that_cannot_be_had_is_reported(box, python, reason):
    c_project(box, HELLO.format("STABLE_ABI 3.12"))
    result = build(box, lab.python(python))
    assert f"the stable ABI of 3.12 can't be had: {reason}" in result.words
    assert not (box.root / "build" / STABLE_MODULE).exists()


@ELF
def test_an_undefined_symbol_fails_the_link_only_when_locked(box):
    c_project(box, HELLO.format("missing.c"))
    box.write("src/missing.c", "void missing(void); void use(void) { missing(); }\n")
    strict = "-DCMAKE_MODULE_LINKER_FLAGS=-Wl,-z,defs"
    build(box, lab.python("3.12"), "-DSAMEPY_VERSION_LOCKED=OFF", strict)
    configure(box, "-DSAMEPY_VERSION_LOCKED=ON")
    assert "missing" in box.run("cmake", "--build", "build", status=1).stdout


def test_names_folders_and_a_library_that_turns_rtti_off(box):
    body = """
        set(CMAKE_DEBUG_POSTFIX _d)
        add_library(strict INTERFACE)
        target_compile_options(strict INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-fno-rtti>)
        samepy_find_python(REQUIRED)
        samepy_add_extension(native SOURCES hello.c rtti.cpp LINK_LIBRARIES strict
                             OUTPUT_NAME hello OUTPUT_DIRECTORY out INSTALL_DIR site)
    """
    c_project(box, body, "C CXX")
    box.write(
        "src/rtti.cpp", "#include <typeinfo>\nconst std::type_info &helper() { return typeid(1); }"
    )
    python = lab.python("3.12")
    # Python does not look on PATH for MinGW's own DLLs.
    static = ["-DCMAKE_SHARED_LINKER_FLAGS=-static"] if HERE is WINDOWS else []
    build(box, python, "-DCMAKE_BUILD_TYPE=Debug", *static)
    box.run("cmake", "--install", "build", "--prefix", "installed")
    assert imports(box, python, "build/out")
    assert imports(box, python, "installed/site")
    (module,) = (box.root / "build/out").glob(f"*{HERE.module_extension}")
    exports = box.run(*(["objdump", "-p"] if HERE is WINDOWS else ["nm", "-D"]), module).stdout
    assert "PyInit_hello" in exports and "helper" not in exports


@pytest.mark.parametrize(
    "body, message",
    [
        ("samepy_add_extension(hello SOURCES hello.c)", "samepy_find_python() must have found"),
        ("samepy_add_extension(hello hello.c)", "unknown arguments: hello.c"),
        (HELLO.format("BINDINGS boost"), 'must be pybind11 or nanobind, not "boost"'),
        (HELLO.format("STABLE_ABI yes"), "takes a version such as 3.9"),
    ],
)
def test_misuse_is_explained(box, body, message):
    c_project(box, body)
    assert message in configure(box, f"-D{FLAGS[0]}={lab.python('3.12')}", status=1).words


@pytest.mark.parametrize("cmake", ["3.18", lab.NEWEST])
@pytest.mark.linux("the host's compiler and headers stand for those of a Linux target")
def test_a_cross_build_is_told_that_it_needs_a_suffix(box, cmake):
    box.use(cmake)
    shutil.copytree(EXAMPLES / "c", box.root / "src")
    python = lab.python("3.9")
    cross = [
        "-DCMAKE_SYSTEM_NAME=Linux",
        f"-DPYTHON_INCLUDE_DIR={python.parents[1]}/include/python3.9",
    ]
    assert "-DSAMEPY_EXTENSION_SUFFIX=" in configure(box, f"-D{FLAGS[0]}={python}", *cross).stderr
    result = configure(box, "-DSAMEPY_EXTENSION_SUFFIX=.cpython-39-x86_64-linux-gnu.so")
    assert result.stderr == ""
    box.run("ninja", "-C", "build", "hello.cpython-39-x86_64-linux-gnu.so")
    box.samepy("doctor", "build")


@pytest.mark.parametrize("cmake", ["3.18", lab.NEWEST])
def test_under_a_pin(box, cmake):
    box.use(cmake)
    shutil.copytree(EXAMPLES / "c", box.root / "src")
    box.env["VIRTUAL_ENV"] = str(box.venv("active", "3.14t"))
    for python in (lab.python("3.9"), python_of(lab.venv("3.12"))):
        box.samepy("cmake", "--python", python, "-S", "src", "-B", "build")
        configure(box)
        box.run("ninja", "-C", "build")
        assert imports(box, python)
        box.samepy("doctor", "build", "--python", python)


def test_blanks_and_accents_in_every_path(box):
    source = shutil.copytree(EXAMPLES / "nanobind", box.root / "my src é")
    venv = box.venv("my venv é", "3.9")
    nanobind = shutil.copytree(SITE / "nanobind", site_of(venv, "3.9") / "nanobind")
    python = f"-DPython_EXECUTABLE={python_of(venv)}"
    result = box.run("cmake", "-S", source, "-B", "my build é", python)
    assert f"found 2.9.2 in {nanobind}" in Text(result.stdout)
    box.samepy("doctor", "my build é", "--python", venv, "--trace")


@ELF
def test_the_example_builds_as_an_unlocked_wheel(box):
    shutil.copytree(EXAMPLES / "c", box.root / "src")
    python = python_of(lab.venv("3.12"))
    box.run(python, "-B", "-m", "pip", "wheel", "--no-build-isolation", "--no-index", "./src")
    (wheel,) = box.root.glob("hello-1.0-cp312-*.whl")
    zipfile.ZipFile(wheel).extractall(box.root / "site")
    assert imports(box, python, "site")
    assert not links_libpython(box, "site")
    box.samepy("doctor", wheel, "--python", python)
