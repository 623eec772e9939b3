"""Where modules and packages are installed, by a build's rules and by its log."""

import shutil

import pytest
from doctoring import A, configure, faults, findings, notes, project
from pinning import WANTED

pytestmark = pytest.mark.linux("these are Linux's layouts, and Debian's Python is among them")

DEBIAN = "/usr/bin/python3"
RULE = "install-destination"
FOLDERS = [
    "lib/python{}/site-packages",
    "lib64/python{}/site-packages",
    "lib/python{}/dist-packages",
    "lib/python3/dist-packages",
    "lib/python3/site-packages",
    "lib/python./site-packages",
    "lib/python3.5/site-packages",
    "lib/site-packages",
    "local/lib/python{}/dist-packages",
    "local/lib/python{}/site-packages",
]


def installs(box, *destinations):
    rules = "".join(f'install(FILES demo.py DESTINATION "{it}/demo")\n' for it in destinations)
    project(box, f"find_package(Python3 REQUIRED)\n{rules}")
    box.write("src/demo.py", "")


@pytest.mark.parametrize("python", [A, DEBIAN], ids=["conda", "debian"])
def test_doctor_warns_of_just_the_folders_that_a_venv_does_not_search(box, python):
    venv = box.root / "venv"
    box.run(python, "-m", "venv", "--without-pip", venv)
    version = next((venv / "lib").iterdir()).name.removeprefix("python")
    folders = [folder.format(version) for folder in FOLDERS]
    installs(box, *folders)
    configure(box, f"-DPython3_EXECUTABLE={venv}/bin/python", f"-DCMAKE_INSTALL_PREFIX={venv}")
    warnings = "\n".join(f["message"] for f in findings(box, "build") if f["severity"] == "warning")
    box.run("cmake", "--install", "build")
    searched = box.run(venv / "bin/python", "-c", "import sys; print(*sys.path)").stdout.split()
    for folder in folders:
        is_searched = str((venv / folder).resolve()) in searched
        assert (f"{venv}/{folder}," in warnings) != is_searched, folder


@pytest.mark.parametrize(
    "python, prefix, destination, expected",
    [
        (WANTED, None, "${Python3_SITEARCH}", None),
        (WANTED, WANTED, "${Python3_SITEARCH}", None),
        (WANTED, "/opt/demo", "${Python3_SITEARCH}", "outside the install prefix that was chosen"),
        (WANTED, None, "lib/python3.9/site-packages", "note"),
        (WANTED, "/opt/demo", "lib/python3.9/site-packages", "note"),
        (WANTED, "/opt/demo", "lib/demo/site-packages", "note"),
        (WANTED, "/opt/demo", "lib/python2.7/site-packages", None),
        (WANTED, "/opt/demo", "lib/python3.8/site-packages", "`python3.8` is another Python's"),
        (WANTED, "/opt/demo", "lib/python3/dist-packages", "only Debian's Python"),
        (WANTED, None, f"{A.parent.parent}/lib/python3.9/site-packages", "another environment"),
        (DEBIAN, None, "lib/python3.11/dist-packages", None),
        (DEBIAN, "/usr", "lib/python3/dist-packages", None),
        (DEBIAN, None, "lib/python3.11/site-packages", "note"),
        (DEBIAN, "/usr", "lib/python3.11/site-packages", "never searches"),
        (DEBIAN, None, "local/lib/python3.11/dist-packages", "`local` is doubled"),
    ],
)
def test_a_destination(box, python, prefix, destination, expected):
    installs(box, destination)
    executable = python if python == DEBIAN else python / "bin/python"
    chosen = [f"-DCMAKE_INSTALL_PREFIX={prefix}"] if prefix else []
    configure(box, f"-DPython3_EXECUTABLE={executable}", *chosen)
    if expected is None:
        assert findings(box, "build") == []
    elif expected == "note":
        assert "on PYTHONPATH" in notes(box, "build")[RULE]
    else:
        assert expected in faults(box, "build")[RULE]
        assert "the folder comes from src/CMakeLists.txt:4" in faults(box, "build")[RULE]


def test_a_destination_that_an_option_names(box):
    installs(box, "${SITE}")
    configure(box, f"-DPython3_EXECUTABLE={A}", "-DSITE=lib/python3.8/site-packages")
    assert "comes from the cache entry SITE" in faults(box, "build")[RULE]


@pytest.mark.parametrize("name", ["hardcoded-dist-packages", "install-dir-without-version"])
def test_a_report_by_its_rules_its_log_and_its_tree(box, name):
    box.case(f"reports/{name}")
    venv = box.venv(python="3.9")
    log = configure(box, f"-DCMAKE_INSTALL_PREFIX={venv}", env={"VIRTUAL_ENV": venv}).output
    installing = box.run("ninja", "-C", "build", "install").output
    box.run(venv / "bin/python", "-c", "import tiny", status=1)
    assert list(faults(box, "build")) == list(faults(box, "build", "--no-run")) == [RULE]
    assert list(faults(box, "-", input=log + installing)) == [RULE]
    assert list(faults(box, "-", "--python", venv, input=installing)) == [RULE]
    assert list(faults(box, venv)) == [RULE]


def test_a_log_of_a_sound_install(box):
    log = '-- Found Python3: /v/bin/python (found version "3.12.1")\n-- Configuring done\n'
    files = (f"/v/lib/python3.12/site-packages/demo/{n}.py" for n in range(30_000))
    assert findings(box, "-", input=log + "".join(f"-- Installing: {it}\n" for it in files)) == []


def test_a_bare_python_in_an_install_step(box):
    box.case("reports/install-step-runs-path-python")
    configure(box, f"-DPython3_EXECUTABLE={A}")
    assert "an install step runs whichever" in faults(box, "build")["unpinned-command"]


def test_a_script_that_may_start_another_python(box):
    source = box.case("reports/installed-script-shebang")
    configure(box, f"-DPython3_EXECUTABLE={A}", f"-DCMAKE_INSTALL_PREFIX={box.root}/demo")
    box.run("ninja", "-C", "build", "install")
    for subject in ("build", "demo"):
        assert "#!/usr/bin/env python3" in notes(box, subject)["script-shebang"]
    (source / "tool.in").write_text("#!@Python3_EXECUTABLE@\n")
    # CMake takes a file of the same second as up to date.
    shutil.rmtree(box.root / "demo")
    box.run("ninja", "-C", "build", "install")
    for subject in ("build", "demo"):
        assert "script-shebang" not in notes(box, subject)
