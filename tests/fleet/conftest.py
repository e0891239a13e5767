import pytest

from cells.fleet import Fleet


@pytest.fixture
def fleet(home):
    return Fleet(home)


@pytest.fixture
def answer(tmp_path):
    """The file that the stdio stand-in answers with."""
    path = tmp_path / "answer.txt"
    path.write_text('[{"id": "a"}]')
    return path
