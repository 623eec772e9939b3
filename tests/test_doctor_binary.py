"""`samepy doctor` on modules and wheels."""

import random
import struct
import zipfile

import lab
import pytest
from doctoring import A, B, faults
from foreign_binaries import mach_o, pe

pytestmark = pytest.mark.linux("it compiles ELF modules")

LINUX = "x86_64-linux-gnu"
PREFIX = A.parent.parent
LINK = [f"-L{PREFIX}/lib", "-lpython3.9"]
HIDDEN = ["-fvisibility=hidden"]
FRAMEWORK = "/Library/Frameworks/Python.framework/Versions/3.12/Python"


def module(box, name, *flags, calls="PyModule_Create2", entry="PyInit_m"):
    """A module that needs one symbol, and aborts if it is ever loaded."""
    source = f"""
        void abort(void), {calls}(void);
        __attribute__((constructor)) static void loaded(void) {{ abort(); }}
        void {entry}(void) {{ {calls}(); }}
    """
    (box.root / name).parent.mkdir(exist_ok=True)
    box.run("cc", "-shared", "-fPIC", "-o", name, box.write("m.c", source), *flags)
    return name


def wheel(box, tag, members):
    name = f"demo-1.0-{tag}.whl"
    with zipfile.ZipFile(box.root / name, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("demo-1.0.dist-info/WHEEL", f"Wheel-Version: 1.0\nTag: {tag}\n")
        for member, content in members.items():
            archive.writestr(member, content)
    return name


@pytest.mark.parametrize(
    "name, flags, options, wanted, expected",
    [
        (f"m.cpython-39-{LINUX}.so", [], {}, A, []),
        (f"m.cpython-39-{LINUX}.so", LINK, {}, A, []),
        (f"m.cpython-39-{LINUX}.so", [], {}, B, ["wrong-python"]),
        (f"m.cpython-39-{LINUX}.so", [], {}, ">=3.10", ["wrong-python"]),
        (f"m.cpython-314-{LINUX}.so", [], {}, "3.14t", ["wrong-python"]),
        (f"m.cpython-312-{LINUX}.so", LINK, {}, None, ["mixed-pythons"]),
        ("m.cpython-39-s390x-linux-gnu.so", [], {}, None, ["bad-suffix"]),
        (f"m.cpython-39d-{LINUX}.so", [], {}, A, ["wrong-python"]),
        ("m.cpython-39-x86_64-linux-musl.so", [], {}, A, ["wrong-python"]),
        ("m..so", [], {}, None, ["bad-suffix"]),
        ("m", [], {}, None, ["bad-suffix"]),
        ("embedder", LINK, {}, None, []),
        ("m.so", LINK, {}, B, ["wrong-python"]),
        ("m.so", [], {"calls": "PyUnicode_FromUnicode"}, A, []),
        ("m.so", [], {"calls": "PyUnicode_FromUnicode"}, B, ["missing-symbols"]),
        ("m.abi3.so", [], {}, B, []),
        ("m.abi3.so", [], {"calls": "PySide_Init"}, B, []),
        ("m.abi3.so", [], {}, lab.python("3.14t"), ["wrong-python"]),
        ("m.abi3.so", LINK, {}, None, ["links-libpython"]),
        ("m.abi3.so", [], {"calls": "PyCode_New"}, None, ["outside-stable-abi"]),
        ("libm.so", [], {}, None, ["missing-entry-point"]),
        ("m.so", HIDDEN, {}, None, ["missing-entry-point"]),
        ("m.so", [], {"entry": "PyModExport_m"}, None, []),
        ("m/__init__.so", [], {}, None, []),
    ],
)
def test_a_module(box, name, flags, options, wanted, expected):
    python = ["--python", wanted] if wanted else []
    assert list(faults(box, module(box, name, *flags, **options), *python)) == expected


def test_it_says_that_a_module_does_not_show_its_headers(box):
    assert "not seen: the headers" in box.samepy("doctor", module(box, "m.so")).stdout


def test_the_table_says_whether_it_is_locked(box):
    assert "locked to libpython3.9.so" in box.samepy("doctor", module(box, "m.so", *LINK)).stdout
    assert "not version-locked" in box.samepy("doctor", module(box, "m.so")).stdout
    plain = module(box, "libz.so", calls="inflate", entry="deflate")
    assert "no sign of Python" in box.samepy("doctor", plain).stdout


@pytest.mark.parametrize(
    "tag, name, flags, calls, expected",
    [
        ("cp39-cp39-linux_x86_64", f"m.cpython-39-{LINUX}.so", [], "PyCode_New", []),
        ("cp39-cp39-linux_x86_64", "m.abi3.so", [], "PyErr_Clear", []),
        ("cp39-abi3-linux_x86_64", "m.abi3.so", [], "PyErr_Clear", []),
        ("cp312-cp312-linux_x86_64", f"m.cpython-39-{LINUX}.so", [], "f", ["wheel-tag-mismatch"]),
        ("cp39-abi3-linux_x86_64", f"m.cpython-39-{LINUX}.so", [], "f", ["wheel-tag-mismatch"]),
        ("py3-none-any", "m.so", [], "PyErr_Clear", ["wheel-tag-mismatch"]),
        ("cp39-cp39-win_amd64", "m.so", [], "PyErr_Clear", ["wheel-tag-mismatch"]),
        ("cp39-cp39-linux_s390x", "m.so", [], "PyErr_Clear", ["wheel-tag-mismatch"]),
        ("cp39-abi3-linux_x86_64", "m.so", [], "PyCode_New", ["outside-stable-abi"]),
        ("cp39-abi3-linux_x86_64", "m.so", [], "PyObject_Vectorcall", ["outside-stable-abi"]),
        ("cp39-cp39-linux_x86_64", "m.so", LINK, "PyErr_Clear", ["links-libpython"]),
        ("cp39-cp39-linux_x86_64", "libm.so", [], "PyErr_Clear", ["missing-entry-point"]),
        ("cp39-cp39-linux_x86_64", "m.so", HIDDEN, "PyErr_Clear", ["missing-entry-point"]),
        ("cp39-cp39-linux_x86_64", "libhelper.so", HIDDEN, "PyErr_Clear", []),
        ("cp39-abi3-linux_x86_64", "for_ctypes.abi3.so", HIDDEN, "f", []),
        ("cp39-cp39-linux_x86_64", "other.so", [], "PyErr_Clear", ["missing-entry-point"]),
    ],
)
def test_a_wheel(box, tag, name, flags, calls, expected):
    content = (box.root / module(box, "built", *flags, calls=calls)).read_bytes()
    assert list(faults(box, wheel(box, tag, {f"demo/{name}": content}))) == expected


@pytest.mark.parametrize(
    "tag, name, content, expected",
    [
        ("cp312-cp312-win_amd64", "m.cp312-win_amd64.pyd", ("PyCode_New", "python312.dll"), []),
        ("cp39-abi3-win_amd64", "m.pyd", ("PyErr_Clear", "python3.dll"), []),
        ("cp39-abi3-win_amd64", "m.pyd", ("PyErr_Clear", "python39.dll"), ["links-libpython"]),
        ("cp312-cp312-win_amd64", "m.pyd", ("PyCode_New", "python39.dll"), ["wheel-tag-mismatch"]),
        ("cp312-cp312-macosx_11_0_arm64", "m.cpython-312-darwin.so", ("PyCode_New",), []),
        ("cp39-abi3-macosx_11_0_arm64", "m.abi3.so", ("PyCode_New",), ["outside-stable-abi"]),
        ("cp39-abi3-macosx_11_0_arm64", "m.so", ("PyErr_Clear", FRAMEWORK), ["links-libpython"]),
        ("cp39-abi3-macosx_11_0_universal2", "m.so", ("PyErr_Clear",), ["wheel-tag-mismatch"]),
    ],
)
def test_a_wheel_for_windows_or_macos(box, tag, name, content, expected):
    symbol, *libraries = content
    if name.endswith(".pyd"):
        binary = pe("PyInit_m", [symbol], *libraries)
    else:
        binary = mach_o(["PyInit_m"], [symbol], libraries)
    path = wheel(box, tag, {name: bytes(binary)})
    assert list(faults(box, path)) == expected
    assert "wrong-python" in faults(box, path, "--python", "3.8")
    assert "wrong-python" in faults(box, path, "--python", B)


def test_one_module_in_several_builds(box):
    content = (box.root / module(box, "built")).read_bytes()
    members = {f"m.cpython-{version}-{LINUX}.so": content for version in (39, 312)}
    assert faults(box, wheel(box, "py3-none-linux_x86_64", members)) == {}
    found = faults(box, wheel(box, "cp312-cp312-linux_x86_64", members))
    assert "holds `m.cpython-39-" in found["wheel-tag-mismatch"]


def test_truncated_and_oversized_files_are_refused(box):
    content = (box.root / module(box, "m.so")).read_bytes()
    name = wheel(box, "cp39-cp39-linux_x86_64", {"m.so": content})
    archive = (box.root / name).read_bytes()
    for path, whole in (("m.so", content), (name, archive)):
        for length in (2, 40, len(whole) // 2, len(whole) - 8):
            (box.root / path).write_bytes(whole[:length])
            assert "truncated" in box.samepy("doctor", path, status=2).stderr
    size = archive.rindex(b"PK\1\2") + 24
    (box.root / name).write_bytes(archive[:size] + struct.pack("<I", 2 << 30) + archive[size + 4 :])
    assert "at most 1 GiB" in box.samepy("doctor", name, status=2).stderr


def test_damaged_binaries_never_crash_it(box):
    seeded = random.Random(1)
    samples = [
        (box.root / module(box, "m.so")).read_bytes(),
        pe("PyInit_m", ["PyErr_Clear"], "python3.dll"),
        mach_o(["PyInit_m"], ["PyErr_Clear"], [FRAMEWORK]),
    ]
    names = [f"m{index}.abi3.so" for index in range(300)]
    for name in names:
        content = bytearray(seeded.choice(samples))
        for _ in range(6):
            content[seeded.randrange(4, min(len(content), 1500))] = seeded.randrange(256)
        (box.root / name).write_bytes(content)
    assert "panicked" not in box.samepy("doctor", *names, status=2).stderr


@pytest.mark.exhaustive
@pytest.mark.parametrize("platform", ["manylinux_2_28_x86_64", "macosx_14_0_arm64", "win_amd64"])
def test_released_wheels(box, platform):
    choice = ["--only-binary", ":all:", "--python-version", "3.12", "--platform", platform]
    download = ["-m", "pip", "download", "-q", "--no-deps", "--dest", box.root]
    lab.run(lab.tool("python"), *download, *choice, "numpy", "cryptography")
    for path in box.root.glob("*.whl"):
        assert faults(box, path, "--python", B if "linux" in platform else "3.12") == {}
        assert list(faults(box, path, "--python", lab.python("3.6"))) == ["wrong-python"]


def test_python_itself_is_not_a_module(box):
    for path in (A, PREFIX / "lib/libpython3.9.so"):
        assert "it holds Python itself" in box.samepy("doctor", path, status=2).stderr


def test_a_wheel_for_another_c_library(box):
    name = module(box, "m.cpython-39-x86_64-linux-musl.so")
    musl = wheel(box, "cp39-cp39-musllinux_1_2_x86_64", {name: (box.root / name).read_bytes()})
    assert faults(box, musl) == {}
    assert list(faults(box, musl, "--python", A)) == ["wrong-python"]
