"""The project's own Python, beside the tools that define it."""

from pathlib import Path

import lab
import pytest
from pinning import BASE, PYTHON, RIVAL, WANTED, python_of
from systems import HERE

PROJECT = '[project]\nname = "{}"\nversion = "1"\n'


@pytest.fixture(autouse=True)
def two_pythons(box):
    box.use(first=[RIVAL.parent, lab.python("3.9").parent])


HAS_UV = pytest.mark.posix("the lab under Wine has no uv")


def found(box, cwd=".", **env):
    answer = box.json("find", "--explain", cwd=box.root / cwd, env=env)
    assert "chosen" in [candidate["verdict"] for candidate in answer["candidates"]]
    return Path(answer["prefix"]), answer["origin"]


def uvs(box, cwd=".", **env):
    code = "import sys; print(sys.prefix)"
    line = [lab.tool("uv"), "run", "--offline", "--no-cache", "--no-sync", "python", "-c", code]
    return Path(box.run(*line, cwd=box.root / cwd, env=env).stdout.strip())


@pytest.mark.parametrize(
    ("cwd", "env", "expected", "origin"),
    [
        ("ws/pkgs/a/cpp", {}, "ws/.venv", ".venv"),
        ("ws/pkgs/x", {}, "ws/pkgs/x/.venv", ".venv"),
        ("ws/pkgs/a", {"UV_PROJECT_ENVIRONMENT": "moved"}, "ws/moved", "UV_PROJECT_ENVIRONMENT"),
        ("ws", {"UV_PYTHON": "3.9"}, "ws/.venv", "UV_PYTHON"),
        ("ws", {"UV_PYTHON": lab.python("3.9")}, "ws/.venv", "UV_PYTHON"),
        (".", {"UV_PYTHON": "3.9"}, BASE, "UV_PYTHON"),
        ("pointing", {}, "ws/moved", ".venv"),
    ],
)
@HAS_UV
def test_as_uv_chooses(box, cwd, env, expected, origin):
    members = '[tool.uv.workspace]\nmembers = ["pkgs/*"]\nexclude = ["pkgs/x"]\n'
    box.write("ws/pyproject.toml", "\ufeff" + (PROJECT.format("w") + members).replace("\n", "\r\n"))
    for name in "ax":
        box.write(f"ws/pkgs/{name}/pyproject.toml", PROJECT.format(name))
    box.write("ws/pkgs/a/cpp/CMakeLists.txt", "")
    box.write("pointing/.venv", "../ws/moved\r\n")
    for name in ("ws/.venv", "ws/moved", "ws/pkgs/a/.venv", "ws/pkgs/x/.venv"):
        box.venv(name, "3.9")
    assert found(box, cwd, **env) == (box.root / expected, origin)
    assert uvs(box, cwd, **env).resolve() == box.root / expected


@pytest.mark.parametrize(
    ("manifest", "text"), [("pixi.toml", ""), ("pyproject.toml", "[tool.pixi.workspace]")]
)
def test_pixis_default_environment_and_a_plain_venv(box, manifest, text):
    box.write(manifest, text)
    assert found(box)[1] == "PATH"
    box.venv("venv", "3.9")
    assert found(box) == (box.root / "venv", "venv")
    default = box.venv(".pixi/envs/default", "3.9")
    assert found(box) == (default, "pixi")
    assert found(box, VIRTUAL_ENV=WANTED)[0] == WANTED


def test_a_venv_file_that_leads_nowhere_is_an_error_and_a_mere_name_is_not(box):
    box.write(".venv", "../gone\n")
    assert f"gone{HERE.exe} does not exist" in box.samepy("find", status=2).stderr
    box.write(".venv", "name-for-another-tool\n")
    assert found(box)[1] == "PATH"


@pytest.mark.parametrize(
    ("name", "head"), [("samepy.toml", ""), ("pyproject.toml", "[tool.samepy]\n")]
)
def test_the_python_key(box, name, head):
    box.write(f"p/{name}", head + 'python = "3.9"')
    box.write("p/sub/CMakeLists.txt", "cmake_minimum_required(VERSION 3.18)\n")
    assert found(box, "p/sub") == (BASE, name)
    box.samepy("check", cwd=box.root / "p")
    assert (box.venv("p/.venv", "3.9"), name) == found(box, "p")
    active = box.samepy("find", cwd=box.root / "p", env={"VIRTUAL_ENV": lab.venv("3.12")})
    assert "3.12" in active.stdout and f"{name} asks for 3.9" in active.stderr

    box.write(f"p/{name}", head + 'python = "./own"')
    assert (box.venv("p/own", "3.9"), name) == found(box, "p/sub")
    script = box.program("p/script", "open('ran', 'w')")
    for value, cause in (
        ("3.9", "in quotes"),
        (f'"./{script.name}"', "not named like"),
        ('"3.1"', "no installed"),
    ):
        box.write(f"p/{name}", head + f"python = {value}")
        said = box.samepy("find", cwd=box.root / "p", status=2).stderr
        assert name in said and cause in said
    assert not (box.root / "p/ran").exists()


@HAS_UV
def test_requires_python_decides_among_the_unnamed_and_warns_of_a_named_one(box):
    box.write("pyproject.toml", PROJECT.format("p") + 'requires-python = "<3.10"')
    assert found(box) == (BASE, "requires-python")
    theirs = box.run(lab.tool("uv"), "python", "find", "--offline", "--no-cache").stdout.strip()
    assert Path(theirs).is_relative_to(BASE)
    base = {"CONDA_PREFIX": lab.prefix("3.12"), "CONDA_DEFAULT_ENV": "base"}
    assert found(box, **base)[0] == BASE
    assert "requires-python <3.10" in box.samepy("find", RIVAL).stderr
    assert box.samepy("find", PYTHON).stderr == ""

    box.write("pyproject.toml", PROJECT.format("p") + 'requires-python = ">=3.99"')
    assert found(box) == (lab.prefix("3.12"), "PATH")


def test_a_conda_recipe_gets_the_packages_python(box):
    recipe = {"CONDA_BUILD": 1, "CONDA_PREFIX": lab.prefix("3.12"), "PREFIX": BASE}
    assert found(box, **recipe, PYTHON=lab.python("3.9")) == (BASE, "the conda recipe")
    recipe["PREFIX"] = box.root
    assert found(box, **recipe, PYTHON=python_of(box.root))[0] == lab.prefix("3.12")
