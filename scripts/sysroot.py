"""Unpack Debian's packages for another architecture, leaving apt's own state alone."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path

from parts import run


def unpack(folder: Path, architecture: str, packages: list[str]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        state = Path(scratch)
        for name in ("lists", "archives"):
            (state / name / "partial").mkdir(parents=True)
        (state / "status").touch()
        settings = {
            "APT::Architecture": architecture,
            "APT::Architectures": architecture,
            "APT::Sandbox::User": "root",  # apt's own user can't enter the private folder
            "Debug::NoLocking": "true",
            "Dir::Cache": state,
            "Dir::State::Lists": state / "lists",
            "Dir::State::status": state / "status",
        }
        apt = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in settings.items())]
        run(*apt, "update")
        run(*apt, "install", "--download-only", "--no-install-recommends", *packages)
        folder.mkdir()
        for package in sorted(state.glob("archives/*.deb")):
            run("dpkg-deb", "-x", package, folder)
    make_links_relative(folder)


def make_links_relative(root: Path) -> None:
    """An absolute link would lead out of the sysroot, to this machine's files."""
    for link in [path for path in root.rglob("*") if path.is_symlink()]:
        target = link.readlink()
        if target.is_absolute():
            link.unlink()
            link.symlink_to(os.path.relpath(root / target.relative_to("/"), link.parent))
