import shutil

from cells.agent import Session, briefing, indexing
from cells.home.faults import recent_faults
from cells.nachos import Memory
from tests.support import eventually

BODY = "Run the deploy script after the tests."


def test_a_session_gets_an_entry_once_unless_it_changed_or_was_compacted_away(sample, tmp_path):
    def session(name="s"):
        return Session(name, sample, folder=tmp_path)  # a new object each time, as in a hook's process

    assert BODY in session().prompt("deploy it")
    assert BODY not in session().prompt("deploy it again")
    assert BODY in session("other").prompt("deploy it")
    Memory(sample).put("Deploy notes", f"{BODY}\nNever on a Friday.")
    assert "Never on a Friday." in session().prompt("deploy it")
    assert session().prompt("deploy it") == ""
    session().compacted()
    assert "Never on a Friday." in session().prompt("deploy it")


def test_a_prompt_does_not_wait_for_a_large_index_and_a_later_one_has_it(sample, tmp_path, monkeypatch):
    monkeypatch.setattr(briefing, "INDEXED_AT_A_PROMPT", 10)
    session = Session("s", sample, folder=tmp_path)
    first = session.prompt("deploy it")
    assert "Deploy notes" in first  # the manifest does not wait for the index
    assert Memory(sample).last_prefetch() is None
    eventually(lambda: BODY in session.prompt("deploy it"))
    assert not recent_faults(sample)


def test_an_index_that_cannot_be_kept_is_a_fault(sample, monkeypatch):
    monkeypatch.setattr(indexing, "INDEXED_AT_A_PROMPT", 10)
    sample.cache.parent.mkdir(parents=True, exist_ok=True)
    shutil.rmtree(sample.cache, ignore_errors=True)
    sample.cache.touch()
    indexing.build(sample, "s")
    assert "cannot keep the word index" in str(recent_faults(sample))
