"""What modules and programs load. doctor's search is held against the real loader's."""

import itertools
import shutil
from pathlib import Path

import lab
import pytest
from doctoring import A, B, configure, faults, findings, mend, notes, project
from foreign_binaries import mach_o, pe
from pinning import BASE, HEADERS, LIBRARY, WANTED, install_fake_numpy, site_of

pytestmark = pytest.mark.linux("the loader is ELF's")

SUFFIX = ".cpython-39-x86_64-linux-gnu.so"


def library(box, path, *flags, source="int f(void) { return 0; }"):
    (box.root / path).parent.mkdir(parents=True, exist_ok=True)
    name = f"-Wl,--no-as-needed,-soname,{Path(path).name}"
    box.run("cc", "-shared", "-fPIC", name, "-o", path, box.write("f.c", source), *flags)
    return box.root / path


def module(box, folder, *flags, name="m"):
    return library(box, f"{folder}/{name}{SUFFIX}", *flags, source=f"void PyInit_{name}(void) {{}}")


def test_the_search_agrees_with_the_loader(box):
    """A module needs `mid`, which needs `end`; each road to them is open or shut."""
    end = library(box, "lib/libend.so")
    mid = library(box, "lib/libmid.so", end)
    old, new = "-Wl,--disable-new-dtags,-rpath,", "-Wl,--enable-new-dtags,-rpath,"
    roads = [[], [f"{old}$ORIGIN/../lib"], [f"{new}${{ORIGIN}}/../lib"], [f"{new}/nowhere"]]
    outcomes = set()
    for own, mids in itertools.product(roads, repeat=2):
        library(box, mid, end, *mids)
        path = module(box, "site", mid, *own)
        for env in ({}, {"LD_LIBRARY_PATH": box.root / "lib"}):
            load = "import ctypes, sys; ctypes.CDLL(sys.argv[1])"
            loads = box.run("/usr/bin/python3", "-Sc", load, path, env=env, status=None)
            found = faults(box, path, env=env)
            assert list(found) == ["missing-library"] * loads.returncode, (own, mids, env)
            outcomes.add(loads.returncode)
    assert outcomes == {0, 1}


def test_an_installed_module_that_has_lost_its_runpath(box):
    source = box.case("reports/installed-module-loses-runpath")
    configure(box, f"-DPython3_EXECUTABLE={A}", "-DCMAKE_INSTALL_PREFIX=/opt/demo")
    install = ["ninja", "-C", "build", "install"]
    box.run(*install, env={"DESTDIR": box.root / "stage"})
    site = box.root / "stage/opt/demo/lib/python3.9/site-packages"
    assert faults(box, "build") == {}
    for subject in (site / f"tiny{SUFFIX}", "stage"):
        (finding,) = findings(box, subject)
        assert "needs libcore.so, which the loader will not find" in finding["message"]
    assert "add $ORIGIN/../.. to" in finding["help"]
    lists = source / "CMakeLists.txt"
    lists.write_text(lists.read_text().replace("$ORIGIN", "$ORIGIN/../.."))
    box.run(*install, env={"DESTDIR": box.root / "stage"})
    box.run(A, "-c", "import tiny", cwd=site)
    assert findings(box, "stage") == []


def test_a_library_that_another_import_loads_first_is_a_note(box):
    site = "env/lib/python3.9/site-packages"
    box.write(f"{site}/torch/__init__.py", "")
    module(box, f"{site}/vision", library(box, f"{site}/torch/lib/libtorch.so"))
    assert list(notes(box, "env")) == ["missing-library"]
    own = library(box, f"{site}/demo/lib/libdemo.so")
    module(box, f"{site}/demo", own)
    assert list(faults(box, "env")) == ["missing-library"]
    module(box, f"{site}/demo", own, "-Wl,-rpath,$ORIGIN/lib", name="first")
    assert faults(box, "env") == {}


def test_a_dependency_for_another_python(box):
    rpath = f"-Wl,-rpath,{box.root}/lib"
    glue = library(box, "lib/libglue.cpython-312-x86_64-linux-gnu.so")
    assert "needs libglue" in faults(box, module(box, "a", glue, rpath))["mixed-pythons"]
    viz = library(box, "lib/libviz.so", B.parent.parent / "lib/libpython3.12.so")
    found = faults(box, module(box, "b", viz, rpath))["mixed-pythons"]
    assert "libpython3.12.so.1.0 through libviz.so" in found
    same = library(box, "lib/libsame.so", LIBRARY, f"-Wl,-rpath,{LIBRARY.parent}")
    assert faults(box, module(box, "c", same, rpath)) == {}


