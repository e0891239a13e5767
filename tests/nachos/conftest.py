import pytest

from cells.home import files
from cells.nachos import Memory


@pytest.fixture(autouse=True)
def quick_saves(monkeypatch):
    """These tests' own edits of a file are whole at once."""
    monkeypatch.setattr(files, "QUIET_SECONDS", 0)


@pytest.fixture
def memory(sample):
    return Memory(sample)
