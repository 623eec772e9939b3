"""Fixtures for the end-to-end tests, which run the release binary against the lab."""

import lab
import pytest
from support import Sandbox


@pytest.fixture
def box(tmp_path):
    return Sandbox(tmp_path)


@pytest.fixture
def rival(box):
    """Puts a newer Python than WANTED first on PATH, and returns its prefix."""
    box.use(first=[lab.python("3.12").parent])
    return lab.python("3.12").parent.parent


@pytest.fixture(params=["answered", "handed over"])
def both_paths(request, box):
    """Runs a test with samepy's own answers, and again with CMake's modules under the pin."""
    if request.param == "handed over":
        box.env["SAMEPY_STOCK_FIND"] = "ON"
