"""Time samepy's searches, `find` and `list` beside CMake's own modules and uv.

Usage: bench/pin.py [RUNS]
"""

from __future__ import annotations

import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "scripts"))
import lab

PROJECT = """\
cmake_minimum_required(VERSION 3.18...4.5)
project(bench C)
string(TIMESTAMP before "%s%f")
find_package(Python3 REQUIRED COMPONENTS Interpreter)
find_package(Python3 REQUIRED COMPONENTS Interpreter Development)
find_package(Python3 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
string(TIMESTAMP after "%s%f")
math(EXPR spent "${after} - ${before}")
message(STATUS "microseconds: ${spent}")
"""


class Bench:
    """A scratch folder with an active venv that has NumPy and counts its starts."""

    def __init__(self, root: Path, runs: int) -> None:
        self.root, self.runs = root, runs
        venv = root / "venv"
        lab.run(lab.python("3.12"), "-m", "venv", "--without-pip", venv)
        packages = next(lab.venv("3.12").glob("lib/*/site-packages"))
        self.site_packages = next(venv.glob("lib/*/site-packages"))
        for part in packages.glob("numpy*"):
            shutil.copytree(part, self.site_packages / part.name)
        lab.run(venv / "bin/python", "-c", "import numpy")  # writes its bytecode
        (root / "CMakeLists.txt").write_text(PROJECT)
        (root / "tools").mkdir()
        (root / "tools/ninja").symlink_to(lab.tool("ninja"))
        others = [lab.python(name).parent for name in lab.PYTHONS]
        path = [
            venv / "bin",
            lab.cmake(lab.NEWEST).parent,
            root / "tools",
            "/usr/bin",
            "/bin",
            *others,
        ]
        self.env = {
            "HOME": str(root),
            "PATH": os.pathsep.join(map(str, path)),
            "VIRTUAL_ENV": str(venv),
            "CMAKE_GENERATOR": "Ninja",
        }

    def run(self, *command: str | Path) -> str:
        done = subprocess.run(command, cwd=self.root, env=self.env, check=True, capture_output=True)
        return done.stdout.decode()

    def wall(self, *command: str | Path, cold: bool = False) -> float:
        if cold:
            shutil.rmtree(self.root / ".cache", ignore_errors=True)
        start = time.perf_counter()
        self.run(*command)
        return (time.perf_counter() - start) * 1000

    def searches(self, *command: str | Path) -> float:
        return int(re.findall(r"microseconds: (\d+)", self.run(*command))[0]) / 1000

    def compare(self, title: str, ours: Callable[[], float], theirs: Callable[[], float]) -> None:
        """Runs alternate, so that both meet the same load. The first pair is a warm-up."""
        pairs = [(ours(), theirs()) for _ in range(self.runs + 1)][1:]
        mine, peer = (statistics.median(times) for times in zip(*pairs))
        print(f"{title:52}{mine:9.1f} ms{peer:9.1f} ms{peer / mine:8.1f}x")

    def starts(self, *command: str | Path) -> int:
        log = self.root / "starts"
        log.write_text("")
        self.run(*command)
        return len(log.read_text())


def main() -> None:
    samepy, uv = lab.build(), lab.tool("uv")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch).resolve(), int(sys.argv[1]) if sys.argv[1:] else 15)
        ours: list[str | Path] = [samepy, "cmake", "-S", ".", "-B", "ours"]
        plain = ["cmake", "-S", ".", "-B", "plain"]
        print(f"{'':52}{'samepy':>12}{'peer':>12}{'ratio':>9}")
        bench.compare(
            "inside the four searches (CMake's modules)",
            lambda: bench.searches(*ours),
            lambda: bench.searches(*plain),
        )
        bench.compare(
            "whole re-configure (plain cmake)",
            lambda: bench.wall(*ours),
            lambda: bench.wall(*plain),
        )
        bench.compare(
            "find, warm (uv python find)",
            lambda: bench.wall(samepy, "find"),
            lambda: bench.wall(uv, "python", "find"),
        )
        bench.compare(
            "find, cold (uv python find)",
            lambda: bench.wall(samepy, "find", cold=True),
            lambda: bench.wall(uv, "python", "find", cold=True),
        )
        bench.compare(
            "list, warm (uv python list --only-installed)",
            lambda: bench.wall(samepy, "list"),
            lambda: bench.wall(uv, "python", "list", "--only-installed"),
        )

        counter = f"with open({str(bench.root / 'starts')!r}, 'a') as log: log.write('.')"
        (bench.site_packages / "sitecustomize.py").write_text(counter)
        for folder in (".cache", "ours", "plain"):
            shutil.rmtree(bench.root / folder)
        for title in ("first configure, cold cache", "re-configure"):
            counts = f"{bench.starts(*ours):12}{bench.starts(*plain):12}"
            print(f"{'interpreter starts: ' + title:52}{counts}")


if __name__ == "__main__":
    main()
