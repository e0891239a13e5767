import pytest

from cells.agent.connect import rewriting
from cells.agent.connect.rewriting import Edit, rewrite
from cells.home import Busy

THEIRS = b"x" * (rewriting.LARGE_BYTES + 1)


@pytest.fixture
def contested(tmp_path, monkeypatch):
    """Gives an edit of a large file, which its client writes again from a stale read so many times."""
    path = tmp_path / "settings"

    def edit(stale_rewrites):
        path.write_bytes(THEIRS)
        rewrites = [THEIRS] * stale_rewrites

        def meanwhile(seconds):
            if rewrites:
                path.write_bytes(rewrites.pop())

        monkeypatch.setattr(rewriting, "IN_USE_SECONDS", 3600)
        monkeypatch.setattr(rewriting.time, "sleep", meanwhile)
        return Edit(path, lambda data: data.removesuffix(b"ours") + b"ours")

    return edit


def test_a_change_that_the_client_writes_over_is_made_again(home, contested):
    edit = contested(2)
    rewrite(home, [edit])
    assert edit.path.read_bytes() == THEIRS + b"ours"


def test_a_change_that_never_stays_is_refused_and_undoes_the_others(home, contested, tmp_path):
    other = Edit(tmp_path / "hooks", lambda data: b"ours")
    with pytest.raises(Busy, match="keeps undoing"):
        rewrite(home, [other, contested(100)])
    assert not other.path.exists()
