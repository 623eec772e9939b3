"""doctor's table of messages, and what it says of any text. The texts are ours, and model-labelled."""

import functools
import re
import time

import lab
import pytest
from doctoring import A, B, configure, findings, notes, project
from pinning import WANTED, python_of, site_of
from test_doctor_log import FORMS

import messages

MESSAGES = messages.messages()
TRACEBACK = 'Traceback (most recent call last):\n  File "/far/gen.py", line 1, in <module>\n    x\n'
LACKS = f"{TRACEBACK}ModuleNotFoundError: No module named 'yaml'\n"


def test_the_troubleshooting_page_has_the_table():
    assert messages.PAGE.read_text(encoding="utf-8") == messages.page(), "run scripts/messages.py"


@functools.cache
def source_of(program):
    site, cmake = site_of(lab.venv("3.12"), "3.12"), lab.cmake(lab.NEWEST)
    stdlib = lab.prefix("3.12") / "lib/python3.12"
    modules = next(cmake.parent.parent.glob("share/*/Modules"))
    files = {
        "CPython": [B, stdlib / "importlib/_bootstrap.py", stdlib / "importlib/_bootstrap_external.py", stdlib / "subprocess.py"],
        "CMake": [cmake, *modules.glob("FindP[ay]*.cmake"), *modules.glob("FindPython/*")],
        "pip": site.glob("pip/_internal/**/*.py"),
        "uv": [lab.tool("uv")],
        "pybind11": [*site.glob("pybind11/**/*.h"), *site.glob("pybind11/**/*.cmake")],
        "nanobind": site.glob("nanobind/cmake/*.cmake"),
        "NumPy": [site / "numpy/__init__.py", site / "numpy/core/_multiarray_umath.py"],
    }  # fmt: skip
    return b"".join(file.read_bytes() for file in files.get(program, []))


@pytest.mark.linux("the sources are read from its lab")
def test_each_wording_is_in_the_source_that_prints_it():
    checked, absent = 0, []
    for message in (it for it in MESSAGES if source_of(it["from"])):
        pieces = re.split(r"\{[A-Z_]+(?::(?:[^{}]|\{.*?\})*)?\}|…|: ", message["texts"][0])
        for words in (re.findall("[A-Za-z]+", piece) for piece in pieces):
            if len(words) >= 3:
                pattern = rb"(?:\\n|[^A-Za-z])+f?[^A-Za-z]*".join(it.encode() for it in words)
                absent += [words] * (not re.search(pattern, source_of(message["from"])))
                checked += 1
    assert absent == [] and checked > 35, absent


@pytest.mark.parametrize("form", FORMS)
def test_every_example_in_any_form(box, form):
    line, encoding = FORMS[form]
    for number, message in enumerate(MESSAGES):
        text = "".join(map(line.format, ["café", *message["example"].splitlines()]))
        (box.root / str(number)).write_bytes(text.encode(encoding, "replace"))
    found = findings(box, *range(len(MESSAGES)))
    for number, message in enumerate(MESSAGES):
        (own,) = [it for it in found if it["file"] == str(number)]
        assert own["rule"] == message["rule"], message["example"]
        assert (
            max(re.split(r"\{\w+\}", message["meaning"]), key=len) in own["text"] + own["help"]
            or "package" in message
        )


@pytest.mark.parametrize("generator", ["Ninja", "Unix Makefiles"])
@pytest.mark.posix("the cure is run by sh")
def test_a_step_whose_python_lacks_a_module(box, generator):
    box.write("src/gen.py", "import nanobind")
    step = "add_custom_target(t ALL ${Python3_EXECUTABLE} ${CMAKE_SOURCE_DIR}/gen.py)"
    project(box, f"find_package(Python3 REQUIRED)\n{step}")
    log = configure(box, "-G", generator, f"-DPython3_EXECUTABLE={B}").output
    log += box.run("sh", "-c", "! cmake --build build 2>&1").output
    box.put_first(WANTED / "bin")
    (finding,) = findings(box, "-", input=log)
    assert f"({lab.prefix('3.12')})" in finding["text"] and f"({WANTED}) has it" in finding["text"]
    assert f"{B} -m " in finding["help"] and "pip install nanobind" in finding["help"]
    cure = finding["help"].split("samepy ")[-1]
    box.samepy(*cure.split())
    box.run("cmake", "--build", "build")


