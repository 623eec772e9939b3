"""Run the formatters in check mode, the linters and the type checkers."""

from __future__ import annotations

import subprocess
import sys

import lab
import windows_build

MACOS = "aarch64-apple-darwin"
# conda-forge has few versions of the standard library for macOS, so that check has its own rustc.
MACOS_RUST = "1.96.0"


def check_for_windows() -> list[str]:
    flags = f"target.{windows_build.TARGET}.rustflags=['--sysroot={windows_build.sysroot()}']"
    return ["--config", flags, "--target", windows_build.TARGET]


def check_for_macos() -> list[str]:
    host = windows_build.output("rustc", "--print", "host-tuple")
    packages = [
        f"{name} =={MACOS_RUST}" for name in ("rust", f"rust-std-{host}", f"rust-std-{MACOS}")
    ]
    rustc = lab.conda("rust-macos", ["--no-deps", *packages]) / "bin/rustc"
    folder = lab.target_dir() / "macos"
    return ["--config", f"build.rustc='{rustc}'", "--target", MACOS, "--target-dir", str(folder)]


def actionlint() -> list[str]:
    programs = lab.conda("actionlint", ["actionlint 1.*", "shellcheck"]) / "bin"
    workflows = map(str, sorted(lab.ROOT.glob(".github/workflows/*.yml")))
    return [str(programs / "actionlint"), f"-shellcheck={programs / 'shellcheck'}", *workflows]


def cmake_files() -> list[str]:
    """Ours. The trees in tests/cases are data: their layout is part of each case."""
    patterns = ["*.cmake", "*CMakeLists.txt", ":!tests/cases", ":!tests/stored"]
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard", *patterns]
    return subprocess.check_output(listing, cwd=lab.ROOT, text=True).splitlines()


def main() -> None:
    everything = ["--workspace", "--all-targets", "--locked", "--quiet"]
    clippy, strict = ["cargo", "clippy", *everything], ["--", "-D", "warnings"]
    commands = {
        "rustfmt": ["cargo", "fmt", "--all", "--check"],
        "clippy": [*clippy, *strict],
        "clippy for Windows": [*clippy, *check_for_windows(), *strict],
        "type check for macOS": ["cargo", "check", *everything, *check_for_macos()],
        "actionlint": actionlint(),
        "gersemi": [str(lab.tool("gersemi")), "--check", *cmake_files()],
        "ruff check": [str(lab.tool("ruff")), "check"],
        "ruff format": [str(lab.tool("ruff")), "format", "--check"],
        "mypy": [str(lab.tool("mypy"))],
    }
    failed = []
    for name, command in commands.items():
        print(f"lint: {name}", flush=True)
        if subprocess.call(command, cwd=lab.ROOT):
            failed.append(name)
    if failed:
        sys.exit(f"lint: failed: {', '.join(failed)}")


if __name__ == "__main__":
    main()
