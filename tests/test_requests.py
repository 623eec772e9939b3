"""A name or a `.python-version` chooses what pyenv, uv or conda would choose."""

import json
from pathlib import Path

import lab
import pytest
from pinning import RIVAL_BASE

pytestmark = pytest.mark.usefixtures("rival")


def chosen(box, *arguments, **env):
    return Path(box.json("find", *arguments, env=env)["prefix"]).resolve()


def link(path, target):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.symlink_to(target)


@pytest.mark.linux("needs PyPy, and names Linux")
@pytest.mark.parametrize(
    "text",
    [
        "3.9",
        "39",
        "cp39",
        "python39",
        "python3.9",
        "cpython@3.9",
        "CPython-3.9",
        "cpython>=3.9, <3.10",
        "3.14t",
        "3.14+freethreaded",
        "3.15+gil",
        "pp39",
        "pypy",
        "pypy@3.9",
        "any",
        "default",
        "cpython-3.9-linux-x86_64-gnu",
        "cpython-3.14+freethreaded-linux-x86_64-gnu",
        "cpython-3.9-macos-aarch64-none",
        "3.9+debug",
        "{prefix}",
        "{prefix}/bin/python3",
    ],
)
def test_uvs_forms(box, text):
    box.use(first=[lab.python(name).parent for name in ("3.12", "3.9", "3.14t", "3.15", "pypy3.9")])
    text = text.format(prefix=lab.prefix("3.9"))
    box.write(".python-version", f"# pinned\n{text}\n")
    uvs = box.run(lab.tool("uv"), "python", "find", "--offline", status=None)
    for arguments in ([], [text]):
        if uvs.returncode:
            box.samepy("find", *arguments, status=2)
        else:
            assert chosen(box, *arguments) == Path(uvs.stdout.strip()).resolve().parents[1]


@pytest.mark.linux("names Linux")
def test_uvs_own_python_comes_before_path(box):
    managed = box.home / ".local/share/uv/python/cpython-3.9.1-linux-x86_64-gnu"
    link(managed, lab.prefix("3.9"))
    box.write(".python-version", ">=3.9\n")
    assert chosen(box) == lab.prefix("3.9")


@pytest.fixture
def versions(box):
    """A pyenv root, whose versions are venvs so that each has a prefix of its own."""
    folder = box.home / ".pyenv/versions"
    for name in ("3.9.18", "3.9.2", "3.9.20rc1", "3.12.1", "3.12-dev", "3.12.1/envs/myproj"):
        box.venv(folder / name, "3.9" if name.startswith("3.9") else "3.12")
    box.venv(folder / "3.14.0t", "3.14t")
    box.venv(folder / "miniconda3-4.7.12", "3.9")
    link(folder / "myproj", folder / "3.12.1/envs/myproj")
    python2 = "#!/bin/sh\necho 'Unknown option: -I' >&2\nexit 2\n"
    box.write(folder / "2.7.18/bin/python", python2, executable=True)
    (folder.parent / "shims").mkdir()
    box.use(first=[folder.parent / "shims", RIVAL_BASE / "bin"])
    return folder


# The text of the file, and the version whose `python3` pyenv runs.
PYENV_FORMS = {
    "3.9": "3.9.18",
    "3.9.2 and a remark": "3.9.2",
    "python-3.9.2": "3.9.2",
    "3": "3.12.1",
    "3.12-dev": "3.12-dev",
    "3.14t": "3.14.0t",
    "miniconda3": "miniconda3-4.7.12",
    "myproj": "3.12.1/envs/myproj",
    "3.12.1/envs/myproj": "3.12.1/envs/myproj",
    "2.7.18\r\n3.9.18\r\n": "3.9.18",
    "gone\n3.9.2": "3.9.2",
}


@pytest.mark.posix("pyenv itself does not run on Windows")
def test_pyenvs_forms(box, versions):
    (box.root / "myproj").mkdir()
    box.write(box.tools / "myproj", "#!/bin/sh\ntouch ran\n", executable=True)
    for text, version in PYENV_FORMS.items():
        box.write(".python-version", text)
        assert chosen(box) == versions / version, text
    for name in ("myproj", "3.12.1/envs/myproj"):
        assert chosen(box, name) == versions / "3.12.1/envs/myproj"
    assert not (box.root / "ran").exists()

    box.write(".python-version", "2.7.18\nsystem\n")
    assert chosen(box) == RIVAL_BASE
    assert chosen(box, PYENV_VERSION="2.7.18:3.9.2") == versions / "3.9.2"
    box.write(".python-version", "3.9.2\n")
    assert chosen(box, PYENV_VERSION="3.12-dev") == versions / "3.12-dev"
    assert chosen(box, PYENV_VERSION="system") == RIVAL_BASE
    assert "PYENV_VERSION" in box.samepy("find", env={"PYENV_VERSION": "gone"}, status=2).stderr


@pytest.mark.parametrize("name", ["base", "test", "docs", "default", "elsewhere"])
@pytest.mark.posix("the lab for Windows has no micromamba to compare with")
def test_condas_names(box, name):
    root = box.home / "miniforge3"
    box.write(box.home / ".condarc", f"envs_dirs:\n  - {box.root / 'envs'}\nalways_yes: true\n")
    named = [root / "envs" / folder for folder in ("test", "docs", "default", "elsewhere")]
    for prefix in (root, *named, box.root / "envs/elsewhere"):
        box.write(box.venv(prefix, "3.9") / "conda-meta/history", "")
    (box.root / "docs").mkdir()
    env = {"MAMBA_ROOT_PREFIX": root}
    micromamba = lab.conda("micromamba", ["micromamba 2.*"]) / "bin/micromamba"
    info = json.loads(box.run(micromamba, "info", "--json", "-n", name, env=env).stdout)
    box.write(".python-version", name)
    assert chosen(box, **env) == chosen(box, name, **env) == Path(info["env location"])


@pytest.mark.parametrize("text", ["tool", "./tool", "{root}/tool", "../../tool"])
def test_a_name_from_a_file_is_not_run(box, text):
    box.program("tool", "open('ran', 'w')")
    (box.home / ".pyenv/versions").mkdir(parents=True)
    box.use(first=[box.root])
    box.write(".python-version", text.format(root=box.root))
    assert ".python-version: no installed Python" in box.samepy("find", status=2).stderr
    assert not (box.root / "ran").exists()


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-be"])
def test_utf16_is_named(box, encoding):
    (box.root / ".python-version").write_bytes("3.12\r\n".encode(encoding))
    assert "UTF-16" in box.samepy("find", status=2).stderr
    assert chosen(box, "3.12") == RIVAL_BASE


LEAVE_A_CHILD = "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(20)'])"


@pytest.mark.parametrize(
    ("script", "message"),
    [
        ("while True: print(9**999)", "printed over"),
        ("while True: print(9**999, file=sys.stderr)", "printed over"),
        (f"{LEAVE_A_CHILD}\nsys.exit(1)", "gave no answer"),
    ],
)
def test_an_interpreter_that_never_closes_its_output_is_given_up(box, script, message):
    python = box.program("odd/python3", script)
    assert message in box.samepy("find", python, status=2).stderr


def test_an_answer_counts_although_a_child_holds_the_pipe(box):
    wrapper = box.wrapper("odd/python3", lab.python("3.9"), first=LEAVE_A_CHILD)
    assert chosen(box, wrapper) == lab.prefix("3.9")
