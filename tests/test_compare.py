"""The script that compares plain and pinned configures."""

import sys

import lab
import pytest
from pinning import project
from support import SAMEPY


@pytest.mark.linux("the script uses the lab of Linux")
def test_it_tells_a_tree_that_differs_from_one_that_does_not(box):
    body = "find_package(Python3)\nadd_custom_target(gen COMMAND Python3::Interpreter {})"
    same = project(box, body.format("-V"), name="same")
    other = project(box, body.format("${SAMEPY_PIN}"), name="other")
    trees = box.write("trees", f"{same}\n{other}\n")
    env = {"SAMEPY_BINARY": SAMEPY, "SAMEPY_LAB": lab.LAB}
    said = box.run(sys.executable, lab.ROOT / "scripts/compare.py", trees, env=env, status=1).stdout
    assert f"{same}: the same" in said
    assert f"{other}: differs" in said
