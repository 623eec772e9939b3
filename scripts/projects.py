"""The released source packages of projects.tsv, and how each gets into the lab."""

from __future__ import annotations

import csv
import datetime
import hashlib
import re
import shlex
import subprocess
import urllib.request
from dataclasses import dataclass
from pathlib import Path

import lab

LIST = Path(__file__).with_suffix(".tsv")


@dataclass(frozen=True)
class Project:
    registry: str
    name: str
    version: str
    sha256: str
    kind: str
    # CMake's, with `-S` for a folder below the top.
    arguments: str
    # Shell code that uses what was built, in the build directory. With none, it is only configured.
    use: str
    # A regular expression for lines that may differ, then ` # ` and the reason.
    differs: str

    def tree(self) -> Path:
        folder = lab.LAB / "projects" / f"{self.name}-{self.version}"
        return lab.install(folder, self.sha256, lambda: self.unpack(folder)) / "tree"

    def unpack(self, folder: Path) -> None:
        locate = sdist_url if self.registry == "pypi" else upstream_url
        with urllib.request.urlopen(locate(self.name, self.version)) as response:
            archive = response.read()
        digest = hashlib.sha256(archive).hexdigest()
        if digest != self.sha256:
            raise SystemExit(f"{self.name}: the checksum is {digest}, and not the list's")
        (folder / "tree").mkdir(parents=True)
        (folder / "archive").write_bytes(archive)
        options = ["--strip-components=1", "--no-same-owner"]
        lab.run("tar", "-xf", folder / "archive", "-C", folder / "tree", *options)
        (folder / "archive").unlink()


def read(file: Path = LIST) -> list[Project]:
    with file.open(encoding="utf-8-sig") as lines:
        rows = csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE, restval="")
        return [Project(**row) for row in rows]


def sdist_url(name: str, version: str) -> str:
    """From a lock file, since `pip download` would run the package's build backend."""
    command = [
        str(lab.tool("uv")),
        "pip",
        "compile",
        "-q",
        "--no-deps",
        "--format=pylock.toml",
        "-",
    ]
    lock = subprocess.check_output(command, input=f"{name}=={version}", text=True)
    return str(re.findall(r'sdist = \{ url = "([^"]+)"', lock)[0])


def upstream_url(name: str, version: str) -> str:
    """The upstream archive in Debian 12, which a new revision of the package does not change."""
    listing = subprocess.check_output([*apt(), "source", "--only-source", "--print-uris", name])
    files = (shlex.split(line) for line in listing.decode().splitlines())
    return next(url for url, file, *_ in files if file.startswith(f"{name}_{version}.orig.tar"))


def apt() -> list[str]:
    """An apt-get that knows the sources of this machine's mirror, and has a state of its own."""
    state = lab.LAB / "projects/.apt"
    settings = {
        "APT::Sandbox::User": "root",
        "Dir::Cache": state,
        "Dir::Etc::SourceList": state / "sources.list",
        "Dir::Etc::SourceParts": state / "parts",
        "Dir::State::Lists": state / "lists",
    }
    command = ["apt-get", "-qq", *(f"-o{name}={value}" for name, value in settings.items())]

    def update() -> None:
        query = ["apt-get", "indextargets", "--no-release-info", "--format=$(REPO_URI)"]
        mirror = subprocess.check_output([*query, "Release: bookworm"], text=True).split()[0]
        for folder in ("parts", "lists/partial"):
            (state / folder).mkdir(parents=True)
        (state / "sources.list").write_text(f"deb-src {mirror} bookworm main\n")
        lab.run(*command, "update")

    lab.install(state, datetime.date.today(), update)
    return command
