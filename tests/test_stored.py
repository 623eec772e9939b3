"""What earlier releases stored still opens whole.

stored/pins-N.tar.xz holds a project that the release with format N configured three ways: `build` with
`samepy cmake`, `initial` with `cmake -C "$(samepy pin)"`, and the preset `py` with `samepy pin`.
"""

import json
import os
import re
import tarfile

import lab
import pytest
from pinning import HEADERS, LIBRARY, RIVAL, shown
from support import SAMEPY

pytestmark = pytest.mark.linux("the pins were stored on Linux")


@pytest.fixture(params=[1, 2])
def expected(request, box, rival):
    """Unpacks the pins, and returns what their project shows."""
    with tarfile.open(lab.ROOT / f"tests/stored/pins-{request.param}.tar.xz") as archive:
        for member in filter(tarfile.TarInfo.isfile, archive):
            text = archive.extractfile(member).read().decode()
            file = box.root / member.name
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text(text.replace("@ROOT@", str(box.root)).replace("@LAB@", str(lab.LAB)))
            file.chmod(member.mode)
    (box.tools / "samepy").symlink_to(SAMEPY)
    venv = box.venv(python="3.9")
    # Format 2 identifies a Python by a digest of its paths, which are other ones here.
    box.samepy("cmake", "--python", venv, "-S", "src", "-B", "here")
    identifier = re.compile("SAMEPY_PIN:INTERNAL=2-.*")
    here = identifier.search((box.root / "here/CMakeCache.txt").read_text())[0]
    for cache in (box.root / name / "CMakeCache.txt" for name in ("build", "initial")):
        date = cache.stat().st_mtime_ns
        cache.write_text(identifier.sub(here, cache.read_text()))
        os.utime(cache, ns=(date, date))
    return {
        "Python3_EXECUTABLE": f"{venv}/bin/python",
        "Python3_INCLUDE_DIRS": str(HEADERS),
        "PYTHON_LIBRARIES": str(LIBRARY),
        "SITE": f"{venv}/lib/python3.9/site-packages",
        "MINE": "kept",
        "hooked": "yes",
    }


@pytest.mark.parametrize("build", ["build", "initial"])
@pytest.mark.parametrize("how", [["samepy", "cmake"], ["cmake"], ["ninja", "-C"]])
def test_a_build_directory(box, expected, build, how):
    result = box.run(*how, build)
    assert shown(result).items() >= expected.items()
    assert "now using" not in result.output and "is reset" not in result.output
    assert "Warning" not in result.output and not (box.root / build / "PreLoad.cmake").exists()
    assert shown(box.run("cmake", build)) == expected
    assert shown(box.run("ninja", "-C", build)) == {"prefix": f"{box.root}/venv"}


def test_a_switch(box, expected):
    values = shown(box.run("cmake", "build", f"-DPython_EXECUTABLE={RIVAL}"))
    assert "python3.12" in values["SITE"] and values["MINE"] == "kept"


def test_a_preset(box, expected):
    source = box.root / "src"
    assert shown(box.run("cmake", "--preset", "py", cwd=source)) == expected
    box.samepy("pin", "--preset", "py", cwd=source)
    assert shown(box.run("cmake", "--preset", "py", cwd=source)) == expected
    preset = json.loads((source / "CMakeUserPresets.json").read_text())["configurePresets"][0]
    assert "samepy/1" in preset["vendor"]


def test_an_initial_cache_for_a_new_build(box, expected):
    script = next(box.root.glob("src/.samepy/*/pin.cmake"))
    result = box.run("cmake", "-C", script, "-S", "src", "-B", "new")
    assert shown(result) == {**expected, "MINE": "", "hooked": ""}


def test_a_build_that_samepy_starts(box, expected):
    assert shown(box.samepy("cmake", "--build", "build"))["prefix"] == f"{box.root}/venv"
