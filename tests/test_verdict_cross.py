"""The verdict and doctor in a cross build, for conda's and Debian's Pythons for aarch64."""

import zipfile

import lab
import pytest
from doctoring import MODULE, B, faults, mend, project
from pinning import RIVAL_BASE, headers_of, library_of, pin
from test_verdict import stops, verdict

pytestmark = pytest.mark.linux("it needs Debian's compiler for aarch64")

HOST = {"python": RIVAL_BASE}
SUFFIX = ".cpython-312-aarch64-linux-gnu.so"


@pytest.fixture
def target():
    return lab.target("conda-aarch64")


@pytest.fixture
def toolchain(box):
    settings = """
        set(CMAKE_SYSTEM_NAME Linux)
        set(CMAKE_SYSTEM_PROCESSOR aarch64)
        set(CMAKE_C_COMPILER aarch64-linux-gnu-gcc)
    """
    return f"-DCMAKE_TOOLCHAIN_FILE={box.write('arm.cmake', settings)}"


@pytest.mark.parametrize(
    "line, part",
    [
        (f"target_include_directories(hello PRIVATE {headers_of('3.12')})", "headers"),
        (f"target_link_libraries(hello PRIVATE {library_of('3.12')})", "library"),
        (
            "set_target_properties(hello PROPERTIES SUFFIX .cpython-312-x86_64-linux-gnu.so)",
            "suffix",
        ),
    ],
)
def test_the_hosts_files_in_a_targets_build(box, target, toolchain, line, part):
    project(box, MODULE + line, "C")
    output = stops(box, "mixed-pythons", toolchain, "--target-python", target, **HOST)
    assert f"`hello` gets the {part} of" in output
    assert "this build is for CPython 3.12" in output


def test_the_fix_keeps_the_target(box, target, toolchain):
    project(box, MODULE, "C")
    flags = f"-DCMAKE_C_FLAGS=-I{headers_of('3.12')}"
    mend(box, stops(box, "mixed-pythons", toolchain, flags, "--target-python", target, **HOST))
    assert faults(box, "build") == {}


def test_the_hosts_site_folder(box, target, toolchain):
    site = RIVAL_BASE / "lib/python3.12/site-packages"
    project(box, f"{MODULE}install(TARGETS hello DESTINATION {site})", "C")
    printed, output = verdict(box, toolchain, "--target-python", target, **HOST)
    assert printed == ["warning[install-destination]"]
    assert "the build machine's Python" in output


def test_a_compiler_for_another_processor(box, target):
    project(box, MODULE, "C")
    output = stops(box, "wrong-compiler", "--target-python", target, **HOST)
    assert "compiled for x86_64" in output


@pytest.mark.parametrize("name", ["conda-aarch64", "debian-aarch64"])
def test_a_sound_cross_build_and_what_it_makes(box, toolchain, name):
    target = lab.target(name)
    project(box, MODULE + "install(TARGETS hello DESTINATION ${Python3_SITEARCH})", "C")
    assert verdict(box, toolchain, "--target-python", target, **HOST)[0] == []
    box.run("ninja", "-C", "build")
    (module,) = (box.root / "build").glob("hello*.so")
    tag = "cp" + module.name.split("-")[1]
    for platform in ("aarch64", "x86_64"):
        with zipfile.ZipFile(box.root / f"m-1-{tag}-{tag}-linux_{platform}.whl", "w") as wheel:
            wheel.write(module, module.name)
    for subject in ("build", module, f"m-1-{tag}-{tag}-linux_aarch64.whl"):
        assert faults(box, subject, "--target-python", target) == faults(box, subject) == {}
    assert list(faults(box, module, "--python", B)) == ["wrong-python"]
    assert "wrong-python" in faults(
        box, f"m-1-{tag}-{tag}-linux_x86_64.whl", "--target-python", target
    )
    other = lab.target("debian-aarch64" if name == "conda-aarch64" else "conda-aarch64")
    assert list(faults(box, module, "--target-python", other)) == ["wrong-python"]
    assert "mixed-pythons" in faults(box, "build", "--target-python", other)


def test_files_that_are_named_by_hand_need_only_suit_each_other(box, target, toolchain):
    body = f"""
        find_package(Python3 REQUIRED)
        add_library(hello MODULE hello.c)
        target_include_directories(hello PRIVATE {target}/include/python3.12)
        target_link_libraries(hello PRIVATE ${{LIBRARY}})
        set_target_properties(hello PROPERTIES SUFFIX ${{ENDING}})
    """
    project(box, body, "C")
    library = f"-DLIBRARY={target}/lib/libpython3.12.so"
    assert verdict(box, toolchain, library, f"-DENDING={SUFFIX}")[0] == []
    assert faults(box, "build") == {}
    assert verdict(box, f"-DENDING={SUFFIX.replace('aarch64', 'x86_64')}")[0] == [
        "warning[bad-suffix]"
    ]
    assert "error[mixed-pythons]" in pin(box, "-DLIBRARY=python3.11", status=1).stderr
