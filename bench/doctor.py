"""Time `samepy doctor` on a 100 MB build.ninja and 1 GB logs, beside one ripgrep search of each.

Run it with `rg` on PATH. The inputs are made in a temporary folder, which needs 1 GB.

`doctor.py verdict [CMAKE ARGS...]` times the verdict instead, beside a re-configure: of the project
that the arguments name, or else of generated ones with 1 and with 30,000 targets.
"""

from __future__ import annotations

import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import count
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "scripts"))
import lab

ROUNDS = 7
HEADERS = "-isystem /usr/include/python3.11"
CONFIGURE = """\
-- The CXX compiler identification is GNU 12.2.0
-- Found Python3: /usr/bin/python3 (found version "3.11.2") found components: Interpreter
-- Found PythonLibs: /usr/lib/x86_64-linux-gnu/libpython3.11.so (found version "3.11.2")
-- Configuring done (1.0s)
-- Build files have been written to: /src/build
"""


def ninja_edges() -> Iterator[str]:
    """Targets of 20 sources, each compiled with Python's headers."""
    for number in count():
        folder = f"lib/part{number // 20}/CMakeFiles/part{number // 20}.dir"
        yield (
            f"build {folder}/file{number}.cpp.o: CXX_COMPILER__part_Release /src/file{number}.cpp"
            f" || cmake_object_order_depends_target_part{number // 20}\n"
            "  DEFINES = -D_GNU_SOURCE -D__STDC_CONSTANT_MACROS -D__STDC_FORMAT_MACROS\n"
            f"  DEP_FILE = {folder}/file{number}.cpp.o.d\n"
            "  FLAGS = -fPIC -fvisibility-inlines-hidden -Wall -Wextra -O3 -DNDEBUG -std=c++17\n"
            f"  INCLUDES = -I/build/lib/part{number // 20} -I/src/include {HEADERS}\n"
            f"  OBJECT_DIR = {folder}\n  OBJECT_FILE_DIR = {folder}\n\n"
        )


def log_lines(verbose: bool) -> Iterator[str]:
    """A CI log with a configure every 5000 steps. In a verbose one, each step names the headers."""
    for number in count():
        if number % 5000 == 0:
            yield CONFIGURE
        stamp = f"2024-05-01T10:{number % 60:02}:00.{number % 9973:07}Z [{number % 5000}/5000]"
        output = f"lib/CMakeFiles/part{number // 20}.dir/file{number}.cpp.o"
        if verbose:
            flags = f"-D_GNU_SOURCE -I/src/include {HEADERS} -fPIC -Wall -Wextra -O3 -std=c++17"
            yield f"{stamp} /usr/bin/c++ {flags} -MD -MT {output} -o {output} -c {number}.cpp\n"
        else:
            yield f"{stamp} Building CXX object {output}\n"


def fill(path: Path, pieces: Iterator[str], size: int) -> None:
    with path.open("w") as file:
        while size > 0:
            size -= file.write(next(pieces))


def measure(*command: str | Path) -> tuple[float, int]:
    """Seconds, and the peak memory in MB."""
    start = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.PIPE)
    assert process.stdout is not None
    process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {command}")
    return time.perf_counter() - start, usage.ru_maxrss // 1024


def compare(title: str, samepy: Path, subject: Path, file: Path) -> None:
    ours, theirs, memory = [], [], 0
    for _ in range(ROUNDS):
        theirs.append(measure("rg", "--count", "python3", file)[0])
        seconds, peak = measure(samepy, "doctor", subject)
        ours.append(seconds)
        memory = max(memory, peak)
    doctor, ripgrep = statistics.median(ours), statistics.median(theirs)
    print(f"{title:22} {doctor:6.3f} s  rg {ripgrep:6.3f} s  {doctor / ripgrep:4.1f}x  {memory} MB")


def cpu_seconds(env: dict[str, str], *command: str | Path) -> float:
    process = subprocess.Popen(
        command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )
    _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"failed: {command}")
    return usage.ru_utime + usage.ru_stime


def write_project(source: Path, directories: int) -> None:
    """Each directory has one module, which is installed."""
    module = (
        "Python3_add_library({0} MODULE WITH_SOABI ../m.c)\ninstall(TARGETS {0} DESTINATION demo)\n"
    )
    lines = [
        "cmake_minimum_required(VERSION 3.18)\nproject(demo C)",
        "find_package(Python3 REQUIRED COMPONENTS Interpreter Development.Module)",
    ]
    for name in (f"m{number}" for number in range(directories)):
        (source / name).mkdir(parents=True)
        (source / name / "CMakeLists.txt").write_text(module.format(name))
        lines.append(f"add_subdirectory({name})")
    (source / "m.c").touch()
    (source / "CMakeLists.txt").write_text("\n".join(lines))


def time_verdict(title: str, samepy: Path, folder: Path, arguments: list[str]) -> None:
    """With a `cmake` that does nothing, what is left is the pin and the verdict."""
    tools = [lab.cmake(lab.NEWEST).parent, lab.tool("ninja").parent, *lab.system_path()]
    env = {**os.environ, "PATH": os.pathsep.join(map(str, tools))}
    pinned: list[str | Path] = [samepy, "cmake", "--python", lab.venv("3.12")]
    cpu_seconds(env, *pinned, "-B", folder / "build", *arguments)
    whole = cpu_seconds(env, *pinned, folder / "build")
    (folder / "cmake").write_text("#!/bin/sh\n")
    (folder / "cmake").chmod(0o755)
    env["PATH"] = f"{folder}{os.pathsep}{env['PATH']}"
    own = statistics.median(cpu_seconds(env, *pinned, folder / "build") for _ in range(ROUNDS))
    print(f"{title:34} {own:7.3f} s of {whole:7.2f} s  {own / whole:5.1%}", flush=True)


def verdict(samepy: Path, arguments: list[str]) -> None:
    sizes = [(1, "Ninja"), (30_000, "Ninja"), (30_000, "Unix Makefiles")]
    for directories, generator in [(0, "")] if arguments else sizes:
        with tempfile.TemporaryDirectory() as name:
            folder = Path(name)
            if directories:
                write_project(folder / "src", directories)
            own = arguments or ["-S", str(folder / "src"), "-G", generator]
            time_verdict(
                f"{directories} targets, {generator}" if directories else "project",
                samepy,
                folder,
                own,
            )


def main() -> None:
    samepy = lab.build()
    if sys.argv[1:2] == ["verdict"]:
        return verdict(samepy, sys.argv[2:])
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "CMakeCache.txt").write_text("CMAKE_GENERATOR:INTERNAL=Ninja\n")
        fill(folder / "build.ninja", ninja_edges(), 100_000_000)
        compare("100 MB build.ninja", samepy, folder, folder / "build.ninja")
        for title, verbose in (("1 GB log", False), ("1 GB verbose log", True)):
            fill(folder / "ci.log", log_lines(verbose), 1_000_000_000)
            compare(title, samepy, folder / "ci.log", folder / "ci.log")


if __name__ == "__main__":
    main()
