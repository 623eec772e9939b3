"""doctor on Windows: drive letters, MinGW's Makefiles, cmd's quoting and the debug library."""

import lab
import pytest
from doctoring import MODULE, A, B, configure, faults, mend, project, snapshot
from pinning import RIVAL_BASE, headers_of, pin

pytestmark = pytest.mark.windows("its paths, generators and shell")


@pytest.mark.wine_quick
def test_a_trace_leaves_the_build_alone(box):
    box.case("windows/trace-writes-into-build")
    configure(box, f"-DPython3_EXECUTABLE={A}")
    before = snapshot(box.root / "build")
    assert faults(box, "build", "--trace") == {}
    assert snapshot(box.root / "build") == before


@pytest.mark.parametrize("generator", ["Ninja", "MinGW Makefiles"])
def test_foreign_headers_and_commands_are_seen(box, generator):
    lists = box.case("windows/doctor-misses-mix") / "CMakeLists.txt"
    text = lists.read_text().replace("C:/py/3.12/include", headers_of("3.12").as_posix())
    lists.write_text(text.replace("C:/py/3.14t/python.exe", lab.python("3.14t").as_posix()))
    configure(box, "-G", generator, f"-DPython3_EXECUTABLE={A}")
    result = box.samepy("doctor", "build", status=1).stdout
    assert "this build uses 3 Pythons" in result
    assert f"{RIVAL_BASE.as_posix()} " in result
    assert "the headers of `a`" in result
    assert "the interpreter of `gen2`" in result
    assert "`gen` runs whichever `python` is" in result
    assert "`gen3` runs whichever `python.exe` is" in result


def test_the_fix_pastes_into_cmd(box):
    project(box, "find_package(Python3 REQUIRED)\nfind_package(Python REQUIRED)")
    flags = [f"-DPython3_EXECUTABLE={A}", f"-DPython_EXECUTABLE={B}"]
    box.run("cmake", "-S", "src", "-B", "it's (my) build", *flags)
    mend(box, faults(box, "it's (my) build")["mixed-pythons"])
    assert faults(box, "it's (my) build") == {}


def test_a_debug_library_that_is_not_there(box):
    body = "target_link_libraries(hello PRIVATE debug python39_d)"
    project(box, MODULE + body, "C")
    output = pin(box, "-DCMAKE_BUILD_TYPE=Debug", status=1).stderr
    assert "`hello` needs python39_d.lib" in output
    box.run("ninja", "-C", "build", status=1)
    mend(box, output)
    box.run("ninja", "-C", "build")
    assert faults(box, "build") == {}
