"""The verdict after `samepy cmake --build`, on what the compiler and the linker really took.

The sandbox holds doctor to the same findings after each configure and each build.
"""

import re
import shutil
import time

import lab
import pytest
from doctoring import MODULE, A, B, configure, faults, mend, notes, project
from pinning import HEADERS, RIVAL_BASE, WANTED, pin
from support import Text
from test_verdict import GENERATORS, OTHER_HEADERS, OTHER_LEAF, OTHER_PARENT, targets

each_generator = pytest.mark.parametrize("generator", GENERATORS)
versioned_folder = pytest.mark.posix("no folder of headers has a version in its name on Windows")
MIX = ["error[mixed-pythons]"]
# Only the compiler's record shows this road.
PRECOMPILED = f"target_precompile_headers(@ PRIVATE {OTHER_HEADERS}/Python.h)"


def build(box, *arguments, status=0, **options):
    """The findings that the build prints, as `error[rule]`, and their text."""
    output = box.samepy("cmake", "--build", "build", *arguments, status=status, **options).stderr
    return re.findall(r"^\w+\[[a-z-]+\]", output, re.MULTILINE), Text(output)


def edit(box, name, old, new):
    # Files' times have a coarse grain, and the edit must be later than the build.
    time.sleep(0.02)
    text = (box.root / name).read_text()
    assert old in text
    box.write(name, text.replace(old, new))


@each_generator
def test_a_sound_build_prints_only_what_cmake_prints(box, generator):
    targets(box, {})
    pin(box, "-G", generator)
    assert build(box) == ([], "")
    plain = box.run("cmake", "--build", "build").output
    assert box.samepy("cmake", "--build", "build").output == plain


@pytest.mark.parametrize(
    "cmake, generator",
    [("3.18", "Ninja"), (lab.NEWEST, "Ninja Multi-Config"), (lab.NEWEST, GENERATORS[1])],
)
def test_a_precompiled_header_is_named_with_its_line(box, cmake, generator):
    box.use(cmake)
    targets(box, {"stray": PRECOMPILED})
    pin(box, "-G", generator)
    printed, output = build(box, status=1)
    assert printed == MIX
    assert re.search(r"`stray`.* gets the headers of C?Python 3\.12", output)
    assert re.search(r"compiled into: .*cmake_pch\.h\.gch", output)
    assert "src/CMakeLists.txt:8" in output
    # Neither a build with nothing to do nor a configure makes the object any better.
    assert build(box, status=1)[0] == MIX
    pin(box, status=1)
    edit(box, "src/CMakeLists.txt", PRECOMPILED.replace("@", "stray"), "")
    pin(box)
    assert build(box)[0] == []


@versioned_folder
@each_generator
def test_an_include_that_spells_out_the_version(box, generator):
    body = f"target_sources(@ PRIVATE [[my é.c]])\ntarget_include_directories(@ PRIVATE {OTHER_PARENT})"
    targets(box, {"stray": body})
    box.write("src/my é.c", f"// {OTHER_LEAF}/\n#include <{OTHER_LEAF}/Python.h>\n")
    pin(box, "-G", generator)
    assert "the #include at src/my é.c:2" in build(box, status=1)[1]
    pin(box, status=1)
    edit(box, "src/my é.c", f"<{OTHER_LEAF}/", "<")
    assert faults(box, "build") == {}
    assert build(box)[0] == []


@each_generator
def test_a_variable_that_is_set_only_for_the_build(box, generator):
    targets(box, {})
    pin(box, "-G", generator)
    printed, output = build(box, status=1, env={"CPATH": OTHER_HEADERS})
    assert printed == MIX
    assert "the compiler's CPATH names it" in output
    assert "--clean-first" in build(box, status=1)[1]
    assert build(box, "--clean-first")[0] == []


@each_generator
def test_a_compiler_wrapper_that_adds_the_folder(box, generator):
    call = f"sys.exit(subprocess.call([sys.argv[1], '-I{OTHER_HEADERS}', *sys.argv[2:]]))"
    targets(box, {})
    pin(
        box,
        "-G",
        generator,
        f"-DCMAKE_C_COMPILER_LAUNCHER={box.program('wrapper', call).as_posix()}",
    )
    assert "no flag names it" in build(box, status=1)[1]


def test_doctor_reads_the_records_of_a_build_with_no_pin(box):
    targets(box, {"stray": PRECOMPILED})
    configure(box, f"-DPython3_EXECUTABLE={A}")
    assert faults(box, "build") == {}
    box.run("cmake", "--build", "build")
    assert "compiled into: " in faults(box, "build")["mixed-pythons"]


def test_allow_mixed_makes_it_a_warning(box):
    targets(box, {"stray": PRECOMPILED})
    pin(box, "--allow-mixed")
    assert build(box)[0] == ["warning[mixed-pythons]"]


def test_a_failed_build_keeps_its_status_and_gets_no_verdict(box):
    targets(box, {"stray": PRECOMPILED, "broken": "target_compile_options(@ PRIVATE --nonsense)"})
    pin(box, "-G", GENERATORS[1])
    assert build(box, status=2)[0] == []


@each_generator
def test_an_edit_after_a_sound_build_is_judged(box, generator):
    targets(box, {"stray": "# later"})
    pin(box, "-G", generator)
    assert build(box)[0] == build(box)[0] == []
    edit(box, "src/CMakeLists.txt", "# later", f"include_directories({OTHER_HEADERS})")
    assert build(box, status=1)[0] == MIX


