"""A sandbox for one test: its own folder, home, cache and PATH."""

import json
import os
import shutil
import subprocess
import textwrap
from pathlib import Path

import lab
from systems import HERE, WINDOWS

BUILT = lab.target_dir() / f"release/samepy{HERE.exe}"
SAMEPY = Path(os.environ.get("SAMEPY_BINARY", BUILT)).resolve()
CASES = lab.ROOT / "tests/cases"


def windows_environment(home):
    """What programs need to start on Windows and under Wine, with the user's folders in `home`."""
    kept = ("COMSPEC", "PATHEXT", "PROCESSOR_", "SYSTEM", "TEMP", "TMP", "WINDIR", "WINE")
    return {
        **{name: value for name, value in os.environ.items() if name.startswith(kept)},
        "USERPROFILE": str(home),
        "APPDATA": str(home / "AppData/Roaming"),
        "LOCALAPPDATA": str(home / "AppData/Local"),
        "PYTHONUTF8": "1",
    }


class Sandbox:
    def __init__(self, root):
        self.root = root.resolve()
        self.home = self.root / "home"
        self.tools = self.root / "tools"
        self.home.mkdir()
        self.tools.mkdir()
        self.env = {"HOME": str(self.home), "LC_ALL": "C.UTF-8", "CMAKE_GENERATOR": "Ninja"}
        if HERE is WINDOWS:
            # Making a link takes a privilege there.
            shutil.copy(lab.tool("ninja"), self.tools)
            self.env.update(windows_environment(self.home))
        else:
            (self.tools / "ninja").symlink_to(lab.tool("ninja"))
        self.use()

    def use(self, cmake="4.5", first=()):
        """Choose the CMake on PATH, and the folders that come before everything else on it."""
        folders = [*first, lab.cmake(cmake).parent, self.tools, *lab.system_path()]
        self.env["PATH"] = os.pathsep.join(map(str, folders))

    def write(self, name, text, executable=False):
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(textwrap.dedent(text).lstrip("\n").encode())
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
        env = {**self.env, **{name: str(value) for name, value in (env or {}).items()}}
        words = [str(part) for part in command]
        if HERE is WINDOWS:
            # Windows would search the PATH of pytest.
            words[0] = shutil.which(words[0], path=env["PATH"]) or words[0]
        result = subprocess.run(
            words,
            cwd=cwd or self.root,
            env=env,
            input=input or "",
            capture_output=True,
            encoding="utf-8",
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
