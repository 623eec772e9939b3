"""The probe among broken and unusual environments, and its cache."""

import os
import shutil
import signal
import subprocess
import time

import lab
import pytest
from pinning import (
    BASE,
    HEADERS,
    PYTHON,
    RIVAL,
    WANTED,
    abi_tag,
    flat,
    install_fake_numpy,
    pin,
    project,
    python_of,
    shown,
    site_of,
)
from support import SAMEPY, Text
from systems import HERE, WINDOWS

pytestmark = pytest.mark.usefixtures("rival")


def site_packages(venv):
    return site_of(venv, "3.12")


def counted(box):
    """A venv, and a function that tells how often its interpreter has started."""
    venv = box.venv()
    log = box.write("starts", "")
    box.write(
        site_packages(venv) / "sitecustomize.py",
        f"with open({str(log)!r}, 'a') as log: log.write('.')\n",
    )
    return venv, lambda: len(log.read_text())


def copy_of_base(box):
    """A small, relocated copy of a Python."""
    ignore = shutil.ignore_patterns(
        "share",
        "conda-meta",
        "site-packages",
        "test",
        "__pycache__",
        "tk*",
        "tcl*",
        "*.a",
        "x86_64*",
    )
    return shutil.copytree(BASE, box.root / "moved", symlinks=True, ignore=ignore)


def test_broken_venvs_are_named(box):
    def error(venv):
        text = box.samepy("find", env={"VIRTUAL_ENV": venv}, status=2).stderr
        assert str(venv) in text
        return text

    assert "does not exist" in error(box.root / "nowhere")
    venv = box.venv(python="3.9")

    def point_at(python):
        if HERE is WINDOWS:
            box.write(venv / "pyvenv.cfg", f"home = {python.parent}\nversion = 3.9.0\n")
        else:
            (venv / "bin/python3").unlink()
            (venv / "bin/python3").symlink_to(python)

    point_at(RIVAL)
    assert "it was made for Python 3.9" in error(venv)
    point_at(box.root / "deleted/python3")
    assert "is gone" in error(venv)


def test_a_python_that_hangs_is_named(box):
    hanging = box.program("slow/python3", "import time; time.sleep(20)")
    box.use(first=[hanging.parent, RIVAL.parent])
    asked = subprocess.Popen(
        [SAMEPY, "find", hanging], env=box.env, stderr=subprocess.PIPE, text=True
    )
    on_path = box.samepy("find")
    message = f"{hanging} did not answer within 10 s"
    assert message in on_path.stderr and on_path.stdout == f"{RIVAL}\n"
    assert message in asked.communicate()[1] and asked.returncode == 2


def test_the_install_manager_is_told_not_to_download_a_python(box):
    script = "sys.exit('install: ' + os.environ.get('PYTHON_MANAGER_AUTOMATIC_INSTALL', 'true'))"
    assert "install: false" in box.samepy("find", box.program("python", script), status=2).stderr


def test_noise_and_shadowing_change_nothing(box):
    venv = box.venv()
    clean = box.json("find", venv)
    box.write(
        site_packages(venv) / "sitecustomize.py",
        "import atexit\nprint('hello')\natexit.register(print, 'bye')\n",
    )
    box.write(site_packages(venv) / "noise.pth", "import os; os.write(1, b'\\0\\xff')\n")
    for name in ("sysconfig.py", "numpy.py", "site.py"):
        box.write(name, "raise SystemExit(1)\n")
    assert box.json("find", venv, env={"PYTHONEXECUTABLE": "/bin/true"}) == clean


@pytest.mark.parametrize("variable", ["PYTHONHOME", "PYTHONPATH"])
def test_a_foreign_home_or_standard_library_is_named_and_set_aside(box, rival, variable):
    env = {variable: rival if variable == "PYTHONHOME" else site_of(rival, "3.12").parent}
    project(
        box,
        'find_package(Python)\nexecute_process(COMMAND python3 -c "import re" RESULT_VARIABLE status)\nshow(status Python_VERSION_MINOR)',
    )
    result = pin(box, env=env)
    assert f"warning: {variable}" in result.stderr
    assert shown(result) == {"status": "0", "Python_VERSION_MINOR": "9"}


