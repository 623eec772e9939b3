"""What macOS, Windows, CUDA and sysroots write differently. Only the configure runs, with the host's compiler."""

import json
import shutil
import struct

import pytest
from doctoring import A, B, configure, project
from pinning import BASE, HEADERS
from test_verdict import GENERATORS, OTHER_HEADERS, is_sound, stops, targets

pytestmark = pytest.mark.linux("the other systems' Pythons are made of the lab's files for Linux")

UNCHECKED = "-DCMAKE_TRY_COMPILE_TARGET_TYPE=STATIC_LIBRARY"
ARM64, X86_64 = 0x0100000C, 0x01000007
USER = """
add_library(hello MODULE hello.c)
target_include_directories(hello PRIVATE ${PREFIX}/include ${PREFIX}/include/python3.9)
"""


def windows(box, name="py", flag=""):
    """A Python as python.org lays it out, and the arguments that build for it."""
    for header in ("Python.h", "pyconfig.h"):
        box.write(f"{name}/include/{header}", "/* #define Py_GIL_DISABLED 1 */")
    box.write(f"{name}/include/patchlevel.h", '#define PY_VERSION "3.14.0"')
    for stem in (f"python314{flag}", f"python3{flag}"):
        box.write(f"{name}/libs/{stem}.lib", "")
        box.write(f"{name}/{stem}.dll", "")
    prefix = box.root / name
    return [
        "--target-python",
        prefix,
        f"-DPREFIX={prefix}",
        "-DCMAKE_SYSTEM_NAME=Windows",
        UNCHECKED,
    ]


def macos(box, *processors):
    """A Python whose program is a Mach-O file with these slices."""
    prefix = box.root / "mac"
    shutil.copytree(HEADERS, prefix / "include/python3.9", dirs_exist_ok=True)
    variables = {"VERSION": "3.9", "EXT_SUFFIX": ".cpython-39-darwin.so", "MACHDEP": "darwin"}
    box.write("mac/lib/python3.9/_sysconfigdata__darwin.py", f"build_time_vars = {variables}")
    table = b"".join(
        struct.pack(">5I", cpu, 0, 64 + 32 * n, 32, 0) for n, cpu in enumerate(processors)
    )
    slices = b"".join(struct.pack("<8I", 0xFEEDFACF, cpu, 0, 2, 0, 0, 0, 0) for cpu in processors)
    head = struct.pack(">2I", 0xCAFEBABE, len(processors)) + table
    box.write("mac/bin/python3.9", "").write_bytes(head.ljust(64, b"\0") + slices)
    settings = """
        set(CMAKE_SYSTEM_NAME Darwin)
        set(CMAKE_SYSTEM_VERSION 21.0)
        set(CMAKE_C_COMPILER_FORCED TRUE)
        set(CMAKE_INSTALL_NAME_TOOL true)
    """
    toolchain = f"-DCMAKE_TOOLCHAIN_FILE={box.write('mac.cmake', settings)}"
    return ["--target-python", prefix, f"-DPREFIX={prefix}", toolchain]


def test_a_framework_is_its_current_version(box):
    framework = box.write("other/Python.framework/Versions/3.11/Python", "").parents[2]
    (framework / "Versions/Current").symlink_to("3.11")
    (framework / "Python").symlink_to("Versions/Current/Python")
    project(box, f"{USER}target_link_libraries(hello PRIVATE {framework})", "C")
    assert "Versions/3.11/Python" in stops(box, "mixed-pythons", *macos(box, ARM64))
    assert "-framework Python" in (box.root / "build/build.ninja").read_text()


def test_the_processors_of_a_python_for_macos_are_its_slices(box):
    project(box, USER, "C")
    intel = "-DCMAKE_OSX_ARCHITECTURES=x86_64"
    assert "is for aarch64" in stops(box, "wrong-compiler", *macos(box, ARM64), intel)
    assert is_sound(box, *macos(box, ARM64), "-DCMAKE_OSX_ARCHITECTURES=x86_64;arm64")
    assert is_sound(box, *macos(box, ARM64, X86_64), intel)


@pytest.mark.parametrize("flag", ["-LIBPATH:", "/LIBPATH:"])
def test_msvcs_folders_for_the_linker(box, flag):
    windows(box, "other")
    link = "target_link_directories(hello PRIVATE ../${NAME}/libs)\ntarget_link_libraries(hello python314)"
    project(box, f"set(CMAKE_LIBRARY_PATH_FLAG {flag}){USER}{link}", "C")
    assert is_sound(box, *windows(box), "-DNAME=py")
    assert "other/libs/python314.lib" in stops(box, "mixed-pythons", "-DNAME=other")


