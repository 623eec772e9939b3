"""Wheel tags and module suffixes, side by side with `packaging` and with the interpreter."""

import itertools
import json
import zipfile

import lab
import pytest
from doctoring import faults, findings

PYTHONS = [
    "3.12",
    "3.14t",
    *(pytest.param(it, marks=pytest.mark.linux("only there")) for it in ("3.15", "pypy3.9")),
]
INTERPRETERS = [
    "py2",
    "py3",
    "py2.py3",
    "py30",
    "py39",
    "py312",
    "py313",
    "cp3",
    "cp32",
    "cp39",
    "cp312",
    "cp314",
    "cp315",
    "pp3",
    "pp39",
]
ABIS = [
    "none",
    "abi3",
    "abi3t",
    "abi3.abi3t",
    "cp39",
    "cp312",
    "cp312d",
    "cp312m",
    "cp314",
    "cp314t",
    "cp315",
    "pypy39_pp73",
]
PLATFORMS = [
    "any",
    "linux_x86_64",
    "linux_i686",
    "linux_aarch64",
    "manylinux1_x86_64",
    "manylinux2014_x86_64",
    "manylinux_2_4_x86_64",
    "manylinux_2_28_x86_64",
    "manylinux_2_99_x86_64",
    "manylinux_3_0_x86_64",
    "manylinux2014_aarch64",
    "musllinux_1_2_x86_64",
    "musllinux_1_2_x86_64.manylinux_2_17_x86_64",
    "win32",
    "win_amd64",
    "win_arm64",
    "macosx_11_0_arm64",
    "macosx_10_9_x86_64",
    "wasi_0_0_0_wasm32",
]
TAGS = {
    *map("-".join, itertools.product(INTERPRETERS, ABIS, ["any", "linux_x86_64", "win_amd64"])),
    *(f"{lead}-{it}" for lead in ("py3-none", "cp39-abi3") for it in PLATFORMS),
}

ASK_PACKAGING = """
import json, sys
from packaging.tags import parse_tag, sys_tags
own = set(sys_tags())
print(json.dumps([tag for tag in json.load(sys.stdin) if own & parse_tag(tag)]))
"""


@pytest.fixture(scope="module")
def wheels(tmp_path_factory):
    folder = tmp_path_factory.mktemp("wheels")
    for tag in TAGS:
        with zipfile.ZipFile(folder / f"demo-1-{tag}.whl", "w") as archive:
            archive.writestr("demo.py", "")
    return folder


def accepted(box, wheels, python):
    """doctor expands the pattern itself, as it must on Windows."""
    refused = {f["file"] for f in findings(box, "*.whl", "--python", python, cwd=wheels)}
    return {tag for tag in TAGS if f"demo-1-{tag}.whl" not in refused}


@pytest.mark.parametrize("name", PYTHONS)
def test_doctor_takes_the_wheels_that_packaging_takes(box, wheels, name):
    python = lab.python(name)
    packaging = next(lab.wheels().glob("packaging-*.whl"))
    if name == "pypy3.9":
        # The newest `packaging` needs 3.10, and pip has its own copy.
        packaging = (
            next(lab.prefix("3.9").glob("lib/*/ensurepip/_bundled/pip-*.whl")) / "pip/_vendor"
        )
    tags = json.dumps(sorted(TAGS))
    answer = box.run(python, "-c", ASK_PACKAGING, env={"PYTHONPATH": packaging}, input=tags)
    expected = set(json.loads(answer.stdout))
    assert len(expected) > 5
    assert accepted(box, wheels, python) == expected
    # A version says nothing of the platform.
    portable = {tag for tag in TAGS if tag.endswith("-any")}
    assert accepted(box, wheels, name) & portable == expected & portable


@pytest.mark.linux("the suffixes are Linux's")
@pytest.mark.parametrize("name", ["3.6", "3.12", "3.15", "pypy3.9"])
def test_doctor_takes_the_suffixes_that_the_interpreter_takes(box, name):
    tags = ["abi3", "abi3t", "cpython-312", "pypy39-pp73", "cpython-312d", "cpython-36m"]
    tags += ["cpython-36", "cpython-315", "cpython-315t"]
    platforms = ["", "-x86_64-linux-gnu", "-x86_64-linux-musl"]
    suffixes = [".so", *(f".{tag}{platform}.so" for tag in tags for platform in platforms)]
    source = box.write("m.c", "void PyInit_m(void) {}")
    box.run("cc", "-shared", "-o", "built", source)
    for suffix in suffixes:
        (box.root / f"m{suffix}").write_bytes((box.root / "built").read_bytes())
    ask = "from importlib.machinery import EXTENSION_SUFFIXES as known; print(*known)"
    known = set(box.run(lab.python(name), "-c", ask).stdout.split())
    found = findings(box, "m.*so", "--python", lab.python(name))
    assert set(suffixes) - {f["file"][1:] for f in found} == known
    for suffix in (".abi3t.so", ".abi3-x86_64-linux-gnu.so"):
        assert bool(faults(box, f"m{suffix}", "--python", name)) == (suffix not in known)
