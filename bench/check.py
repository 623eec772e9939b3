"""Time `samepy check` beside one ripgrep search, and show how its time grows with its input.

Usage: python bench/check.py [TREE]

TREE is a large source tree, such as LLVM's. Run it with `rg` on PATH. The tenfold copy of TREE is
made of hard links, in a temporary folder on the same file system.
"""

from __future__ import annotations

import os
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

ROUNDS = 7
START = "cmake_minimum_required(VERSION 3.18)\nproject(x)\nfind_package(Python3)\n"
USE = "run(${Python3_EXECUTABLE})\n"


def branches(size: int) -> str:
    """Towers of `if`, each 500 deep."""
    tower = "".join(f"if(A{n})\nset(v {n})\n{USE}" for n in range(500)) + "else()\nendif()\n" * 500
    return tower * (size // 500)


def macros(size: int) -> str:
    """Chains of 200 macros, each of which calls the one before twice."""
    link = "macro(m{0})\nm{1}()\nif(A)\nm{1}()\nendif()\nendmacro()\n"
    chain = "".join(link.format(n + 1, n) for n in range(200))
    return f"macro(m0)\n{USE}endmacro()\n{chain}m200()\n" * (size // 200)


def searches(size: int) -> str:
    return "".join(f"if(A{n})\nfind_package(Python3)\n{USE}endif()\n" for n in range(size))


def findings(size: int) -> str:
    return "execute_process(COMMAND python3 ${PYTHON_EXECUTABLE})\n" * size


def changes(size: int) -> str:
    """Lines to fix, between lines that stay."""
    return "".join(f"run(${{PYTHON_EXECUTABLE}} {n})\nset(a {n})\n" for n in range(size))


def measure(folder: Path, *command: str | Path) -> tuple[float, int]:
    """Seconds, and the peak memory in MB."""
    start = time.perf_counter()
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, cwd=folder, stdin=quiet, stdout=quiet, stderr=quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if os.waitstatus_to_exitcode(status) not in (0, 1):
        sys.exit(f"failed: {command}")
    return time.perf_counter() - start, usage.ru_maxrss // 1024


def compare(title: str, samepy: Path, tree: Path, rounds: int) -> float:
    ours, theirs = [], []
    for _ in range(rounds):
        theirs.append(measure(tree, "rg", "-ic", "python[23]?_[a-z]+", ".")[0])
        ours.append(measure(tree, samepy, "check"))
    check, ripgrep = statistics.median(it[0] for it in ours), statistics.median(theirs)
    memory = max(it[1] for it in ours)
    print(f"{title:10} {check:6.2f} s  rg {ripgrep:6.2f} s  {check / ripgrep:.2f}x  {memory} MB")
    return check


def growth(samepy: Path, make: Callable[[int], str], *flags: str) -> None:
    times = []
    with tempfile.TemporaryDirectory() as name:
        for size in (2_000, 20_000):
            Path(name, "CMakeLists.txt").write_text(START + make(size))
            times.append(min(measure(Path(name), samepy, "check", *flags)[0] for _ in range(3)))
    small, large = times
    print(
        f"{make.__name__:10} {small:6.3f} s, ten times as many {large:6.3f} s  {large / small:.1f}x"
    )


def main() -> None:
    samepy = lab.build()
    for make in (branches, macros, searches, findings):
        growth(samepy, make)
    growth(samepy, changes, "--diff")
    for tree in map(Path, sys.argv[1:]):
        once = compare("the tree", samepy, tree, ROUNDS)
        with tempfile.TemporaryDirectory() as name:
            for copy in range(10):
                shutil.copytree(tree, Path(name, str(copy)), symlinks=True, copy_function=os.link)
            print(f"growth     {compare('ten times', samepy, Path(name), 3) / once:.1f}x")


if __name__ == "__main__":
    main()
