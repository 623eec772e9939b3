"""Fixtures for the end-to-end tests, which run the release binary against the lab."""

import lab
import pytest
from support import Sandbox
from systems import HERE, LINUX, MACOS, WINDOWS

# The marks of tests that apply on some systems only. Each takes the reason.
SYSTEMS = {"linux": [LINUX], "posix": [LINUX, MACOS], "windows": [WINDOWS]}


def applies_here(item):
    marks = [mark for mark in item.iter_markers() if mark.name in SYSTEMS]
    for mark in marks:
        if not mark.args:
            raise pytest.UsageError(f"{item.nodeid}: the mark `{mark.name}` needs a reason")
    return all(HERE in SYSTEMS[mark.name] for mark in marks)


def pytest_collection_modifyitems(config, items):
    config.hook.pytest_deselected(items=[item for item in items if not applies_here(item)])
    items[:] = filter(applies_here, items)


@pytest.fixture
def box(tmp_path):
    return Sandbox(tmp_path)


@pytest.fixture
def rival(box):
    """Puts a newer Python than WANTED first on PATH, and returns its prefix."""
    box.use(first=[lab.python("3.12").parent])
    return lab.prefix("3.12")


@pytest.fixture(params=["answered", "handed over"])
def both_paths(request, box):
    """Runs a test with samepy's own answers, and again with CMake's modules under the pin."""
    if request.param == "handed over":
        box.env["SAMEPY_STOCK_FIND"] = "ON"
