"""`python -m samepy` runs the executable that was installed with this package."""

import os
import subprocess
import sys
from importlib.metadata import distribution
from pathlib import Path


def executable() -> Path:
    package = distribution("samepy")
    name = "samepy.exe" if os.name == "nt" else "samepy"
    recorded = [Path(str(package.locate_file(f))) for f in package.files or [] if f.name == name]
    # `pip install --target` moves scripts after it has recorded them.
    for path in [*recorded, Path(__file__).parent.parent / "bin" / name]:
        if path.is_file():
            return path
    print("error: the samepy executable is missing; install the package again", file=sys.stderr)
    raise SystemExit(2)


if __name__ == "__main__":
    command = [str(executable()), *sys.argv[1:]]
    if os.name == "nt":
        raise SystemExit(subprocess.call(command))
    os.execv(command[0], command)
