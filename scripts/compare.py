"""Fetch real projects, and show each way in which a pin changes what plain CMake makes of them.

The control has the wanted venv active, and no flag for Python. The pinned run has another Python's
venv active. Both are made with Ninja and with Makefiles. A project with a `use` in the list is also
built, used, tested and installed. The exit status is 1 for a difference that the list does not
explain, or a finding of samepy's.
"""

from __future__ import annotations

import argparse
import difflib
import os
import re
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import generated
import lab
import projects
from generated import Texts
from projects import Project

GENERATORS = ["Ninja", "Unix Makefiles"]
# Debian's Boost.Python is for Debian's Python.
BASE = Path("/usr/bin/python3")
PACKAGES = ["cython", "empy<4", "mako", "nanobind==2.9.2", "numpy<2", "pybind11==2.13.6"]
PACKAGES += ["catkin-pkg", "pytest", "setuptools<70"]
DEBIAN = ["libboost-python-dev", "libeigen3-dev", "python3-distutils", "swig", "zlib1g-dev"]
DEBIAN += ["libhttp-parser-dev", "libusb-1.0-0-dev"]
FINDING = re.compile(r"^(error|warning)[:\[]|^  samepy:", re.MULTILINE)


def wanted_venv() -> Path:
    folder = lab.LAB / "venv/compare"

    def make() -> None:
        lab.run(BASE, "-m", "venv", folder)
        lab.pip_install(*PACKAGES, python=folder / "bin/python")

    return lab.install(folder, PACKAGES, make)


class Failed(Exception):
    """A step failed, or drew a finding. It holds the output."""


