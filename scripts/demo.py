"""Build samepy, then build examples/mixed with plain CMake and with samepy, and import it."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
import sys

import lab

IMPORT = "import mixed; print('imported: headers', mixed.headers, 'generator', mixed.generator)"


def main() -> None:
    samepy = lab.build()
    wanted, other = lab.python("3.9"), lab.python("3.12")
    first = [other.parent, samepy.parent, lab.cmake(lab.NEWEST).parent]
    path = [*first, *os.get_exec_path(), lab.tool("ninja").parent]
    env = {**os.environ, "PATH": os.pathsep.join(map(str, path)), "CMAKE_GENERATOR": "Ninja"}
    for name in ("VIRTUAL_ENV", "CONDA_PREFIX"):
        env.pop(name, None)
    build = "build/demo"
    shutil.rmtree(lab.ROOT / build, ignore_errors=True)

    def show(*command: str) -> int:
        print(f"\n$ {shlex.join(command)}", flush=True)
        return subprocess.call(command, cwd=lab.ROOT, env={**env, "PYTHONPATH": build})

    def build_and_import() -> int:
        return show("cmake", "--build", build) or show(str(wanted), "-c", IMPORT)

    print("Python 3.12 is first on PATH, and we ask plain CMake for 3.9.")
    show("cmake", "-S", "examples/mixed", "-B", build, f"-DPython3_EXECUTABLE={wanted}")
    build_and_import()
    show("samepy", "doctor", build)
    print("\nNow the same directory, through samepy.")
    sys.exit(show("samepy", "cmake", "--python", str(wanted), build) or build_and_import())


if __name__ == "__main__":
    main()
