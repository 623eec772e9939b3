"""Fixtures for the end-to-end tests, which run the release binary against the lab."""

import pytest
from support import Sandbox


@pytest.fixture
def box(tmp_path):
    return Sandbox(tmp_path)
