"""Choosing a Python: `samepy find` and `samepy list`."""

import json
from pathlib import Path

import lab
import pytest
from pinning import (
    BASE,
    HEADERS,
    LIBRARY,
    LINUX_LAB,
    PYTHON,
    RIVAL,
    RIVAL_BASE,
    SITE,
    WANTED,
    python_of,
    site_of,
)
from support import Text
from systems import HERE, LINUX, WINDOWS

pytestmark = pytest.mark.usefixtures("rival")


def find(box, *arguments, **env):
    return box.samepy("find", *arguments, env=env).stdout.strip()


def pyenv(box, selected):
    """A pyenv root with 3.9 and 3.12, whose shims fail if they are run."""
    root = box.home / ".pyenv"
    for name in ("python3", "python3.12"):
        box.write(root / "shims" / name, "#!/bin/sh\nexit 127\n", executable=True)
    box.write(root / "version", selected + "\n")
    (root / "versions").mkdir()
    (root / "versions/3.9.1").symlink_to(BASE)
    (root / "versions/3.12.1").symlink_to(RIVAL_BASE)
    box.use(first=[root / "shims"])
    return root / "versions"


def test_the_order(box):
    first, second = lab.python("3.14t"), lab.python("3.9")
    box.use(first=[first.parent, second.parent])
    base = box.venv("base")
    box.write("base/condabin/conda", "")
    env = {}
    assert find(box) == str(first)
    env["CONDA_PREFIX"] = base
    assert find(box, **env) == str(python_of(base))
    box.write(".python-version", "\ufeff# old\r\n\r\n3.9\r\n")
    assert find(box, **env) == str(second)
    venv = box.venv(".venv")
    assert find(box, **env) == str(python_of(venv))
    env["CONDA_PREFIX"] = box.tools  # an environment with no Python
    assert find(box, **env) == str(python_of(venv))
    env["CONDA_PREFIX"] = BASE
    assert find(box, **env) == str(BASE / HERE.base_python)
    env["VIRTUAL_ENV"] = WANTED
    assert find(box, **env) == str(PYTHON)
    env["SAMEPY_PYTHON"] = RIVAL
    assert find(box, **env) == str(RIVAL)
    assert find(box, "3.14t", **env) == str(first)

    explained = box.json("find", "--explain", env=env)["candidates"]
    assert [row["origin"] for row in explained] == [
        "SAMEPY_PYTHON",
        "VIRTUAL_ENV",
        "CONDA_PREFIX",
        ".venv",
        ".python-version",
        "PATH",
    ]
    assert [row["verdict"] == "chosen" for row in explained] == [True] + [False] * 5


@pytest.mark.parametrize(
    ("request_", "name"),
    [
        ("3.9", "3.9"),
        ("3.14t", "3.14t"),
        (">=3.8,<3.10", "3.9"),
        ("python3.9", "3.9"),
        pytest.param("pypy3.9", "pypy3.9", marks=LINUX_LAB),
        pytest.param(">=3.6,<3.8", "3.6", marks=LINUX_LAB),
        pytest.param("python3.15", "3.15", marks=LINUX_LAB),
    ],
)
def test_requests(box, request_, name):
    names = ["3.12", "3.14t", "3.15", "3.9", "pypy3.9", "3.6"]
    here = [it for it in names if HERE is LINUX or it in lab.PORTABLE_PYTHONS]
    box.use(first=[lab.python(other).parent for other in here])
    assert box.json("find", request_)["prefix"] == str(lab.prefix(name))


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ("3.14", "no installed Python matches `3.14`"),
        (">=three", "not a valid range"),
        ("./gone", "does not exist"),
        ("./home", "holds no Python"),
        (lab.tool("ninja"), "not a working Python"),
        ("", "is empty"),
    ],
)
def test_a_request_that_cannot_be_met_is_an_error(box, request_, message):
    box.env["PATH"] = str(lab.python("3.14t").parent)
    assert message in box.samepy("find", request_, status=2).stderr


def test_explain_says_why_each_lost(box):
    text = find(box, "3.9", "--explain", VIRTUAL_ENV=lab.venv("3.12"), CONDA_PREFIX=BASE)
    assert "does not match 3.9" in text.splitlines()[1]
    assert text.splitlines()[2].endswith("chosen")


