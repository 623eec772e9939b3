"""Configure trees plainly and under a pin, and show every difference in what CMake generates.

Usage: scripts/compare.py [--python EXE] [--cmake VERSION] LIST

Each line of LIST is a source folder and CMake's arguments for it, quoted as for a shell. The plain
configure is told the right Python in every way that CMake has. The exit status is 1 if a tree that
configures plainly fails under the pin, draws a finding, or differs in a way not explained below.
"""

from __future__ import annotations

import argparse
import difflib
import json
import os
import re
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import lab

FAMILIES = ("Python3", "Python", "PYTHON", "PYTHON3")
# The launcher that puts the Python's commands on PATH for a custom command.
LAUNCHER = re.compile(r"\. \S*/\.samepy/env\.sh && +")
# The same for install scripts, with what CMake writes around it.
INSTALL_HOOK = re.compile(
    r"if\(.*\)\n  endif\(\)\ninclude\(.*/env\.cmake.*\nif\(0\)\nendif\(\)\n\n"
)
# What carries the pin into a sub-build.
SUB_BUILD = re.compile(r" -C\S*/\.samepy/pin\.cmake -DSAMEPY_PIN:INTERNAL=[\w-]+")
# Entries of the pin, of the searches and of the binding libraries' own searches; and the time.
SEARCH_ENTRY = re.compile(
    r"_?(SAMEPY_|Python3?_|PYTHON3?_(EXECUTABLE|INCLUDE_DIR|LIBRARY|DEBUG_LIBRARY))"
    r"|CMAKE_PROJECT_INCLUDE(_BEFORE)?:|FIND_PACKAGE_MESSAGE_DETAILS_Python"
    r"|(pybind11|nanobind)_(DIR|ROOT)|\w*TIMESTAMP"
)
# Re-running CMake depends on the modules that it has read, and the hash on the command.
NOT_THE_GRAPH = re.compile(r"build .*: RERUN_CMAKE|build .*CMakeCache\.txt.*: phony|#|\s*$")


def generated(build: Path) -> dict[str, list[str]]:
    """The lines to compare, by what they describe."""

    def text(pattern: str) -> str:
        files = sorted(build.glob(pattern))
        return "".join(file.read_text(errors="replace") for file in files)

    graph = SUB_BUILD.sub("", LAUNCHER.sub("", text("build.ninja")))
    cache = text("CMakeCache.txt").splitlines()
    return {
        "build graph": [line for line in graph.splitlines() if not NOT_THE_GRAPH.match(line)],
        "compile commands": text("compile_commands.json").splitlines(),
        "install rules": INSTALL_HOOK.sub("", text("**/cmake_install.cmake")).splitlines(),
        "cache": [it for it in cache if re.match(r"\w", it) and not SEARCH_ENTRY.match(it)],
    }


class Comparison:
    def __init__(self, python: Path, cmake: str, scratch: Path) -> None:
        self.samepy = Path(os.environ.get("SAMEPY_BINARY") or lab.build())
        self.python, self.build = python, scratch / "build"
        (scratch / "ninja").symlink_to(lab.tool("ninja"))
        folders = [python.parent, lab.cmake(cmake).parent, scratch, *lab.system_path()]
        self.env = {"HOME": str(scratch), "PATH": os.pathsep.join(map(str, folders))}
        find = [str(self.samepy), "find", str(python), "--format", "json"]
        facts = json.loads(subprocess.check_output(find))
        self.hints = [f"-D{it}_EXECUTABLE={python}" for it in FAMILIES]
        self.hints += [f"-DPYTHON_INCLUDE_DIR={facts['include_dir']}"]
        self.hints += [f"-DPYTHON_LIBRARY={facts['library']}"]
        for name in ("pybind11", "nanobind"):
            found = Path(facts["platlib"], name).glob(f"**/{name}*onfig.cmake")
            self.hints += [f"-D{name}_DIR={file.parent}" for file in found]

    def configure(self, *command: str | Path) -> subprocess.CompletedProcess[str]:
        shutil.rmtree(self.build, ignore_errors=True)
        usual = ["-B", str(self.build), "-GNinja", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
        words = [*map(str, command), *usual]
        return subprocess.run(words, env=self.env, capture_output=True, text=True, errors="replace")

    def outcome(self, source: str, *arguments: str) -> str:
        if self.configure("cmake", *self.hints, "-S", source, *arguments).returncode:
            return "does not configure plainly"
        plain = generated(self.build)
        done = self.configure(
            self.samepy, "cmake", "--python", self.python, "-S", source, *arguments
        )
        if done.returncode or re.search(
            r"^(error|warning)\b|^  samepy:", done.stderr, re.MULTILINE
        ):
            print(done.stderr[-3000:])
            return "fails or draws a finding"
        outcome = "the same"
        for part, lines in generated(self.build).items():
            if lines != plain[part]:
                outcome = "differs"
                changes = difflib.unified_diff(plain[part], lines, part, "pinned", lineterm="", n=0)
                print("\n".join(line[:400] for line in list(changes)[:20]))
        return outcome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--python", type=Path)
    parser.add_argument("--cmake", choices=lab.CMAKES, default="3.31")
    parser.add_argument("list", type=Path)
    options = parser.parse_args()
    python = options.python or lab.venv("3.9") / "bin/python"
    lines = [shlex.split(line, comments=True) for line in options.list.read_text().splitlines()]
    outcomes = []
    with tempfile.TemporaryDirectory() as scratch:
        comparison = Comparison(python.absolute(), options.cmake, Path(scratch).resolve())
        for words in filter(None, lines):
            outcomes.append(comparison.outcome(*words))
            print(f"{words[0]}: {outcomes[-1]}", flush=True)
    for outcome in sorted(set(outcomes)):
        print(f"{outcomes.count(outcome):4} {outcome}")
    sys.exit(not set(outcomes) <= {"the same", "does not configure plainly"})


if __name__ == "__main__":
    main()
