"""The script that compares plain and pinned builds of real projects."""

import compare
import generated
import projects
import pytest
from pinning import WANTED, pin, project


@pytest.mark.posix("the script is for Linux")
@pytest.mark.parametrize("generator", compare.GENERATORS)
@pytest.mark.parametrize(("word", "outcome"), [("-V", "the same"), ("${SAMEPY_PIN}", "DIFFERS")])
def test_it_tells_a_tree_that_differs_from_one_that_does_not(box, generator, word, outcome):
    body = "find_package(Python3)\nadd_custom_target(t COMMAND Python3::Interpreter -V)\n"
    project(box, body + f"enable_testing()\nadd_test(NAME t COMMAND python3 {word})")
    box.put_first(WANTED / "bin")
    box.run("cmake", "-S", "src", "-B", "build", "-G", generator)
    plain = generated.read(box.root / "build")
    pin(box, "--fresh", "-G", generator)
    assert compare.judge(plain, generated.read(box.root / "build"), "") == outcome


def test_the_list_has_each_kind_and_ten_to_build():
    listed = projects.read()
    assert len(listed) >= 40 and len({it.kind for it in listed}) == 11
    assert sum(bool(it.use) for it in listed) >= 10