@pytest.mark.parametrize(
    "text, expected",
    [
        (f"{LACKS}CMake Error at a.cmake:1 (message):\n  execute_process(/far/conda/bin/python3\n", "/far/conda/bin/python3 -m pip install PyYAML"),
        (f"cd /far && '/far/a$b/bin/python' gen.py\n{LACKS}", "'/far/a$b/bin/python' -m pip"),
        ("/far/bin/python3.8: No module named yaml\n", "Python 3.8 (/far) has no module `yaml`"),
        (f'-- Found Python3: /far/bin/python (found version "3.9.1")\ncd /far && python3 gen.py\n{LACKS}', "a bare `python3`"),
        (LACKS.replace("/far/gen.py", "/far/lib/python3.7/runpy.py"), "Python 3.7 (/far) has no"),
        (f"Installing build dependencies ... done\n{LACKS}", "make PyYAML a build requirement"),
        (f"Installing build dependencies ... done\nSuccessfully installed m\n{LACKS}", "pip install PyYAML"),
        ("Installing build dependencies\nCould NOT find Python (missing: NumPy)\n", "make numpy a build requirement"),
        ("x\n" * 32_740 + LACKS.replace("/far/gen.py", "/far/lib/python3.7/runpy.py") * 2 + "x\n" * 9000, "Python 3.7"),
    ],
    ids=range(9),
)  # fmt: skip
def test_which_python_ran_and_how_to_give_it_the_module(box, text, expected):
    (finding,) = findings(box, "-", input=text)
    assert expected in f"{finding['text']}\n{finding['help']}"
    assert "on this machine" not in finding["text"]


@pytest.mark.linux("only its lab has a Python with no libpython")
@pytest.mark.parametrize(
    "python, search, advice",
    [
        (A, "COMPONENTS Interpreter NumPy", "install numpy"),
        (A, "3.99 COMPONENTS Interpreter", 'the project wants at least "3.99"'),
        (lab.python("3.15"), "COMPONENTS Interpreter Development", "ask for `Development.Module`"),
    ],
    ids=["numpy", "version", "library"],
)
def test_the_advice_follows_what_the_search_lacks(box, python, search, advice):
    project(box, f"find_package(Python3 {search} REQUIRED)", "C")
    log = configure(box, f"-DPython3_EXECUTABLE={python}", status=1).output
    (finding,) = findings(box, "-", input=log)
    assert advice in finding["help"]


@pytest.mark.linux("Debian's Python is marked so")
def test_an_externally_managed_python_gets_a_venv(box):
    env = {"PYTHONPATH": site_of(lab.venv("3.12"), "3.12")}
    pip = ["/usr/bin/python3", "-m", "pip", "install", "--no-index", "x"]
    uv = [lab.tool("uv"), "pip", "install", "--offline", "--python", "/usr/bin/python3", "x"]
    for command in (pip, uv):
        log = box.run(*command, env=env, status=None).output
        (finding,) = findings(box, "-", input=log)
        assert finding["help"].startswith("use a venv")


@pytest.mark.parametrize(
    "text, quoted",
    [
        (f"{TRACEBACK}KeyError: 'café'\n", "KeyError: 'café'"),
        (TRACEBACK, "does not show with which error"),
        (f"{TRACEBACK}KeyError: 1\nninja: build stopped: subcommand failed.\n", "KeyError: 1"),
        ("x\n" * 70_000 + "I have Python 3.12, and it does not work\n", "speaks of Python"),
        ("CMake Error at a.cmake:3 (message):\n  No luck\n  today\nCall Stack", "a.cmake:3 (message) with an error that doctor does not know: No luck today"),
    ],
    ids=range(5),
)  # fmt: skip
def test_what_doctor_cannot_tell_is_quoted_with_what_to_give_it(box, text, quoted):
    said = notes(box, "-", input=text)["failed-build"]
    assert quoted in said and "give doctor" in said
    assert not re.search("no sign of|no faults", box.samepy("doctor", "-", input=text).stdout)


@pytest.mark.posix("the step's interpreter is a script")
def test_a_step_that_runs_python_2_gets_a_note(box):
    old = box.write("old/bin/python2.7", "#!/bin/sh\n", executable=True)
    project(box, f"find_package(Python3 REQUIRED)\nadd_custom_target(t {old} gen.py)")
    box.samepy("cmake", "--python", python_of(WANTED), "-S", "src", "-B", "build")
    assert "`t` runs Python 2" in notes(box, "build")["unsupported-python"]


@pytest.mark.parametrize(
    "line",
    [
        '-- Found Python3: /{0}/conda/bin/python (found version "3.9.1")\n',
        '-- Found Python3: /{0}/bin/python (found version "3.9.{0}")\n',
        "cc -I/{0}/include/python3.9 -o m.dir/m.o\n",
    ],
    ids=["prefixes", "versions", "headers"],
)
def test_time_grows_linearly_with_the_pythons_in_a_log(box, line):
    def seconds(count):
        log = box.write("log", "".join(map(line.format, range(count))))
        start = time.perf_counter()
        assert f"uses {count} Pythons" in box.samepy("doctor", log, status=1).stdout
        return time.perf_counter() - start

    # Sixteen times as many take 256 times as long if it is quadratic.
    assert min(seconds(8000) for _ in range(2)) < 60 * max(seconds(500) for _ in range(2))