@pytest.mark.parametrize("version, expected", [("312", []), ("311", ["mixed-pythons"])])
def test_mach_o_and_pe_are_judged_by_the_names_that_they_need(box, version, expected):
    files = {
        "m.cpython-312-darwin.so": mach_o(
            ["PyInit_m"], [], [f"@rpath/libboost_python{version}.dylib"]
        ),
        "m.cp312-win_amd64.pyd": pe(
            "PyInit_m", ["f"], f"boost_python{version}-vc143-mt-x64-1_86.dll"
        ),
    }
    for name, content in files.items():
        (box.root / name).write_bytes(content)
        assert list(faults(box, name)) == expected


def test_a_program_gets_the_libpython_that_the_loader_finds(box):
    source = box.write("host.c", "#include <Python.h>\nint main(void) { Py_Initialize(); }")
    build = ["cc", source, f"-I{HEADERS}", LIBRARY, "-o", "host"]
    box.run(*build)
    assert "needs libpython3.9.so.1.0" in faults(box, "host")["missing-library"]
    box.run(*build, f"-Wl,--enable-new-dtags,-rpath,{LIBRARY.parent}")
    assert findings(box, "host", "--python", A) == []
    assert box.json("doctor", "host")["inputs"][0]["kind"] == "program"
    assert list(faults(box, "host", "--python", B)) == ["wrong-python"]
    (box.root / "other/lib").mkdir(parents=True)
    shutil.copy(LIBRARY, box.root / "other/lib/libpython3.9.so.1.0")
    found = faults(box, "host", env={"LD_LIBRARY_PATH": box.root / "other/lib"})["mixed-pythons"]
    assert f"and not the libpython of CPython 3.9 ({BASE})" in found


def test_a_program_that_will_not_see_its_venv(box):
    box.case("reports/embed-misses-venv")
    venv = box.venv(python="3.9")
    install_fake_numpy(site_of(venv, "3.9"))
    configure(box, f"-DPython3_EXECUTABLE={venv}/bin/python")
    assert "activate the venv" in notes(box, "build")["embedded-venv"]
    box.run("ninja", "-C", "build")
    assert str(venv) in notes(box, "build/host")["embedded-venv"]
    check = ["build/host", "import numpy; assert numpy.__version__ == '1.0'"]
    box.run(*check, status=1)
    box.run(*check, env={"PATH": f"{venv}/bin"})
    configure(box, f'-DCMAKE_C_FLAGS=-DSAMEPY_PYTHON_EXECUTABLE=\\"{venv}/bin/python\\"')
    assert notes(box, "build") == {}


def test_a_folder_of_builds(box):
    for name in ("a", "b", "c"):
        head = "cmake_minimum_required(VERSION 3.18)\nproject(demo NONE)\n"
        box.write(f"ws/src/{name}/CMakeLists.txt", head + "find_package(Python3 REQUIRED)")
        python = f"-DPython3_EXECUTABLE={B if name == 'a' else A}"
        box.run("cmake", "-S", f"ws/src/{name}", "-B", f"ws/build/{name}", python)
    box.write("ws/build/COLCON_IGNORE", "")
    result = box.json("doctor", "ws", status=1)
    assert [it["kind"] for it in result["inputs"]] == ["build-directory"] * 3 + ["workspace"]
    mend(box, faults(box, "ws/build")["mixed-pythons"])
    assert faults(box, "ws/build", "--python", A) == {}


def test_one_project_for_several_pythons_is_no_mix(box):
    project(box, "find_package(Python3 REQUIRED)")
    for name, python in (("old", A), ("new", B)):
        box.run("cmake", "-S", "src", "-B", f"builds/{name}", f"-DPython3_EXECUTABLE={python}")
    assert findings(box, "builds") == []


@pytest.mark.parametrize("tree", [WANTED, lab.venv("3.12"), "/usr/lib/python3.11/lib-dynload"])
def test_what_others_have_installed_is_sound(box, tree):
    result = box.json("doctor", tree)
    assert result["findings"] == []
    assert sum(len(row["claims"]) for row in result["inputs"][0]["pythons"]) > 10
