"""`samepy doctor` on logs. Those in tests/logs are written after real ones, and model-labelled."""

import lab
import pytest
from doctoring import A, B, configure, faults

LOGS = lab.ROOT / "tests/logs"
FAULTY = (LOGS / "faulty-two-versions.log").read_text()
SOUND = (LOGS / "sound-one-version.log").read_text()
FORMS = {
    "plain": ("{}\n", "utf-8"),
    "ci": ("build\tstep\t2024-05-01T10:00:00.1234567Z \x1b[0;32m{}\x1b[0m\r\n", "utf-8-sig"),
    "pip": ("      {}\n\n", "latin-1"),
    "terminal": ("{}\r", "utf-8"),
    "powershell": ("{}\r\n", "utf-16"),
}


@pytest.mark.parametrize("form", FORMS)
@pytest.mark.parametrize("log", sorted(LOGS.iterdir()), ids=lambda log: log.stem)
def test_a_log_in_any_form(box, log, form):
    line, encoding = FORMS[form]
    text = "".join(map(line.format, ["café", *log.read_text().splitlines()]))
    (box.root / "pasted").write_bytes(text.encode(encoding))
    expected = ["mixed-pythons"] if log.name.startswith("faulty") else []
    assert list(faults(box, "pasted")) == expected


def test_each_configure_is_judged_on_its_own(box):
    other = SOUND.replace("3.9", "3.12").replace("39", "312")
    assert faults(box, "-", input=SOUND + other) == {}
    late_build = "[1/1] Linking C shared module a.cpython-39-x86_64-linux-gnu.so\n"
    assert faults(box, "-", input=SOUND + other + late_build) == {}
    result = box.json("doctor", "-", input=SOUND + FAULTY + other, status=1)
    assert [len(report["pythons"]) for report in result["inputs"]] == [1, 2, 1]
    assert [finding["line"] for finding in result["findings"]] == [13]


def test_a_mix_in_one_of_several_jobs_is_found(box):
    jobs = zip(FAULTY.splitlines(), [*SOUND.replace("3.9.0", "3.9.7").splitlines(), "", ""])
    log = "".join(f"#7 0.1 {faulty}\n#8 0.1 {sound}\n" for faulty, sound in jobs)
    result = box.json("doctor", "-", input=log, status=1)
    assert sorted(len(report["pythons"]) for report in result["inputs"]) == [1, 2]


def test_a_log_from_a_web_page_has_other_blanks(box):
    assert list(faults(box, "-", input=FAULTY.replace(" ", "\xa0"))) == ["mixed-pythons"]


def test_the_fix_suits_every_search_and_is_never_python2(box):
    log = (
        '-- Found PythonInterp: /a/bin/python (found version "2.7.18")\n'
        '-- Found Python3: /b/bin/python (found version "3.8.1")\n'
    )
    assert "--python /b/bin/python " in faults(box, "-", input=log)["mixed-pythons"]
    log += '-- Found Python: /c/bin/python (found version "3.11.2", minimum required is "3.10")\n'
    assert "--python /c/bin/python " in faults(box, "-", input=log)["mixed-pythons"]


def test_the_log_of_a_pip_build(box):
    log = (
        '  -- Found Python3: /usr/bin/python3.11 (found version "3.11.2")\n'
        "  -- Build files have been written to: /tmp/pip-req-build-x/build/temp.linux\n"
        "  Command '['cmake', '-DPYTHON_EXECUTABLE=/v/bin/python3.9']' returned non-zero exit\n"
    )
    found = faults(box, "-", input=log)["ignored-request"]
    assert "samepy run --python /v/bin/python3.9 -- " in found


def test_a_sub_build_with_another_python_gets_a_note(box):
    box.case("faulty/externalproject-not-forwarded")
    box.use(first=[B.parent])
    log = configure(box, f"-DPython3_EXECUTABLE={A}").output + box.run("ninja", "-Cbuild").output
    (note,) = box.json("doctor", "-", input=log)["findings"]
    assert "inside a build that uses Python 3.9" in note["message"]


def test_a_wrapped_failure_is_read_whole(box):
    lines = ["  Could NOT find Python3 (missing: A", '  B) (found version "3.9.1")', "Call Stack"]
    log = "".join(f"10:00:0{n} {line}\r\n" for n, line in enumerate(lines))
    message = 'FindPython3 failed (missing: A B) (found version "3.9.1")'
    assert faults(box, "-", input=log) == {"python-not-found": message}


def test_python_is_compared_by_version(box):
    for wanted, expected in [(A, []), (">=3.8,<3.10", []), (B, ["wrong-python"])]:
        assert list(faults(box, "-", "--python", wanted, input=SOUND)) == expected


def test_a_real_log_shows_an_unused_variable_and_a_failed_search(box):
    box.case("faulty/docs-and-ci-pass-ignored-name")
    box.use(first=[B.parent])
    log = configure(box, f"-DPYTHON_EXECUTABLE={A}").output
    assert "PYTHON_EXECUTABLE was ignored" in faults(box, "-", input=log)["ignored-request"]
    log = configure(box, "-DPython3_EXECUTABLE=/nowhere", status=1).output
    assert list(faults(box, "-", input=log)) == ["python-not-found"]


def test_only_a_search_that_stops_the_configure_is_a_fault(box):
    optional = "-- Could NOT find Python3 (missing: NumPy)\n-- Configuring incomplete, errors!\n"
    assert faults(box, "-", input=optional + "Could NOT find Python module yaml\n") == {}
    required = '  Could not find a package configuration file provided by "pybind11" with any\n'
    assert faults(box, "-", input=required) == {"python-not-found": "pybind11 was not found"}


def test_a_log_starts_nothing(box):
    program = box.write("bin/python3", f"#!/bin/sh\n: > {box.root}/ran\n", executable=True)
    box.use(first=[program.parent])
    log = f'-- Found Python3: {program} (found version "3.9.1")\n'
    assert faults(box, "-", input=log) == {}
    assert list(faults(box, "-", "--python", "3.12", input=log)) == ["wrong-python"]
    assert not (box.root / "ran").exists()


def test_a_log_without_python_says_so(box):
    log = "-- The C compiler identification is GNU 12\n-- Configuring done\n"
    assert "no sign of Python" in box.samepy("doctor", "-", input=log).stdout


@pytest.mark.parametrize(
    "content, message",
    [
        (b"", "it is empty"),
        (b"Dear reader\n", "no sign of Python or of CMake"),
        (b"\x1f\x8b\x08", "unpack it first"),
        (SOUND.encode("utf-16-le"), "no byte-order mark"),
        (b"".join(b"-- Found Python: /%d/bin/python\n" % n for n in range(20_002)), "at most"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_judged_is_refused(box, content, message):
    (box.root / "input").write_bytes(content)
    assert message in box.samepy("doctor", "input", status=2).stderr