def test_numpy_for_another_python_is_named(box):
    project(box, "find_package(Python REQUIRED COMPONENTS NumPy)")
    result = pin(box, env={"PYTHONPATH": site_packages(lab.venv("3.12"))}, status=1)
    assert flat(result).count(f"is built for {abi_tag('3.12')}-") == 2


def test_kinds_of_venv(box):
    copies = box.venv("copies", "3.9", "--copies")
    box.run(python_of(copies), "-m", "venv", "--without-pip", "nested")
    box.venv("before", "3.9").rename(box.root / "after")
    for name in ("copies", "nested", "after"):
        facts = box.json("find", env={"VIRTUAL_ENV": box.root / name, "CONDA_PREFIX": BASE})
        assert (facts["executable"], facts["include_dir"]) == (
            str(python_of(box.root / name)),
            Text(HEADERS),
        )


def test_the_user_site_and_editable_installs_count_as_they_would_in_a_build(box):
    user_site = site_of(box.home / ".local", "3.12")
    if HERE is WINDOWS:
        user_site = box.home / "AppData/Roaming/Python/Python312/site-packages"
    open_venv = box.venv("open", "3.12", "--system-site-packages")
    assert box.json("find", open_venv)["numpy"] is None
    install_fake_numpy(user_site, "1.5")
    assert (
        box.json("find", open_venv)["numpy"]["version"]
        == box.json("find", RIVAL)["numpy"]["version"]
        == "1.5"
    )
    assert box.json("find", RIVAL, env={"PYTHONNOUSERSITE": 1})["numpy"] is None

    closed = box.venv("closed")
    assert box.json("find", closed)["numpy"] is None
    install_fake_numpy(box.root / "checkout", "1.6")
    box.write(site_packages(closed) / "editable.pth", f"{box.root}/checkout\n")
    assert box.json("find", closed)["numpy"]["version"] == "1.6"


def test_a_moved_prefix_and_missing_headers(box):
    prefix = copy_of_base(box)
    facts = box.json("find", prefix)
    assert (facts["include_dir"], facts["library"]) == (
        Text(HERE.headers(prefix, "3.9")),
        str(HERE.library(prefix, "3.9")),
    )
    shutil.rmtree(prefix / "include")
    project(box, "find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)")
    assert ("Modify or repair" if HERE is WINDOWS else "Install python3.9-dev") in flat(
        pin(box, python=prefix, status=1)
    )


def test_one_start_and_then_none(box):
    venv, starts = counted(box)
    project(
        box,
        "find_package(Python3 COMPONENTS Interpreter Development NumPy)\nfind_package(PythonInterp)",
    )
    pin(box, python=venv)
    box.samepy("cmake", "build")
    box.run("cmake", "build")
    box.samepy("find", venv)
    assert starts() == 1


def test_a_damaged_or_unwritable_cache_only_costs_time(box):
    venv, starts = counted(box)
    facts = box.json("find", venv)
    (entry,) = box.home.glob("**/samepy/probes/*")
    good = entry.read_bytes()
    for damage in (b"", good[:200], good.replace(b"3.12", b"3.13")):
        entry.write_bytes(damage)
        assert box.json("find", venv) == facts
    assert starts() == 4
    assert box.json("find", venv, env=box.without_cache()) == facts


@pytest.mark.posix("it kills process groups")
def test_sixteen_configures_at_once_with_some_killed(box):
    project(
        box,
        "find_package(Python3 REQUIRED COMPONENTS Interpreter Development)\nshow(Python3_INCLUDE_DIRS)",
    )
    commands = [
        [SAMEPY, "cmake", "--python", WANTED, "-S", "src", "-B", f"b{n}"] for n in range(16)
    ]
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    runs = [
        subprocess.Popen(command, cwd=box.root, env=box.env, start_new_session=True, **quiet)
        for command in commands
    ]
    for run in runs[::2]:
        time.sleep(0.04)
        os.killpg(run.pid, signal.SIGKILL)
    assert [run.wait() for run in runs][1::2] == [0] * 8
    for command in commands:
        assert shown(box.run(*command)) == {"Python3_INCLUDE_DIRS": str(HEADERS)}
    assert box.json("find", WANTED)["executable"] == str(PYTHON)
