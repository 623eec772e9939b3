"""samepy_site_dir and samepy_embed_python: what is installed, imports and starts."""

import shutil
from pathlib import Path

import lab
import pytest
from pinning import PYTHON, RIVAL_BASE, SITE, WANTED, flat, project, python_of, shown, site_of
from systems import HERE
from test_module import MODULE

pytestmark = pytest.mark.usefixtures("rival")

DEBIAN = "/usr/bin/python3"


def configure(box, python, *arguments, **options):
    flag = f"-DPython3_EXECUTABLE={python}"
    return box.run("cmake", "-S", "src", "-B", "build", flag, *arguments, **options)


def example(box, name):
    shutil.copytree(lab.ROOT / "examples" / name, box.root / "src")


def with_module(box, body, languages="NONE"):
    project(box, f'include("{MODULE.as_posix()}")\n{body}', languages=languages)


def site_dir(box, python, *arguments, components=""):
    body = f"samepy_find_python(REQUIRED {components})\nsamepy_site_dir(site)\nshow(site)"
    with_module(box, body, "C" if components else "NONE")
    return shown(configure(box, python, *arguments))["site"]


@pytest.mark.parametrize("cmake", ["3.18", lab.NEWEST])
@pytest.mark.parametrize("version", ["3.9", "3.14t"])
def test_a_package_installed_into_a_venv_imports(box, cmake, version):
    box.use(cmake)
    example(box, "install")
    venv = box.venv("my venv é", version)
    configure(box, python_of(venv), f"-DCMAKE_INSTALL_PREFIX={venv}")
    box.run("cmake", "--install", "build")
    assert (
        box.run(python_of(venv), "-c", "import greeting; print(greeting.TEXT)").stdout == "hello\n"
    )


def test_conda_another_prefix_and_a_wheel(box):
    python = lab.python("3.12")
    for prefix in (RIVAL_BASE, box.root / "stage"):
        site = site_dir(box, python, f"-DCMAKE_INSTALL_PREFIX={prefix}")
        assert prefix / site == site_of(prefix, "3.12")
    assert site_dir(box, python, "-DSKBUILD=2") == "."


@pytest.mark.linux("needs Debian's Python")
@pytest.mark.parametrize("prefix", ["/usr", "/usr/local", "{home}/.local"])
def test_debians_python_searches_the_folder(box, prefix):
    prefix = Path(prefix.format(home=box.home))
    site = site_dir(box, DEBIAN, f"-DCMAKE_INSTALL_PREFIX={prefix}")
    code = "import site; print(*site.getsitepackages(), site.getusersitepackages(), sep='\\n')"
    assert str(prefix / site) in box.run(DEBIAN, "-c", code).stdout.splitlines()
    assert site.startswith("lib/")


@pytest.mark.linux("needs the cross compiler")
@pytest.mark.parametrize(
    ("target", "headers", "expected"),
    [
        ("conda-aarch64", "include/python3.12", "lib/python3.12/site-packages"),
        ("debian-aarch64", "usr/include/python3.11", "lib/python3/dist-packages"),
    ],
)
def test_a_cross_build_gets_the_targets_folder(box, target, headers, expected):
    cross = ["-DCMAKE_SYSTEM_NAME=Linux", "-DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc"]
    cross += [
        f"-DPython3_INCLUDE_DIR={lab.target(target) / headers}",
        "-DCMAKE_INSTALL_PREFIX=/usr",
    ]
    assert site_dir(box, PYTHON, *cross, components="COMPONENTS Development.Module") == expected


@pytest.mark.parametrize("cmake", ["3.18", pytest.param(lab.NEWEST, marks=pytest.mark.wine_quick)])
def test_an_embedding_program_starts_in_its_venv_from_any_shell(box, cmake):
    box.use(cmake, first=[lab.python("3.12").parent])
    example(box, "embed")
    configure(box, PYTHON, f"-DCMAKE_INSTALL_PREFIX={box.root / 'stage'}")
    box.run("cmake", "--build", "build")
    box.run("cmake", "--install", "build")
    for library in box.root.glob("build/*.dll"):
        shutil.copy(library, box.root / "stage/bin")
    shell = {"PYTHONHOME": RIVAL_BASE, "PYTHONPATH": site_of(lab.venv("3.12"), "3.12")}
    code = "import sys, math, pybind11; print(sys.prefix); print(pybind11.__path__[0])"
    for folder in ("build", "stage/bin"):
        printed = box.run(box.root / folder / f"app{HERE.exe}", code, env=shell).stdout
        assert list(map(Path, printed.splitlines())) == [WANTED, SITE / "pybind11"]
    box.samepy("check", "src")


@pytest.mark.linux("sets LD_LIBRARY_PATH")
@pytest.mark.parametrize("cmake", ["3.18", lab.NEWEST])
def test_embedding_with_an_awkward_path_and_no_earlier_search_for_libpython(box, cmake):
    box.use(cmake)
    body = "samepy_find_python(REQUIRED)\nadd_executable(app main.c)\nsamepy_embed_python(app)"
    with_module(box, body + "\nsamepy_verify()", "C")
    shutil.copy(lab.ROOT / "examples/embed/main.c", box.root / "src")
    venv = box.venv("it's #1 $é", "3.12")
    box.write("other/libpython3.12.so.1.0", "not a library")
    configure(box, python_of(venv), "-DSAMEPY_VERSION_LOCKED=OFF")
    box.run("cmake", "--build", "build")
    printed = box.run("build/app", env={"LD_LIBRARY_PATH": box.root / "other"}).stdout
    assert printed == f"{venv}\n"


@pytest.mark.linux("needs the Python that has no libpython")
@pytest.mark.parametrize(
    ("target", "message"),
    [("app", "needs the headers and the libpython"), ("b", "takes one target")],
)
def test_embedding_that_cannot_work_is_explained(box, target, message):
    box.write("src/main.c", "")
    body = (
        f"samepy_find_python(REQUIRED)\nadd_executable(app main.c)\nsamepy_embed_python({target})"
    )
    with_module(box, body, "C")
    assert message in flat(configure(box, lab.python("3.15"), status=1))
