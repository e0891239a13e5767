from cells.agent import Session
from cells.nachos import Memory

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
