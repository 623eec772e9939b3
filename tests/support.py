"""A sandbox for one test: its own folder, home, cache and PATH."""

import json
import os
import shutil
import subprocess
import textwrap
from pathlib import Path

import lab

SAMEPY = Path(os.environ.get("SAMEPY_BINARY", lab.ROOT / "target/release/samepy")).resolve()
CASES = lab.ROOT / "tests/cases"


class Sandbox:
    def __init__(self, root):
        self.root = root.resolve()
        self.home = self.root / "home"
        self.tools = self.root / "tools"
        self.home.mkdir()
        self.tools.mkdir()
        (self.tools / "ninja").symlink_to(lab.tool("ninja"))
        self.env = {"HOME": str(self.home), "LC_ALL": "C.UTF-8", "CMAKE_GENERATOR": "Ninja"}
        self.use()

    def use(self, cmake="4.5", first=()):
        """Choose the CMake on PATH, and the folders that come before everything else on it."""
        folders = [*first, lab.cmake(cmake).parent, self.tools, "/usr/bin", "/bin"]
        self.env["PATH"] = os.pathsep.join(map(str, folders))

    def write(self, name, text, executable=False):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"))
        if executable:
            path.chmod(0o755)
        return path

    def case(self, name, to="src"):
        """Copy a tree from tests/cases, such as `faulty/bare-python-command`."""
        return Path(shutil.copytree(CASES / name, self.root / to))

    def venv(self, name="venv", python="3.12", *flags):
        """Make an empty venv of a lab Python."""
        self.run(lab.python(python), "-m", "venv", "--without-pip", *flags, self.root / name)
        return self.root / name

    def run(self, *command, status=0, cwd=None, env=None, input=None):
        """Run a command and check its exit status (None: any). `.output` holds both streams."""
        result = subprocess.run(
            [str(part) for part in command],
            cwd=cwd or self.root,
            env={**self.env, **{name: str(value) for name, value in (env or {}).items()}},
            input=input or "",
            capture_output=True,
            text=True,
            errors="replace",
            timeout=600,
        )
        result.output = result.stdout + result.stderr
        assert status in (None, result.returncode), f"exit {result.returncode}\n{result.output}"
        return result

    def samepy(self, *arguments, **options):
        return self.run(SAMEPY, *arguments, **options)

    def json(self, *arguments, **options):
        return json.loads(self.samepy(*arguments, "--format", "json", **options).stdout)
