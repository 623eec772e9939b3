"""Build samepy.exe on Linux.

conda-forge has Rust's standard library for MSVC only, so rust-lld links it against MinGW's import
libraries. The result is for tests under Wine; releases are built on Windows.
"""

from __future__ import annotations

import os
import subprocess
from pathlib import Path

import lab

TARGET = "x86_64-pc-windows-msvc"
MINGW = "x86_64-w64-mingw32"
SOURCES = lab.ROOT / "scripts/wine"

SYSTEM_LIBRARIES = [
    "kernel32",
    "ntdll",
    "userenv",
    "ws2_32",
    "dbghelp",
    "advapi32",
    "bcrypt",
    "shell32",
    "ole32",
]

# What MinGW's libraries leave out. If the link fails on a mathematical function, add it here.
IMPORTS = {
    "vcruntime140": ["__CxxFrameHandler3", "_CxxThrowException"],
    "ucrtbase": ["ceil", "floor", "round", "trunc", "pow", "fmod", "fmodf", "log", "log2", "exp"],
}


def output(*command: str) -> str:
    return subprocess.check_output(command, text=True).strip()


def sysroot() -> Path:
    """Rust's standard library for Windows, which is enough to type-check for it."""
    version = output("rustc", "--version").split()[1]
    return lab.conda("rust-windows", ["--no-deps", f"rust-std-{TARGET} =={version}"])


def libraries() -> Path:
    """A folder with what the linker would get from Visual Studio."""
    folder = lab.LAB / "wine/link"

    def make() -> None:
        folder.mkdir()
        lab.run(f"{MINGW}-gcc", "-O1", "-c", SOURCES / "crt.c", cwd=folder)
        stand_ins = {name: name for name in SYSTEM_LIBRARIES} | {"msvcrt": "ucrtbase", "gcc": "gcc"}
        for name, own in stand_ins.items():
            found = output(f"{MINGW}-gcc", f"-print-file-name=lib{own}.a")
            (folder / f"{name}.lib").symlink_to(found)
        (folder / "legacy_stdio_definitions.lib").write_text("!<arch>\n")
        for name, symbols in IMPORTS.items():
            (folder / f"{name}.def").write_text("\n".join(["EXPORTS", *symbols, ""]))
            files = ["-D", f"{name}.dll", "-d", f"{name}.def", "-l", f"{name}.lib"]
            lab.run(f"{MINGW}-dlltool", *files, cwd=folder)

    return lab.install(folder, (SYSTEM_LIBRARIES, IMPORTS, (SOURCES / "crt.c").read_text()), make)


def build(release: bool = False) -> Path:
    """Returns the program's path. Tests take the debug profile, which builds in half the time."""
    folder = libraries()
    arguments = [
        f"/libpath:{folder}",
        str(folder / "crt.o"),
        *(f"{name}.lib" for name in ("vcruntime140", "gcc", "ucrtbase")),
        "/debug:none",
        "/alternatename:__chkstk=___chkstk_ms",
        "/alternatename:main=_DllMainCRTStartup",
    ]
    linker = Path(output("rustc", "--print", "target-libdir")).parent / "bin/rust-lld"
    flags = [f"--sysroot={sysroot()}", f"-Clinker={linker}", "-Clinker-flavor=lld-link"]
    flags += [f"-Clink-arg={argument}" for argument in arguments]
    env = {**os.environ, "CARGO_ENCODED_RUSTFLAGS": "\x1f".join(flags)}
    command = ["cargo", "build", "--locked", "-p", "samepy", "--target", TARGET]
    lab.run(*command, *(["--release"] if release else []), env=env, cwd=lab.ROOT)
    return lab.target_dir() / TARGET / ("release" if release else "debug") / "samepy.exe"
