"""Configure a tree before and after `samepy check --fix`, and show what differs.

Usage: python tests/fix_harness.py [--fix FLAGS] [--cmake VERSION] [-D NAME=VALUE]... TREE...

Each tree is copied. It is configured plainly, with `-DPYTHON_EXECUTABLE`, and with an active venv.
The exit status is 1 if a tree that configured before no longer does.
"""

from __future__ import annotations

import argparse
import json
import re
import shutil
import sys
import tempfile
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "scripts"))
import lab
from support import Sandbox

WAYS = ("plain", "old flag", "active venv")

Results = dict[str, set[str]]

INTERPRETERS = re.compile(r"(?m)^(?:PYTHON|_Python3?)_EXECUTABLE:\w+=(.+)")
OPTIONS = re.compile(r"(?m)^(?!CMAKE_)([^#/\n][^:\n]*):BOOL=(.*)")
DESTINATIONS = re.compile(r'DESTINATION "([^"]*)"')


def same_interpreter(text: str) -> str:
    """Gives each interpreter one name: `python`, `python3` and `python3.9` are often one file."""

    def name(found: re.Match[str]) -> str:
        path = Path(found[0])
        return str(path.parent / path.resolve().name) if path.exists() else found[0]

    return re.sub(r"/[^\s\"';=:]*/bin/python[\d.]*(?![\w.-])", name, text)


def configure(box: Sandbox, way: str, cmake: str, flags: Sequence[str]) -> Results | None:
    """What a fresh configure of the box's `src` gives, or None if it fails."""
    venv, build = lab.venv("3.9"), box.root / "build"
    shutil.rmtree(build, ignore_errors=True)
    is_active = way == "active venv"
    box.use(cmake, first=[venv / "bin"] * is_active + [lab.python("3.12").parent])
    flags = [*flags, *[f"-DPYTHON_EXECUTABLE={venv / 'bin/python'}"] * (way == "old flag")]
    env = {"VIRTUAL_ENV": venv} if is_active else {}
    result = box.run("cmake", "-S", "src", "-B", build, *flags, env=env, status=None)
    (box.root / "configure.log").write_text(result.output)
    if result.returncode != 0:
        return None
    cache = (build / "CMakeCache.txt").read_text(errors="replace")
    listing = box.run("ctest", "--show-only=json-v1", cwd=build, status=None).stdout
    tests: list[dict[str, Any]] = json.loads(listing or "{}").get("tests", [])
    installs = (it.read_text(errors="replace") for it in build.rglob("cmake_install.cmake"))
    parts: dict[str, Iterable[str]] = {
        "python": (it for it in INTERPRETERS.findall(cache) if not it.endswith("NOTFOUND")),
        "options": map("=".join, OPTIONS.findall(cache)),
        "tests": (" ".join([it["name"], *it.get("command", [])]) for it in tests),
        "install": (path for text in installs for path in DESTINATIONS.findall(text)),
        "commands": box.run("ninja", "-t", "commands", cwd=build, status=None).stdout.splitlines(),
        "messages": re.findall(r"(?m)^-- RESULT (.*)", result.stdout),
    }
    return {name: set(map(same_interpreter, lines)) for name, lines in parts.items()}


def differences(before: Results | None, after: Results | None) -> list[str]:
    if before is None or after is None:
        return [] if before is None else ["no longer configures"]
    found = []
    for part, old in before.items():
        new = after[part]
        # A flag that has changed in every command is shown once.
        if part == "commands" and words(old) != words(new):
            old, new = words(old), words(new)
        found += [f"{part}: - {it}" for it in sorted(old - new)]
        found += [f"{part}: + {it}" for it in sorted(new - old)]
    return found


def words(lines: set[str]) -> set[str]:
    return {word for line in lines for word in line.split()}


def compare(
    box: Sandbox, fix: Sequence[str], cmake: str = "3.31", flags: Sequence[str] = ()
) -> dict[str, list[str]]:
    """Fixes the box's `src`. For each way in which it configured before: what has changed."""
    before = {way: configure(box, way, cmake, flags) for way in WAYS}
    box.samepy("check", "--fix", *fix, cwd=box.root / "src", status=None)
    return {
        way: differences(old, configure(box, way, cmake, flags))
        for way, old in before.items()
        if old is not None
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trees", type=Path, nargs="+")
    parser.add_argument("--fix", default="", help="such as --fix=--unsafe-fixes")
    parser.add_argument("--cmake", default="3.31")
    parser.add_argument("-D", dest="flags", action="append", default=[])
    args = parser.parse_args()
    is_broken = False
    for tree in args.trees:
        with tempfile.TemporaryDirectory() as folder:
            box = Sandbox(Path(folder))
            shutil.copytree(tree, box.root / "src", symlinks=True)
            results = compare(box, args.fix.split(), args.cmake, [f"-D{it}" for it in args.flags])
            for way, lines in results.items():
                print(f"{tree.name}, {way}: {len(lines)} differences", *lines, sep="\n  ")
            is_lost = any(it == ["no longer configures"] for it in results.values())
            if is_lost or not results:
                print(
                    f"{tree.name} does not configure {'after' if is_lost else 'before'} the fixes:"
                )
                log = (box.root / "configure.log").read_text()
                print(*log[log.find("CMake Error") :].splitlines()[:8], sep="\n")
            is_broken |= is_lost
    return int(is_broken)


if __name__ == "__main__":
    sys.exit(main())
