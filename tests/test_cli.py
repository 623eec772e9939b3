"""What every command shares: help, completions, colour, progress and pipes."""

import os
import re
import subprocess

import lab
import pytest
from support import SAMEPY


def on_terminal(box, *arguments, **env):
    reader, terminal = os.openpty()
    streams = {"stdout": terminal, "stderr": terminal}
    subprocess.run(
        [SAMEPY, *arguments], cwd=box.root, env={**box.env, "TERM": "xterm", **env}, **streams
    )
    text = os.read(reader, 1 << 16).decode()
    os.close(reader)
    os.close(terminal)
    return text


@pytest.mark.posix("runs bash")
def test_every_command_has_examples_and_completions(box):
    listing = box.samepy("--help").stdout.split("Commands:")[1].split("Options:")[0]
    commands = set(re.findall(r"^  (\w+)", listing, re.MULTILINE)) - {"help"}
    assert commands >= {"cmake", "run", "pin", "find", "list", "check", "doctor", "init", "rule"}
    for command in commands:
        assert "Example" in box.samepy(command, "--help").stdout
    script = box.write("completions", box.samepy("completions", "bash").stdout)
    ask = f". {script}; COMP_WORDS=(samepy doc); COMP_CWORD=1; _samepy samepy doc samepy; echo $COMPREPLY"
    assert box.run("bash", "-c", ask).stdout == "doctor\n"


@pytest.mark.posix("opens a terminal")
def test_colour_is_for_terminals_that_want_it(box):
    box.case("faulty/leftover-legacy-variable")
    for arguments in (["check"], ["find", "./nowhere"]):
        assert "\x1b[" in on_terminal(box, *arguments)
        assert "\x1b[" not in on_terminal(box, *arguments, NO_COLOR="1")
        assert "\x1b[" not in box.samepy(*arguments, status=None).output


@pytest.mark.posix("opens a terminal")
def test_slow_work_shows_progress_on_a_terminal_alone(box):
    slow = box.write(
        "slow", f'#!/bin/sh\nsleep 1.5\nexec {lab.python("3.12")} "$@"\n', executable=True
    )
    assert "Looking for Python" in on_terminal(box, "find", slow)
    assert box.samepy("find", slow).stderr == ""


@pytest.mark.parametrize(
    "arguments", [["list"], ["find"], ["rule"], ["check"], ["completions", "zsh"], ["--help"]]
)
def test_a_closed_pipe_ends_quietly(box, arguments):
    box.case("faulty/leftover-legacy-variable")
    box.use(first=[lab.python("3.12").parent])
    reader, writer = os.pipe()
    os.close(reader)
    result = subprocess.run(
        [SAMEPY, *arguments], cwd=box.root, env=box.env, stdout=writer, stderr=subprocess.PIPE
    )
    os.close(writer)
    usual = box.samepy(*arguments, status=None)
    assert (result.stderr.decode(), result.returncode) == (usual.stderr, usual.returncode)