class Side:
    """One way to run CMake on a copy of a project. All sides use the same paths, in turn."""

    def __init__(self, root: Path, cmake: list[str], flags: list[str], env: dict[str, str]) -> None:
        self.cmake, self.flags, self.env = cmake, flags, env
        self.source, self.build, self.stage = (root / it for it in ("src", "build", "stage"))

    def run(self, *command: str | Path, cwd: Path | None = None, may_fail: bool = False) -> str:
        done = subprocess.run(
            command, cwd=cwd or self.source, env=self.env, capture_output=True, errors="replace"
        )
        is_samepys = self.cmake[0] == command[0] != "cmake"
        if (done.returncode and not may_fail) or (is_samepys and FINDING.search(done.stderr)):
            raise Failed(done.stdout[-1000:] + done.stderr[-2000:])
        return done.stdout

    def configure(self, project: Project, generator: str) -> Texts:
        for folder in (self.source, self.build, self.stage):
            shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(project.tree(), self.source, symlinks=True)
        line = ["-S.", f"-B{self.build}", f"-G{generator}", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON"]
        self.run(*self.cmake, *self.flags, *line, *shlex.split(project.arguments))
        return generated.read(self.build)

    def use(self, project: Project) -> Texts:
        self.run(*self.cmake, "--build", self.build, "-j", str(os.cpu_count()))
        path = f"PATH={wanted_venv()}/bin:{self.env['PATH']}"
        used = self.run("env", path, "sh", "-c", project.use, cwd=self.build)
        tested = self.run("ctest", "--timeout", "120", cwd=self.build, may_fail=True)
        self.env["DESTDIR"] = str(self.stage)
        self.run(*self.cmake, "--install", self.build)
        del self.env["DESTDIR"]
        return {
            "its use": used.splitlines(),
            "its tests": [" ".join(it) for it in re.findall(r"#\d+: (\S+) \.*[ *]*(\w+)", tested)],
            "what it installs": sorted(map(str, self.stage.rglob("*"))),
        }

    def time_again(self) -> float:
        start = time.perf_counter()
        self.run(*self.cmake, *self.flags, self.build, may_fail=True)
        return time.perf_counter() - start


class Comparison:
    def __init__(self, options: argparse.Namespace, root: Path) -> None:
        self.options, self.root = options, root
        self.samepy = str(lab.build())
        self.ratios: list[list[float]] = []
        (root / "tools").mkdir()
        (root / "tools/ninja").symlink_to(lab.tool("ninja"))

    def active(self, venv: Path) -> dict[str, str]:
        cmake = lab.cmake(self.options.cmake).parent
        folders = [venv / "bin", cmake, self.root / "tools", *lab.system_path()]
        path = os.pathsep.join(map(str, folders))
        fixed = {"SOURCE_DATE_EPOCH": "1700000000", "LC_ALL": "C.UTF-8"}
        return {"HOME": str(self.root), "PATH": path, "VIRTUAL_ENV": str(venv), **fixed}

    def plain(self, project: Project, root: Path) -> Side:
        # Plain CMake does not look among a Python's packages.
        found = wanted_venv().glob(f"lib/*/site-packages/{project.kind}/**/*onfig.cmake")
        flags = [f"-D{project.kind}_DIR={file.parent}" for file in found]
        return Side(root, ["cmake"], flags, self.active(wanted_venv()))

    def pinned(self, samepy: str, root: Path) -> Side:
        env = self.active(lab.venv("3.12"))
        if not self.options.shim:
            return Side(root, [samepy, "cmake"], ["--python", str(wanted_venv())], env)
        subprocess.run([samepy, "shim", self.root / "shim"], check=True, capture_output=True)
        env |= {"PATH": f"{self.root}/shim:{env['PATH']}", "SAMEPY_PYTHON": str(wanted_venv())}
        return Side(root, [str(self.root / "shim/cmake")], [], env)

    def outcome(self, project: Project) -> str:
        outcomes = {self.outcome_with(project, it) for it in self.options.generator or GENERATORS}
        return min(outcomes - {"the same"}, default="the same")

    def outcome_with(self, project: Project, generator: str) -> str:
        def made_by(side: Side) -> Texts:
            texts = side.configure(project, generator)
            is_built = project.use and generator == GENERATORS[0] and not self.options.no_build
            return texts | (side.use(project) if is_built else {})

        try:
            plain = made_by(self.plain(project, self.root))
        except Failed as failure:
            print(failure)
            return "FAILS with plain CMake"
        try:
            side = self.pinned(self.samepy, self.root)
            pinned = made_by(side)
            side.run(self.samepy, "doctor", side.build)
        except Failed as failure:
            print(failure)
            return "FAILS or draws a finding"
        return judge(plain, pinned, project.differs.partition(" # ")[0])

    def time(self, project: Project) -> str:
        """The best of several re-configures, in alternation, against plain CMake's."""
        sides = [self.plain(project, self.root / "0")]
        for samepy in [self.samepy, *self.options.peer]:
            sides.append(self.pinned(samepy, self.root / str(len(sides))))
        for side in sides:
            side.configure(project, GENERATORS[0])
        runs = [[side.time_again() for side in sides] for _ in range(self.options.time)]
        plain, *others = map(min, zip(*runs))
        self.ratios.append([it / plain for it in others])
        return f"{plain * 1000:.0f} ms; " + " ".join(f"{it:.2f}x" for it in self.ratios[-1])


def judge(plain: Texts, pinned: Texts, explained: str) -> str:
    changes = [
        f"{name}: {line}"
        for name in sorted(plain.keys() | pinned.keys())
        for line in difflib.unified_diff(plain.get(name, []), pinned.get(name, []), n=0)
        if not line.startswith(("---", "+++", "@@"))
    ]
    unexplained = [line for line in changes if not (explained and re.search(explained, line))]
    print("".join(f"  {line[:300]}\n" for line in unexplained[:12]), end="")
    return "DIFFERS" if unexplained else "differs as explained" if changes else "the same"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", help="only these projects")
    parser.add_argument("--list", type=Path, default=projects.LIST)
    parser.add_argument("--cmake", choices=lab.CMAKES, default="3.31")
    parser.add_argument("--generator", choices=GENERATORS, action="append")
    parser.add_argument("--no-build", action="store_true", help="only configure")
    parser.add_argument("--shim", action="store_true", help="type `cmake`, with the shim on PATH")
    parser.add_argument("--time", type=int, metavar="RUNS", help="time re-configures instead")
    parser.add_argument("--peer", action="append", default=[], help="time this samepy too")
    options = parser.parse_args()
    chosen = [it for it in projects.read(options.list) if it.name in (options.names or [it.name])]
    if options.list == projects.LIST:
        lab.debian_packages(DEBIAN)
    outcomes: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        comparison = Comparison(options, Path(scratch).resolve())
        for project in chosen:
            outcome = comparison.time(project) if options.time else comparison.outcome(project)
            print(f"{project.name}: {outcome}", flush=True)
            outcomes[outcome] += 1
    if options.time:
        print("median:", *(f"{statistics.median(it):.2f}x" for it in zip(*comparison.ratios)))
        return
    print("".join(f"{count:4} {outcome}\n" for outcome, count in sorted(outcomes.items())), end="")
    sys.exit(any(outcome[0].isupper() for outcome in outcomes))


if __name__ == "__main__":
    main()