def test_the_facts(box):
    facts = box.json("find", WANTED)
    assert (facts["executable"], facts["include_dir"], facts["library"]) == (
        str(PYTHON),
        Text(HEADERS),
        str(LIBRARY),
    )
    assert (facts["pybind11"]["version"], facts["nanobind"]["version"]) == ("2.13.6", "2.9.2")
    assert facts["numpy"]["include_dir"] == Text(SITE / "numpy/core/include")
    numpy = box.json("find", lab.venv("3.12"))["numpy"]
    assert numpy["include_dir"] == Text(site_of(lab.venv("3.12"), "3.12") / "numpy/_core/include")


@LINUX_LAB
def test_the_facts_of_unusual_pythons(box):
    assert box.json("find", lab.python("3.15"))["library"] is None
    assert box.json("find", lab.python("3.6"))["library"].endswith("libpython3.6m.so")
    assert box.json("find", lab.python("pypy3.9"))["soabi"].startswith("pypy39-pp73-")


@pytest.mark.posix("pyenv itself does not run on Windows")
def test_pyenv_shims_are_read_and_not_run(box):
    versions = pyenv(box, "3.9")
    assert find(box) == f"{versions}/3.9.1/bin/python3"
    assert (
        find(box, "python3.12")
        == find(box, PYENV_VERSION="3.12.1")
        == f"{versions}/3.12.1/bin/python3"
    )
    box.write(".python-version", "3.12\n")
    assert find(box) == f"{versions}/3.12.1/bin/python3"
    box.write(".python-version", "3.7.3\n")
    assert (
        ".python-version: no installed Python matches `3.7.3`"
        in box.samepy("find", status=2).stderr
    )


def test_other_shims_and_wrappers_are_asked_every_time(box):
    box.program("shims/python3", "sys.exit(subprocess.call([os.environ['REAL'], *sys.argv[1:]]))")
    box.use(first=[box.root / "shims"])
    for real in (PYTHON, RIVAL):
        assert find(box, REAL=real) == str(real)


def test_junk_on_path_is_passed_over(box):
    (box.root / f"a/python3{HERE.exe}").mkdir(parents=True)
    if HERE is WINDOWS:
        box.write("a/python.exe", "not a program")
    else:
        (box.root / "a/python").symlink_to("nowhere")
    box.program("b/python3", "sys.exit(1)")
    box.program("b/python", "sys.exit('Unknown option: -I')")
    box.use(first=[box.root / "a", box.root / "b", RIVAL.parent])
    assert box.samepy("find").output == f"{RIVAL}\n"


@LINUX_LAB
def test_list(box):
    versions = pyenv(box, "3.9")
    for folder, name in (
        (".local/share/uv/python", "3.15"),
        (".asdf/installs/python", "3.6"),
        (".local/share/mise/installs/python", "pypy3.9"),
        ("miniforge3/envs", "3.14t"),
    ):
        (box.home / folder).mkdir(parents=True)
        (box.home / folder / name).symlink_to(lab.prefix(name))
    rows = {
        line.split()[-1]: line.split()[2:5] for line in box.samepy("list").stdout.splitlines()[1:]
    }
    ours = {
        path.removeprefix(f"{box.home}/").split("/")[-3]: row
        for path, row in rows.items()
        if str(box.home) in path
    }
    assert ours == {
        "3.9.1": ["PATH", "yes", "shared"],
        "3.12.1": ["pyenv", "yes", "shared"],
        "3.15": ["uv", "yes", "no"],
        "3.6": ["asdf", "yes", "shared"],
        "pypy3.9": ["mise", "yes", "shared"],
        "3.14t": ["conda", "yes", "shared"],
    }
    listed = json.loads(box.samepy("list", "--format=json").stdout)
    assert [python["executable"] for python in listed] == list(rows)
    assert listed[0]["executable"] == f"{versions}/3.9.1/bin/python3"


def test_the_usual_folders_of_uv_and_mise(box):
    uv, mise = ["AppData/Roaming", "AppData/Local"] if HERE is WINDOWS else [".local/share"] * 2
    folders = {"uv": f"{uv}/uv/python/a", "mise": f"{mise}/mise/installs/python/b"}
    pythons = {name: python_of(box.venv(box.home / it)) for name, it in folders.items()}
    rows = [line.split() for line in box.samepy("list").stdout.splitlines()]
    assert {row[2]: Path(row[-1]) for row in rows if row[2] in folders} == pythons
