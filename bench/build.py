"""Time `samepy cmake --build` beside plain `cmake --build`, and the shim beside the real CMake.

Usage: bench/build.py [OBJECTS...]
"""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from pin import Bench

import lab  # isort: skip (pin has put its folder on the path)

RUNS = 31
OBJECTS_IN_TARGET = 100
# Make itself takes minutes to find that more are up to date.
MOST_FOR_MAKE = 3000
HEAD = """\
cmake_minimum_required(VERSION 3.18)
project(large C)
find_package(Python3 REQUIRED COMPONENTS Interpreter Development.Module)
"""
# Compiling would take hours, so each object gets the record of one that includes Python.h.
COPYING_COMPILER = """\
#!/bin/sh
while [ $# != 0 ]; do
  case $1 in -MF) record=$2 ;; -o) object=$2 ;; esac
  shift
done
: > "$object"
printf '%s:%s' "$object" '{inputs}' > "$record"
"""


def write_project(bench: Bench, objects: int) -> None:
    source = bench.root / "source"
    source.mkdir()
    names = [f"s{index}.c" for index in range(objects)]
    for name in names:
        (source / name).write_text("#include <Python.h>\n")
    headers = lab.prefix("3.12") / "include/python3.12"
    inputs = bench.run("cc", "-M", f"-I{headers}", source / names[0]).partition(":")[2]
    compiler = source / "compiler"
    compiler.write_text(COPYING_COMPILER.format(inputs=inputs))
    compiler.chmod(0o755)
    lines = [HEAD, f"set(CMAKE_C_COMPILER_LAUNCHER {compiler})", "link_libraries(Python3::Module)"]
    for start in range(0, objects, OBJECTS_IN_TARGET):
        sources = " ".join(names[start : start + OBJECTS_IN_TARGET])
        lines.append(f"add_library(l{start} OBJECT {sources})")
    (source / "CMakeLists.txt").write_text("\n".join(lines))


def time_judging(bench: Bench, samepy: Path) -> None:
    """With a `cmake` that does nothing, and no earlier verdict to go by."""
    (bench.root / "build/CMakeFiles/samepy-verdict.json").unlink()
    env = {**bench.env, "SAMEPY_CMAKE": "/bin/true"}
    start = time.perf_counter()
    process = subprocess.Popen([samepy, "cmake", "--build", "build"], cwd=bench.root, env=env)
    usage = os.wait4(process.pid, 0)[2]
    milliseconds = (time.perf_counter() - start) * 1000
    print(f"{'  judging all of it':52}{milliseconds:9.1f} ms{usage.ru_maxrss // 1024:9} MB")


def main() -> None:
    samepy = lab.build()
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch).resolve(), RUNS)
        print(f"{'':52}{'samepy':>12}{'plain':>12}{'speed':>9}")
        bench.run(samepy, "shim", "shim")
        (bench.root / "empty.cmake").touch()
        for line in (["--version"], ["-E", "true"], ["-P", "empty.cmake"]):
            pair = (partial(bench.wall, cmake, *line) for cmake in ("shim/cmake", "cmake"))
            bench.compare(f"the shim, cmake {line[0]}", *pair)
        for objects in map(int, sys.argv[1:] or ["3000", "30000"]):
            write_project(bench, objects)
            for generator in ["Ninja", "Unix Makefiles"][: 1 if objects > MOST_FOR_MAKE else 2]:
                build = ["cmake", "--build", "build"]
                bench.run(samepy, "cmake", "-S", "source", "-B", "build", "-G", generator)
                bench.run(samepy, *build, "-j2")
                bench.runs = RUNS if generator == "Ninja" else 1
                bench.compare(
                    f"{objects:,} objects, nothing to do, {generator}",
                    partial(bench.wall, samepy, *build),
                    partial(bench.wall, *build),
                )
                time_judging(bench, samepy)
                shutil.rmtree(bench.root / "build")
            shutil.rmtree(bench.root / "source")


if __name__ == "__main__":
    main()
