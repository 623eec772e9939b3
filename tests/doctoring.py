"""What the tests of doctor and of the verdict share."""

import json
import os
import shutil
import subprocess

import lab
from support import SAMEPY, Text

A, B = lab.python("3.9"), lab.python("3.12")

MODULE = """
find_package(Python3 REQUIRED COMPONENTS Interpreter Development.Module)
Python3_add_library(hello MODULE WITH_SOABI hello.c)
"""


def project(box, body, languages="NONE"):
    head = f"cmake_minimum_required(VERSION 3.18)\nproject(demo {languages})\n"
    box.write("src/CMakeLists.txt", head + body)
    shutil.copy(lab.ROOT / "examples/c/hello.c", box.root / "src")


def configure(box, *arguments, **options):
    return box.run("cmake", "-S", "src", "-B", "build", *arguments, **options)


def findings(box, *arguments, **options):
    """All of doctor's. The exit status must agree with them."""
    result = box.samepy("doctor", *arguments, "--format", "json", status=None, **options)
    assert result.returncode in (0, 1), result.output
    found = json.loads(result.stdout)["findings"]
    assert result.returncode == any(f["severity"] != "note" for f in found)
    for finding in found:
        finding["text"] = "\n".join([finding["message"], *finding.get("details", [])])
    return found


def faults(box, *arguments, **options):
    """The errors and warnings, by rule."""
    found = findings(box, *arguments, **options)
    return {f["rule"]: Text(f["text"]) for f in found if f["severity"] != "note"}


def notes(box, *arguments, **options):
    """The notes with their help, by rule, of an input that has nothing worse."""
    found = findings(box, *arguments, **options)
    assert [f["text"] for f in found if f["severity"] != "note"] == []
    return {f["rule"]: f"{f['text']}\n{f.get('help', '')}" for f in found}


def mend(box, text):
    """Run the printed fix in the system's shell, as a user would."""
    (fix,) = [line.strip()[4:] for line in text.splitlines() if line.strip().startswith("fix:")]
    env = {**box.env, "PATH": f"{box.env['PATH']}{os.pathsep}{SAMEPY.parent}"}
    result = subprocess.run(
        fix.strip(), shell=True, cwd=box.root, env=env, input="", capture_output=True, text=True
    )
    assert result.returncode == 0, f"{fix}\n{result.stdout}{result.stderr}"


def snapshot(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}
