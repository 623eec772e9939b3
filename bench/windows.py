"""Time MLIR's four searches under Wine, beside CMake's own modules.

Usage: bench/windows.py [RUNS]
"""

from __future__ import annotations

import statistics
import sys
import tempfile
from pathlib import Path

from pin import PROJECT

import lab  # isort: skip (pin has put its folder on the path)
import windows_build  # isort: skip
import wine  # isort: skip


def main() -> None:
    wine.everything()
    samepy = windows_build.build()
    folders = ["venv/3.9/Scripts", f"cmake/{lab.NEWEST}/cmake/data/bin", "tools/Scripts"]
    folders += ["conda/mingw/Library/mingw-w64/bin"]
    env = {
        "WINEPATH": ";".join(wine.windows_path(wine.INNER / folder) for folder in folders),
        "VIRTUAL_ENV": wine.windows_path(wine.INNER / "venv/3.9"),
        "CMAKE_GENERATOR": "Ninja",
    }
    with tempfile.TemporaryDirectory(dir=wine.DRIVE) as scratch:
        root = Path(scratch)
        record = 'file(WRITE "${CMAKE_SOURCE_DIR}/spent" ${spent})\n'
        (root / "CMakeLists.txt").write_text(PROJECT + record)

        def searches(*command: str | Path) -> float:
            wine.run(*command, "--log-level=ERROR", "-S", root, env=env)
            return int((root / "spent").read_text()) / 1000

        pairs = [
            (
                searches(samepy, "cmake", "-B", root / "ours"),
                searches("cmake", "-B", root / "plain"),
            )
            for _ in range(1 + int(sys.argv[1] if sys.argv[1:] else 5))
        ]
    mine, peer = (statistics.median(times) for times in zip(*pairs[1:]))
    print(f"inside the four searches, CMake {lab.CMAKES[lab.NEWEST]}: ", end="")
    print(f"{mine:.1f} ms against {peer:.1f} ms, {peer / mine:.1f}x")


if __name__ == "__main__":
    main()
