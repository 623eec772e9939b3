"""Each faulty tree that a pin should cure, with another Python first on PATH."""

import re
from pathlib import Path

import lab
import pytest
from pinning import BASE, CMAKES, PYTHON, RIVAL, WANTED, headers_of, pin, python_of, site_of
from support import CASES

NAMES = sorted(
    file.parent.name
    for file in CASES.glob("faulty/*/case.toml")
    if re.search(r'caught_by = .*"pin"', file.read_text())
)
ARGUMENTS = {
    "docs-and-ci-pass-ignored-name": ["-D", f"PYTHON3_EXECUTABLE:FILEPATH={PYTHON}"],
    "hint-for-one-module-only": ["--preset", "dev"],
    "setup-py-passes-legacy-name": [f"-DPYTHON_EXECUTABLE={PYTHON}"],
    "virtualenv-only-for-one-module": ["-DPython3_FIND_VIRTUALENV=ONLY"],
}
MATRIX = [
    pytest.param(*cmake.values, name, marks=cmake.marks, id=f"{cmake.values[0]}-{name}")
    for cmake in CMAKES
    for name in NAMES
    if not (cmake.values[0] == "3.18" and "--preset" in ARGUMENTS.get(name, ()))
]


@pytest.mark.parametrize(("cmake", "name"), MATRIX)
def test_one_python_throughout(box, both_paths, cmake, name):
    box.use(cmake, first=[RIVAL.parent])
    box.case(f"faulty/{name}")
    configure = pin(box, *ARGUMENTS.get(name, ()), env={"WANTED_PYTHON_PREFIX": BASE})
    build = box.run("cmake", "--build", "build")

    output = configure.stdout + build.output
    assert re.search(r"3\.9|cpython-39|cp39", output), output
    assert not re.search(r"3\.1[12]\b|cpython-31|cp31|missing \(", output), output
    assert not re.search(r"not used by the project|\.samepy/\S+cmake:", configure.stderr)
    assert configure.stderr.count("samepy: using") == 1


@pytest.mark.parametrize("cmake", CMAKES)
def test_a_second_search_gets_the_projects_new_venv(box, both_paths, cmake):
    box.use(cmake, first=[RIVAL.parent])
    box.case("faulty/second-find-ignores-new-venv")
    for result in (pin(box), box.run("cmake", "build")):
        said = re.search("packages would go to: (.*)", result.stdout)[1]
        assert Path(said) == site_of(box.root / "build/venv", "3.9")


@pytest.mark.parametrize("cmake", CMAKES)
def test_an_active_free_threaded_python_is_taken(box, both_paths, cmake):
    box.use(cmake, first=[RIVAL.parent])
    box.case("faulty/free-threaded-skipped")
    env = {"CONDA_PREFIX": lab.prefix("3.14t")}
    result = box.samepy("cmake", "-S", "src", "-B", "build", env=env)
    headers, tag = re.search(r"headers: (\S+) (.*)", result.stdout).groups()
    assert Path(headers) == headers_of("3.14t")
    assert re.match("(cpython-|cp)314t-", tag)


def test_another_active_venv_is_reported_and_not_taken(box):
    box.case("faulty/stale-cache-new-venv")
    box.run("cmake", "-S", "src", "-B", "build", env={"VIRTUAL_ENV": lab.venv("3.12")})
    result = box.samepy("cmake", "build", env={"VIRTUAL_ENV": WANTED})
    assert f"using: {python_of(lab.venv('3.12')).as_posix()}" in result.stdout
    assert f"--python {WANTED}" in result.stderr