@each_generator
def test_objects_that_no_target_makes_now_do_not_count(box, generator):
    targets(box, {"stray": PRECOMPILED})
    pin(box, "-G", generator)
    build(box, status=1)
    time.sleep(0.02)
    targets(box, {})
    assert build(box)[0] == []


@each_generator
def test_objects_that_wait_to_be_compiled_again_do_not_count(box, generator):
    targets(box, {"later": 'set_target_properties(@ PROPERTIES SUFFIX ".so")'})
    pin(box, "-G", generator, python=RIVAL_BASE)
    build(box)
    pin(box)
    assert build(box, "--target", "hello")[0] == []


@pytest.mark.linux("it needs ELF's list of libraries")
@each_generator
def test_a_libpython_that_only_the_linker_sees(box, generator):
    script = box.write("extra.ld", f"INPUT({RIVAL_BASE}/lib/libpython3.12.so)")
    options = f"target_link_options(hello PRIVATE LINKER:--no-as-needed {script})"
    project(box, MODULE + options, "C")
    pin(box, "-G", generator)
    assert "links libpython3.12" in build(box, status=1)[1]
    pin(box, status=1)
    edit(box, "src/CMakeLists.txt", options, "")
    pin(box)


@pytest.mark.linux("it names a module as Linux does")
def test_a_module_that_a_script_makes_for_another_python(box):
    name = "hello.cpython-312-x86_64-linux-gnu.so"
    box.write("src/make.sh", f"cc -shared -fPIC -I{OTHER_HEADERS} ../src/hello.c -o {name}")
    project(box, "add_custom_target(module ALL COMMAND sh ../src/make.sh)")
    pin(box)
    assert build(box)[0] == ["warning[mixed-pythons]"]
    time.sleep(0.02)
    project(box, "")
    assert build(box)[0] == []
    assert list(notes(box, "build")) == ["leftover-module"]


def test_a_fault_that_is_no_mix_does_not_stop_the_build(box):
    project(box, f"{MODULE}set_target_properties(hello PROPERTIES OUTPUT_NAME renamed)", "C")
    pin(box)
    assert build(box)[0] == ["warning[missing-entry-point]"]


INNER = '"${CMAKE_COMMAND}" -S "${CMAKE_SOURCE_DIR}/inner" -B inner'
BUILD_INNER = '"${CMAKE_COMMAND}" --build inner'
EXTERNAL = (
    'include(ExternalProject)\nExternalProject_Add(inner SOURCE_DIR "${CMAKE_SOURCE_DIR}/inner"'
)
STARTS = {
    "external": f'{EXTERNAL} BINARY_DIR inner INSTALL_COMMAND "")',
    "elsewhere": f'{EXTERNAL} BINARY_DIR "${{CMAKE_BINARY_DIR}}/../inner" INSTALL_COMMAND "")',
    "command": f"add_custom_target(nest ALL COMMAND {INNER} COMMAND {BUILD_INNER})",
    "process": f'execute_process(COMMAND {INNER} WORKING_DIRECTORY "${{CMAKE_BINARY_DIR}}")',
}


def nest(box, start, body):
    project(box, STARTS[start])
    head = "cmake_minimum_required(VERSION 3.18)\nproject(inner C)"
    box.write("src/inner/CMakeLists.txt", head + MODULE + body)
    shutil.copy(box.root / "src/hello.c", box.root / "src/inner")


@pytest.mark.parametrize("start", STARTS)
def test_a_sub_build_is_judged_however_it_was_started(box, start):
    search = f"find_path(OWN Python.h PATHS {OTHER_HEADERS} NO_DEFAULT_PATH)"
    nest(box, start, f"{search}\ntarget_include_directories(hello PRIVATE ${{OWN}})")
    configured = pin(box, status=int(start == "process"))
    output = configured.stderr if start == "process" else build(box, status=1)[1]
    assert re.search(r"`hello` in sub-build \S*inner gets the headers", output)
    mend(box, output)
    assert build(box)[0] == []
    inner = box.root / ("inner" if start == "elsewhere" else "build/inner")
    assert f"OWN:PATH={HEADERS.as_posix()}" in Text((inner / "CMakeCache.txt").read_text())


def test_the_records_of_a_sub_build_are_read(box):
    nest(box, "external", PRECOMPILED.replace("@", "hello"))
    pin(box)
    assert "compiled into: build/inner/" in build(box, status=1)[1]


def test_a_sub_build_that_searches_for_itself(box):
    nest(box, "command", "")
    configure(box, env={"VIRTUAL_ENV": WANTED})
    box.use(first=[B.parent])
    box.run("cmake", "--build", "build")
    mend(box, faults(box, "build", "--python", WANTED)["wrong-python"])
    assert faults(box, "build", "--python", WANTED) == {}
    assert list((box.root / "build/inner").glob("hello.cp*39*"))


def test_a_switch_is_not_stopped_by_what_a_sub_build_has_yet_to_learn(box):
    nest(box, "external", "")
    pin(box, python=RIVAL_BASE)
    build(box)
    pin(box)
    assert build(box)[0] == []


def test_a_sub_build_that_a_switch_has_left_behind_is_said(box):
    nest(box, "external", "")
    pin(box, python=RIVAL_BASE)
    build(box)
    project(box, "")
    pin(box)
    printed, output = build(box)
    assert printed == ["warning[unproved]"]
    mend(box, output)
    assert build(box)[0] == []
