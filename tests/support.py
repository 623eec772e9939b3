"""A sandbox for one test: its own folder, home, cache and PATH."""

import io
import json
import os
import re
import shutil
import subprocess
import textwrap
import zipfile
from ntpath import normcase
from pathlib import Path

import lab
from systems import HERE, WINDOWS

BUILT = lab.target_dir() / f"release/samepy{HERE.exe}"
SAMEPY = Path(os.environ.get("SAMEPY_BINARY", BUILT)).resolve()
CASES = lab.ROOT / "tests/cases"


class WindowsText(str):
    """Text for which `==` and `in` ignore case and the kind of slash, as Windows does."""

    def __eq__(self, other):
        return isinstance(other, str) and normcase(str(self)) == normcase(str(other))

    def __ne__(self, other):
        return not self == other

    def __contains__(self, part):
        return normcase(str(part)) in normcase(str(self))

    def __hash__(self):
        return hash(normcase(str(self)))


# For text with paths in it. Elsewhere than on Windows it is compared exactly.
Text = WindowsText if HERE is WINDOWS else str


def link_program(program, name):
    """On Windows it is a copy, since making a link takes a privilege there."""
    if HERE is WINDOWS:
        shutil.copy(program, f"{name}.exe")
    else:
        name.symlink_to(program)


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
            self.env.update(windows_environment(self.home))
        link_program(lab.tool("ninja"), self.tools / "ninja")
        self.use()

    def use(self, cmake=lab.NEWEST, first=()):
        """Choose the CMake on PATH, and the folders that come before everything else on it."""
        folders = [*first, lab.cmake(cmake).parent, self.tools, *lab.system_path()]
        self.env["PATH"] = os.pathsep.join(map(str, folders))

    def put_first(self, folder):
        self.env["PATH"] = f"{folder}{os.pathsep}{self.env['PATH']}"

    def write(self, name, text, executable=False):
        """In CMake code, paths of the sandbox and the lab get forward slashes, up to a blank."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        if HERE is WINDOWS and path.name.endswith((".cmake", "CMakeLists.txt")):
            roots = "|".join(re.escape(str(root)) for root in (self.root, lab.LAB))
            text = re.sub(rf'({roots})[^\s"]*', lambda found: found[0].replace("\\", "/"), text)
        path.write_bytes(textwrap.dedent(text).lstrip("\n").encode())
        if executable:
            path.chmod(0o755)
        return path

    def program(self, name, code, python=None):
        """Write a command that runs Python code, as pip would: on Windows, an `.exe`."""
        shebang = f"#!{python or lab.python('3.12')}\n"
        code = "import os, subprocess, sys\n" + textwrap.dedent(code)
        if HERE is not WINDOWS:
            return self.write(name, shebang + code, executable=True)
        launcher = HERE.site_packages(lab.venv("3.12"), "3.12") / "pip/_vendor/distlib/t64.exe"
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as members:
            members.writestr("__main__.py", code)
        path = self.write(f"{name}.exe", "")
        path.write_bytes(launcher.read_bytes() + shebang.encode() + archive.getvalue())
        return path

    def wrapper(self, name, program, first=""):
        """Write a command that runs the Python code `first`, and then passes on to `program`."""
        call = f"sys.exit(subprocess.call([{str(program)!r}, *sys.argv[1:]]))"
        return self.program(name, f"{first}\n{call}")

    def without_cache(self):
        """An environment in which samepy's cache can't be made, and temporary files go to `home`."""
        temporary = dict.fromkeys(["TMPDIR", "TMP", "TEMP"], self.home)
        return {"SAMEPY_CACHE_DIR": self.write("a-file", "") / "cache", **temporary}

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
        result = self.run(SAMEPY, *arguments, **options)
        if arguments[:1] == ("cmake",):
            self.hold_doctor_to_the_verdict(result, options.get("cwd"), options.get("env"))
        return result

    def hold_doctor_to_the_verdict(self, result, cwd, env):
        """On every directory that a test pins or builds, doctor must find what the verdict found."""
        printed = set(re.findall(r"^(?:error|warning)\[[a-z-]+\]: .*", result.stderr, re.MULTILINE))
        if "--build" in result.args:
            folders = result.args[result.args.index("--build") + 1 :][:1]
        else:
            folders = re.findall(r"^-- Build files have been written to: (.*)", result.stdout, re.M)
        was_judged = folders and (result.returncode == 0 or printed)
        if not was_judged or not Path(cwd or self.root, folders[-1], ".samepy/pin.json").is_file():
            return
        command = ["doctor", folders[-1], "--no-run", "--format", "json"]
        doctor = self.run(SAMEPY, *command, status=None, cwd=cwd, env=env)
        assert doctor.returncode in (0, 1), doctor.output
        faults = [f for f in json.loads(doctor.stdout)["findings"] if f["severity"] != "note"]
        found = {f"{f['severity']}[{f['rule']}]: {f['message']}" for f in faults}
        assert found == printed, f"doctor: {found}\nthe verdict: {printed}"

    def json(self, *arguments, **options):
        return json.loads(self.samepy(*arguments, "--format", "json", **options).stdout)
