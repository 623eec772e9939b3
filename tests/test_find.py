"""Choosing a Python: `samepy find` and `samepy list`."""

import json

import lab
import pytest
from pinning import BASE, HEADERS, LIBRARY, PYTHON, RIVAL, WANTED

pytestmark = [
    pytest.mark.linux("uses links, shell scripts and every Python of the lab"),
    pytest.mark.usefixtures("rival"),
]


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
    (root / "versions/3.12.1").symlink_to(RIVAL.parent.parent)
    box.use(first=[root / "shims"])
    return root / "versions"


def test_the_order(box):
    box.use(first=[lab.python("3.15").parent, lab.python("3.6").parent])
    box.write("base/condabin/conda", "")
    (box.root / "base/bin").symlink_to(RIVAL.parent)
    env = {}
    assert find(box) == str(lab.python("3.15"))
    env["CONDA_PREFIX"] = box.root / "base"
    assert find(box, **env) == f"{box.root}/base/bin/python3"
    box.write(".python-version", "\ufeff# old\r\n\r\n3.6\r\n")
    assert find(box, **env) == str(lab.python("3.6"))
    venv = box.venv(".venv")
    assert find(box, **env) == f"{venv}/bin/python"
    env["CONDA_PREFIX"] = box.tools  # an environment with no Python
    assert find(box, **env) == f"{venv}/bin/python"
    env["CONDA_PREFIX"] = BASE
    assert find(box, **env) == f"{BASE}/bin/python3"
    env["VIRTUAL_ENV"] = WANTED
    assert find(box, **env) == str(PYTHON)
    env["SAMEPY_PYTHON"] = RIVAL
    assert find(box, **env) == str(RIVAL)
    assert find(box, "3.15", **env) == str(lab.python("3.15"))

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
        ("pypy3.9", "pypy3.9"),
        (">=3.6,<3.8", "3.6"),
        ("python3.15", "3.15"),
    ],
)
def test_requests(box, request_, name):
    box.use(
        first=[
            lab.python(other).parent for other in ("3.12", "pypy3.9", "3.14t", "3.15", "3.9", "3.6")
        ]
    )
    assert box.json("find", request_)["prefix"] == str(lab.python(name).parent.parent)


@pytest.mark.parametrize(
    ("request_", "message"),
    [
        ("3.14", "no installed Python matches `3.14`"),
        (">=three", "not a valid range"),
        ("./gone", "does not exist"),
        ("./home", "holds no Python"),
        ("/bin/true", "not a working Python"),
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
        str(HEADERS),
        str(LIBRARY),
    )
    assert (facts["pybind11"]["version"], facts["nanobind"]["version"]) == ("2.13.6", "2.9.2")
    assert facts["numpy"]["include_dir"].endswith("numpy/core/include")
    assert box.json("find", lab.venv("3.12"))["numpy"]["include_dir"].endswith(
        "numpy/_core/include"
    )
    assert box.json("find", lab.python("3.15"))["library"] is None
    assert box.json("find", lab.python("3.6"))["library"].endswith("libpython3.6m.so")
    assert box.json("find", lab.python("pypy3.9"))["soabi"].startswith("pypy39-pp73-")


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
    box.write("shims/python3", '#!/bin/sh\nexec "$REAL" "$@"\n', executable=True)
    box.use(first=[box.root / "shims"])
    for real in (PYTHON, RIVAL):
        assert find(box, REAL=real) == str(real)


def test_junk_on_path_is_passed_over(box):
    (box.root / "a/python3").mkdir(parents=True)
    (box.root / "a/python").symlink_to("nowhere")
    box.write("b/python3", "#!/bin/sh\nexit 1\n", executable=True)
    box.write("b/python", "#!/bin/sh\necho 'Unknown option: -I' >&2\nexit 2\n", executable=True)
    box.use(first=[box.root / "a", box.root / "b", RIVAL.parent])
    assert box.samepy("find").output == f"{RIVAL}\n"


def test_list(box):
    versions = pyenv(box, "3.9")
    for folder, name in (
        (".local/share/uv/python", "3.15"),
        (".asdf/installs/python", "3.6"),
        (".local/share/mise/installs/python", "pypy3.9"),
        ("miniforge3/envs", "3.14t"),
    ):
        (box.home / folder).mkdir(parents=True)
        (box.home / folder / name).symlink_to(lab.python(name).parent.parent)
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
