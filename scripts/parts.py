"""The lab's folder, and how a part gets into it: once, and again when its recipe changes."""

from __future__ import annotations

import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
LAB = Path(os.environ.get("SAMEPY_LAB", ROOT / ".lab")).resolve()

# Wine's lab is installed from Linux, by wine.py. A test that needs what it lacks fails on the path.
UNDER_WINE = sys.platform == "win32" and "WINEPREFIX" in os.environ


def run(*command: str | Path, env: dict[str, str] | None = None, cwd: Path | None = None) -> None:
    words = [str(part) for part in command]
    subprocess.run(words, check=True, stdout=sys.stderr, env=env, cwd=cwd)


def install(folder: Path, recipe: object, make: Callable[[], None]) -> Path:
    stamp = folder / ".recipe"

    def is_current() -> bool:
        return stamp.exists() and stamp.read_text() == repr(recipe)

    if UNDER_WINE or is_current():
        return folder
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(folder.parent / f".{folder.name}.lock", "w") as lock:
        # Several of pytest's workers may want the same part at once.
        if sys.platform != "win32":
            import fcntl

            fcntl.flock(lock, fcntl.LOCK_EX)
        if not is_current():
            print(f"lab: installing {folder.relative_to(LAB)}", file=sys.stderr)
            shutil.rmtree(folder, ignore_errors=True)
            make()
            stamp.write_text(repr(recipe))
    return folder
