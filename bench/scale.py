"""Time a pinned configure of large projects beside plain CMake's, with the verdict included.

Usage: bench/scale.py [SIZE...] [KIND...]    Generated projects, with one search for Python
       bench/scale.py --llvm TREE            LLVM with clang and MLIR's bindings
"""

from __future__ import annotations

import shutil
import statistics
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from pathlib import Path

from pin import Bench

import lab  # isort: skip (pin has put its folder on the path)

RUNS = 7
HEAD = """\
cmake_minimum_required(VERSION 3.18...4.5)
project(large C)
find_package(Python3 REQUIRED COMPONENTS Interpreter)
enable_testing()
"""
Lines = Callable[[Path, int], list[str]]


def targets(root: Path, size: int) -> list[str]:
    (root / "a.c").touch()
    pair = "add_library(l{0} a.c)\nadd_custom_target(c{0} COMMAND true)"
    return [pair.format(index) for index in range(size)]


def directories(root: Path, size: int) -> list[str]:
    for index in range(size):
        (root / f"d{index}").mkdir()
        (root / f"d{index}/CMakeLists.txt").write_text(f"add_test(NAME t{index} COMMAND true)\n")
    return [f"add_subdirectory(d{index})" for index in range(size)]


def calls(*templates: str) -> Lines:
    """The templates in turn. The package `Local` is in the source folder."""

    def lines(root: Path, size: int) -> list[str]:
        (root / "LocalConfig.cmake").touch()
        return [templates[index % len(templates)].format(index) for index in range(size)]

    return lines


KINDS: dict[str, Lines] = {
    "targets": targets,
    "directories": directories,
    "searches": calls(
        "find_program(p{0} sh)",
        "find_path(i{0} stdio.h)",
        "find_library(l{0} m)",
        "find_package(Local CONFIG PATHS ${{CMAKE_SOURCE_DIR}})",
    ),
    "failed-searches": calls(
        "find_program(p{0} absent{0} HINTS ${{CMAKE_SOURCE_DIR}})",
        "find_path(i{0} absent{0}.h)",
        "find_library(l{0} absent{0})",
    ),
    # Each of these runs one of the pin's watches.
    "packages": calls("set(Local_DIR ${{CMAKE_SOURCE_DIR}})\nfind_package(Local)"),
    "processes": calls("execute_process(COMMAND true)"),
}


def best(title: str, ours: Callable[[], float], plain: Callable[[], float], runs: int) -> None:
    """Also gives the median ratio within a pair of runs, which one lucky run cannot move."""
    pairs = [(ours(), plain()) for _ in range(runs)]
    mine, theirs = map(min, zip(*pairs))
    ratios = f"{mine / theirs:8.2f}x{statistics.median(a / b for a, b in pairs):8.2f}x"
    print(f"{title:40}{mine:10.0f} ms{theirs:10.0f} ms{ratios}", flush=True)


def generated(bench: Bench, samepy: Path, kind: str, size: int) -> None:
    source = bench.root / "source"
    source.mkdir()
    (source / "CMakeLists.txt").write_text(HEAD + "\n".join(KINDS[kind](source, size)))
    ours: list[str | Path] = [samepy, "cmake", "-S", source, "-B", "ours"]
    plain: list[str | Path] = ["cmake", "-S", source, "-B", "plain"]
    bench.run(*ours)
    bench.run(*plain)
    title = f"{size:,} {kind}"
    best(title, lambda: bench.wall(*ours), lambda: bench.wall(*plain), RUNS)
    if kind == "directories":
        listing = ["ctest", "-N", "--test-dir"]
        best(
            "  ctest -N",
            lambda: bench.wall(*listing, "ours"),
            lambda: bench.wall(*listing, "plain"),
            RUNS,
        )
    for folder in ("source", "ours", "plain"):
        shutil.rmtree(bench.root / folder)


def llvm(bench: Bench, samepy: Path, tree: Path) -> None:
    site = lab.venv("3.9") / "lib/python3.9/site-packages"
    bench.env["VIRTUAL_ENV"] = str(lab.venv("3.9"))
    bench.env["PATH"] = f"{lab.venv('3.9')}/bin:{lab.cmake('3.31').parent}:{bench.env['PATH']}"
    line = [f"-S{tree}/llvm", "-DLLVM_ENABLE_PROJECTS=clang;mlir", "-DCMAKE_BUILD_TYPE=Release"]
    line += [
        "-DMLIR_ENABLE_BINDINGS_PYTHON=ON",
        f"-Dpybind11_DIR={site}/pybind11/share/cmake/pybind11",
    ]
    # Plain CMake would take the newest Python on PATH.
    line += [f"-D{it}_EXECUTABLE={lab.venv('3.9')}/bin/python" for it in ("Python3", "PYTHON")]

    def configure(is_first: bool, *command: str | Path) -> float:
        if is_first:
            shutil.rmtree(bench.root / command[-1], ignore_errors=True)
        return bench.wall(*command, *line)

    for title, is_first, runs in (("first configure", True, 3), ("again", False, RUNS)):
        best(
            f"LLVM, {title}",
            partial(configure, is_first, samepy, "cmake", "-B", "ours"),
            partial(configure, is_first, "cmake", "-B", "plain"),
            runs,
        )


def main() -> None:
    samepy = lab.build()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch).resolve(), RUNS)
        print(f"{'':40}{'samepy':>13}{'plain':>13}{'best':>9}{'median':>9}")
        if sys.argv[1:2] == ["--llvm"]:
            llvm(bench, samepy, Path(sys.argv[2]).resolve())
            return
        sizes = [int(word) for word in sys.argv[1:] if word.isdigit()]
        kinds = [word for word in sys.argv[1:] if not word.isdigit()]
        for size in sizes or [3000]:
            for kind in kinds or KINDS:
                generated(bench, samepy, kind, size)


if __name__ == "__main__":
    main()