def test_a_free_threaded_target_for_windows_must_have_the_definition(box):
    link = "target_link_libraries(hello ${PREFIX}/libs/python314t.lib)"
    project(box, f"{USER}{link}\ntarget_compile_options(hello PRIVATE ${{OPTION}})", "C")
    assert is_sound(box, *windows(box, flag="t"), "-DOPTION=-DPy_GIL_DISABLED=1")
    for option in ("-UPy_GIL_DISABLED", "-DPy_GIL_DISABLED=0"):
        assert "does not define Py_GIL_DISABLED" in stops(box, "debug-abi", f"-DOPTION={option}")
    # conda's headers have it.
    box.write("py/include/pyconfig.h", "#define Py_GIL_DISABLED 1\r\n")
    assert is_sound(box, "-DOPTION=")


def test_py_gil_disabled_of_zero_is_sound_only_for_windows(box):
    project(box, f"{USER}target_compile_definitions(hello PRIVATE Py_GIL_DISABLED=${{VALUE}})", "C")
    assert is_sound(box, *windows(box), "-DVALUE=0")
    stops(box, "debug-abi", "-DVALUE=1")
    shutil.rmtree(box.root / "build")
    stops(box, "debug-abi", f"-DPREFIX={BASE}", "-DVALUE=0")


def test_a_debug_build_for_the_stable_abi_needs_no_debug_library(box):
    project(box, f"{USER}target_compile_definitions(hello PRIVATE _DEBUG ${{MORE}})", "C")
    assert is_sound(box, *windows(box), "-DMORE=Py_NO_LINK_LIB;Py_LIMITED_API=0x030c0000")
    for alone in ("Py_NO_LINK_LIB", "Py_LIMITED_API=0x030c0000"):
        stops(box, "debug-abi", f"-DMORE={alone}")


@pytest.mark.parametrize("generator", GENERATORS)
def test_a_folder_below_the_sysroot(box, generator):
    shutil.copytree(HEADERS, box.root / "root/usr/include/python3.9")
    shutil.copytree(OTHER_HEADERS, box.root / "root/opt/include/python3.12")
    variables = {"VERSION": "3.9", "EXT_SUFFIX": ".cpython-39-x86_64-linux-gnu.so"}
    box.write("root/usr/lib/python3.9/_sysconfigdata__linux.py", f"build_time_vars = {variables}")
    toolchain = box.write(
        "root.cmake", f"set(CMAKE_SYSTEM_NAME Linux)\nset(CMAKE_SYSROOT {box.root}/root)"
    )
    project(
        box,
        "add_library(hello OBJECT hello.c)\ntarget_compile_options(hello PRIVATE ${OPTION})",
        "C",
    )
    cross = [
        "-G",
        generator,
        "--target-python",
        "root/usr",
        f"-DCMAKE_TOOLCHAIN_FILE={toolchain}",
        UNCHECKED,
    ]
    assert is_sound(box, *cross, "-DOPTION=-I=/usr/include/python3.9")
    output = stops(box, "mixed-pythons", "-DOPTION=-I=/opt/include/python3.12")
    assert f"headers: {box.root}/root/opt/include/python3.12" in output


@pytest.mark.parametrize(
    "option", [f"-Xcompiler=-fPIC,-I{OTHER_HEADERS}", f"-isystem={OTHER_HEADERS}"]
)
def test_the_options_of_nvcc(box, option):
    """C's rule is given the shape that CUDA's has with separable compilation."""
    rule = 'string(REPLACE " -c " " -dc " CMAKE_C_COMPILE_OBJECT "${CMAKE_C_COMPILE_OBJECT}")'
    project(
        box,
        f"{rule}\nadd_library(m MODULE hello.c)\ntarget_compile_options(m PRIVATE {option})",
        "C",
    )
    stops(box, "mixed-pythons", "-G", "Unix Makefiles")


def test_every_sarif_result_has_a_location(box):
    targets(box, {"m": "find_package(Python)"})
    log = configure(box, f"-DPython3_EXECUTABLE={A}", f"-DPython_EXECUTABLE={B}").output
    box.write("ci.log", f"{log}ninja: build stopped: subcommand failed.\n")
    sarif = box.samepy("doctor", "build", "ci.log", "--format", "sarif", status=1).stdout
    places = [result["locations"][0] for result in json.loads(sarif)["runs"][0]["results"]]
    files = {place["physicalLocation"]["artifactLocation"]["uri"] for place in places}
    assert files == {"build/CMakeCache.txt", "ci.log"}
