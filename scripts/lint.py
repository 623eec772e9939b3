"""Run the formatters in check mode, the linters and the type checkers."""

from __future__ import annotations

import os
import subprocess
import sys
from pathlib import Path

import lab

WINDOWS = "x86_64-pc-windows-msvc"


def windows_sysroot() -> Path:
    """Rust's standard library for Windows: enough to type-check for it, with no linker."""
    version = subprocess.check_output(["rustc", "--version"], text=True).split()[1]
    return lab.conda("rust-windows", ["--no-deps", f"rust-std-{WINDOWS} =={version}"])


def cmake_files() -> list[str]:
    """Ours. The trees in tests/cases are data: their layout is part of each case."""
    patterns = ["*.cmake", "*CMakeLists.txt", ":!tests/cases"]
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard", *patterns]
    return subprocess.check_output(listing, cwd=lab.ROOT, text=True).splitlines()


def main() -> None:
    flags = f"CARGO_TARGET_{WINDOWS.upper().replace('-', '_')}_RUSTFLAGS"
    env = {**os.environ, flags: f"--sysroot={windows_sysroot()}"}
    clippy = ["cargo", "clippy", "--workspace", "--all-targets", "--locked", "--quiet"]
    commands = {
        "rustfmt": ["cargo", "fmt", "--all", "--check"],
        "clippy": [*clippy, "--", "-D", "warnings"],
        "clippy for Windows": [*clippy, "--target", WINDOWS, "--", "-D", "warnings"],
        "gersemi": [str(lab.tool("gersemi")), "--check", *cmake_files()],
        "ruff check": [str(lab.tool("ruff")), "check"],
        "ruff format": [str(lab.tool("ruff")), "format", "--check"],
        "mypy": [str(lab.tool("mypy"))],
    }
    failed = []
    for name, command in commands.items():
        print(f"lint: {name}", flush=True)
        if subprocess.call(command, cwd=lab.ROOT, env=env):
            failed.append(name)
    if failed:
        sys.exit(f"lint: failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
