"""The text that a configure leaves in a build directory, less what a pin is meant to change."""

from __future__ import annotations

import re
from pathlib import Path

Texts = dict[str, list[str]]

NOT_COMPARED = re.compile(
    # The pin's own, and logs, which hold times and temporary names.
    r"(^|/)(\.samepy|samepy|__pycache__|Testing)/|\.log$|/CMakeConfigureLog\.yaml$|\.ninja_log$"
    # The modules that CMake has read, and digests of commands.
    r"|^CMakeFiles/(Makefile\.cmake|CMakeRuleHashes\.txt|c/)"
)
THE_PINS = re.compile(
    # The launcher of a custom command, and what carries the pin into a sub-build.
    r"\. \S*/\.samepy/env\.sh && +"
    r"|[ ;]-C[^ ;]*/\.samepy/pin\.cmake[ ;]-DSAMEPY_PIN:INTERNAL=[\w-]+"
)
# A venv has one interpreter under several names.
INTERPRETER = re.compile(r"(?<=/bin/)python(3(\.\d+)?)?(?![\w.-])")
LEFT_OUT = re.compile(
    r'\s*$|include\(".*/samepy/env\.cmake"\)'
    # When to configure again depends on the modules that CMake has read.
    r"|build .*: RERUN_CMAKE|build .*CMakeCache\.txt.*: phony"
)
# Comments, the entries of the pin and of the searches, and where a binding library was found.
LEFT_OUT_OF_CACHE = re.compile(
    r"//|#|_?(SAMEPY_|Python3?_|PYTHON3?_(EXECUTABLE|INCLUDE_DIR|LIBRARY|DEBUG_LIBRARY))"
    r"|CMAKE_PROJECT_INCLUDE(_BEFORE)?:|FIND_PACKAGE_MESSAGE_DETAILS_Python"
    r"|(pybind11|nanobind)_DIR"
)
# With Makefiles, the order of the targets in these differs between two runs of plain CMake.
UNORDERED = ["Makefile2", "compile_commands.json"]


def read(build: Path) -> Texts:
    """The lines of each text file, by its path in `build`."""
    texts = {}
    for file in sorted(build.rglob("*")):
        name = file.relative_to(build).as_posix()
        if not file.is_file() or NOT_COMPARED.search(name) or b"\0" in (data := file.read_bytes()):
            continue
        text = INTERPRETER.sub("python", THE_PINS.sub("", data.decode(errors="replace")))
        lines = [line for line in text.splitlines() if not LEFT_OUT.match(line)]
        if file.name == "CMakeCache.txt":
            lines = [line for line in lines if not LEFT_OUT_OF_CACHE.match(line)]
        texts[name] = sorted(lines) if file.name in UNORDERED else lines
    return texts
