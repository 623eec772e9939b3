"""The trees of cases/maintainer: `check` says what is true, and its fixes do no more than cure it."""

import re

import lab
import pytest
from pinning import HEADERS, PYTHON
from support import CASES

UNSAFE = ["--fix", "--unsafe-fixes"]
CONFIGURES = pytest.mark.posix("the trees print the POSIX layout of a Python")

DEPRECATED = "deprecated-module"
FOUND = {
    "drop2-leaves-python2-default": [DEPRECATED, DEPRECATED, "bare-python"],
    "false-header-only-config": [],
    "miss-llvm-sub-build": ["unpaired-hint"] * 2,
    "miss-set-hint-before-mlir": ["unpaired-hint"],
    "miss-syntax-error-hides-flags": ["ignored-input", "unreadable"],
    "move-breaks-existing-build-dir": [DEPRECATED] * 2,
    "move-keeps-dead-policy-version": [DEPRECATED],
    "move-leaves-litter": [DEPRECATED] * 3,
    "move-rewrites-foreign-docs": [DEPRECATED] * 2,
    "overfix-numpy-for-a-message": ["unset-variable"],
    "overfix-one-stray-search": ["mixed-families"],
    "safe-fix-library-is-a-folder": [],
}


def tree(box, name):
    source = box.case(f"maintainer/{name}")
    # It names flags, and would be read as one of the project's documents.
    (source / "expected.txt").unlink()
    return source


def configure(box, *flags):
    box.use("3.31", first=[lab.python("3.12").parent])
    return box.run("cmake", "-S", "src", "-B", "build", *flags).stdout


def patch(box, source, *flags):
    return box.samepy("check", "--diff", *flags, cwd=source, status=None).stdout


@pytest.mark.parametrize("name", sorted(it.name for it in (CASES / "maintainer").iterdir()))
def test_the_findings(box, name):
    source = tree(box, name)
    findings = box.json("check", cwd=source, status=int(bool(FOUND[name])))["findings"]
    assert [it["rule"] for it in findings] == FOUND[name]
    # A move, a rename and a flag that comes to life are never safe.
    assert bool(patch(box, source)) == ("unpaired-hint" in FOUND[name])


@CONFIGURES
@pytest.mark.parametrize("documented", [False, True])
@pytest.mark.parametrize(
    "before, after",
    [([], [f"-DPython3_EXECUTABLE={PYTHON}"]), ([f"-DPYTHON_EXECUTABLE={PYTHON}"], [])],
)
def test_a_move_passes_on_no_cached_headers(box, before, after, documented):
    source = tree(box, "move-breaks-existing-build-dir")
    box.write("src/README.md", "cmake -DPYTHON_INCLUDE_DIR=... ." * documented)
    other = lab.python("3.12").parent.parent
    stale = f"-DPYTHON_INCLUDE_DIR={other}/include/python3.12"
    assert "include/python3.12" in configure(box, *before, stale)
    box.samepy("check", *UNSAFE, cwd=source)
    assert f"RESULT {PYTHON} {HEADERS}" in configure(box, *after)


def test_a_policy_version_that_cmake_4_refuses_is_pointed_out(box):
    source = tree(box, "move-keeps-dead-policy-version")
    assert "CMake 4 still refuses it" in box.samepy("check", *UNSAFE, cwd=source).stdout
    assert "< 3.5" in box.run("cmake", "-S", "src", "-B", "build", status=1).stderr


@CONFIGURES
def test_a_move_leaves_no_litter(box):
    source = tree(box, "move-leaves-litter")
    box.samepy("check", *UNSAFE, "--drop-python2", cwd=source)
    commands = re.findall(r"(?m)^ *(\w+)\(", (source / "CMakeLists.txt").read_text())
    assert commands[2:] == [
        *["if", "set", "endif", "set", "find_package", "include_directories"],
        *["Python3_add_library"] * 3,
    ]
    configure(box)
    box.run("cmake", "--build", "build")
    assert (box.root / "build/one.so").exists()


@CONFIGURES
def test_without_python_2_a_target_runs_the_python_that_was_found(box):
    source = tree(box, "drop2-leaves-python2-default")
    box.samepy("check", *UNSAFE, "--drop-python2", cwd=source)
    configure(box, f"-DPYTHON_EXECUTABLE={PYTHON}")
    assert f"{PYTHON} -m unittest" in (box.root / "build/build.ninja").read_text()
    assert "py_major" not in (source / "CMakeLists.txt").read_text()


@CONFIGURES
def test_a_hint_comes_to_reach_both_searches_of_mlir(box):
    source = tree(box, "miss-set-hint-before-mlir")
    box.write("mlir/MLIRConfig.cmake", "set(MLIR_CMAKE_DIR ${CMAKE_CURRENT_LIST_DIR})")
    searches = "find_package(Python3 REQUIRED)\nfind_package(Python REQUIRED)"
    macro = f"macro(mlir_configure_python_dev_packages)\n{searches}\nendmacro()"
    box.write("mlir/MLIRDetectPythonEnv.cmake", macro)
    box.env["DIALECT_VENV"] = str(lab.venv("3.9"))
    mlir = f"-DMLIR_DIR={box.root / 'mlir'}"
    assert re.search(r"Python3=3.9\S+ Python=3.12", configure(box, mlir))
    box.samepy("check", "--fix", cwd=source)
    assert re.search(r"Python3=3.9\S+ Python=3.9", configure(box, "--fresh", mlir))


@pytest.mark.parametrize(
    "name, files, added",
    [
        ("overfix-one-stray-search", ["binding/CMakeLists.txt"], 2),
        ("overfix-numpy-for-a-message", [], 0),
        ("move-rewrites-foreign-docs", ["CMakeLists.txt"], 9),
    ],
)
def test_the_size_of_the_cure(box, name, files, added):
    text = patch(box, tree(box, name), "--unsafe-fixes")
    assert re.findall(r"(?m)^\+\+\+ b/(.*)", text) == files
    assert len(re.findall(r"(?m)^\+(?!\+\+)", text)) == added
