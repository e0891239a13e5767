import os
import shutil
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from cells.home import Conflict, Home
from cells.nachos import EditConflict, Memory, Note, history
from tests.support import tree
from tests.support.memory import edit_by_hand, write


def test_undo_gives_back_the_same_bytes(memory):
    before = memory.path.read_bytes()
    memory.undo(memory.remove("deploy-notes"))
    memory.undo(memory.put("Database", "Other"))
    assert memory.path.read_bytes() == before
    memory.undo(memory.put("Deploy notes", "Other", category="project"))
    assert memory.path.read_bytes().rstrip() == before.rstrip()


def test_history_follows_a_rename_and_a_removal(memory):
    first = memory.recall("database").note
    memory.edit(first, Note("Storage", "project", "Second"))
    memory.remove("storage")
    assert [version.body for version in memory.history("storage")] == ["Second", first.body]
    memory.restore("storage", 2)
    assert memory.recall("database").note == first


def test_looking_keeps_what_another_program_drops_without_touching_the_home(memory, sample):
    memory.shelf()
    memory.path.write_text("## Database\nGone\n")
    before = tree(sample.root)
    assert len(Memory(sample).overwritten()) == 5
    assert tree(sample.root) == before
    memory.restore("deploy-notes")
    shutil.rmtree(sample.cache)
    assert {version.title for version in Memory(sample).overwritten()} == {
        "Staging hosts",
        "部署流程",
        "Database",
        "Text outside entries",
    }


def test_history_is_bounded(memory, monkeypatch):
    monkeypatch.setattr(history, "KEPT_BYTES", 500_000)
    for number in range(8):
        memory.put("Big", f"{number}" * 100_000)
    assert [version.body[0] for version in memory.history("big")] == list("6543")


@pytest.mark.parametrize("key", ["setup~1", "setup", "odd", "last"])
def test_undo_and_restore_give_back_the_very_bytes_of_the_right_entry(memory, key):
    before = "# a\n## Setup\nfirst\n##  Odd\n\n    code\n```\n\n\n## Setup\nsecond\n\n## Last\nno line end"
    memory.path.write_text(before)
    note = memory.recall(key).note
    changes = [lambda: memory.remove(key), lambda: memory.edit(note, Note(note.title, "a", "other"))]
    for change, name in zip(changes, (note.title, key), strict=True):
        memory.undo(change())
        assert memory.path.read_text() == before
        change()
        memory.restore(name)
        assert memory.path.read_text() == before


def test_the_first_write_and_a_reader_can_meet(sample, tmp_path):
    for number in range(20):
        memory = Memory(Home(shutil.copytree(sample.root, tmp_path / str(number))))
        memory.shelf()
        edit_by_hand(memory, "Postgres", "MariaDB")
        with ThreadPoolExecutor() as pool:
            looks = pool.submit(Memory(memory.home).shelf)
            memory.put("Deploy notes", "Ours")
            looks.result()
        assert [version.title for version in memory.overwritten()] == ["Database"]


def test_another_projects_namesake_is_never_taken_for_the_entry(sample):
    operator, first, second = (Memory(sample, project) for project in (None, "a", "b"))
    base = first.put("Deploy", "helm").new
    first.put("Deploy", "helm, twice")
    first.remove("Deploy")
    theirs = second.put("Deploy", "ftp").new
    with pytest.raises(EditConflict, match="removed"):
        operator.edit(base, Note("Deploy", base.category, "helm\nverify"))
    operator.restore("Deploy", 2)
    assert {entry.note for entry in operator.shelf().titled("Deploy")} == {base, theirs}
    for memory in (first, second):
        memory.put("Deploy", "edited")
    operator.restore(operator.shelf().key(operator.shelf().successor(base)))
    assert (first.recall("Deploy").body, second.recall("Deploy").body) == ("helm", "edited")


def test_restoring_an_old_title_that_is_taken_again_is_refused(memory):
    memory.edit(memory.recall("database").note, Note("Storage", "project", "x"))
    memory.put("Database", "Unrelated", category="project")
    with pytest.raises(Conflict, match="rename that one first"):
        memory.restore("Storage")


def test_versions_keep_their_order_when_the_clock_steps_back(memory, clock, monkeypatch):
    memory.put("Database", "second")
    clock.now -= 3600
    monkeypatch.setattr(time, "time_ns", lambda: 10**18)
    memory.put("Database", "third")
    memory.put("Database", "fourth")
    assert memory.restore("database").new.body == "third"


def test_the_history_of_a_store_outside_moves_out_of_the_home(memory, sample, tmp_path):
    memory.put("Database", "second")
    memory.path.symlink_to(memory.path.rename(tmp_path / "notes.md"))
    assert len(memory.history("database")) == 1
    memory.put("Database", "third")
    assert len(memory.history("database")) == 2
    assert os.listdir(sample.own("history", "default")) == ["lock"]


def test_a_link_in_the_history_is_neither_read_nor_written(memory, sample, tmp_path):
    private = write(tmp_path / "private.md", "## Key\nsecret\n")
    memory.put("A", "a")
    copy = sample.own("history", "default", "last-seen.md")
    copy.unlink()
    copy.symlink_to(private)
    memory.put("B", "b")
    assert memory.history() == []
    assert private.read_text() == "## Key\nsecret\n"


BEFORE_NODECODE = "By hand\n# ops\n## C++\nclang\n## C#\ndotnet\n## Drain\nFirst:\n```sh\n# wait\n```\n"
AFTER_NODECODE = "# ops\n\n## C#\ndotnet\n\n## Drain\nFirst:\n```sh\n"


@pytest.fixture
def rewritten(memory):
    memory.path.write_text(BEFORE_NODECODE)
    memory.shelf()
    memory.path.write_text(AFTER_NODECODE)
    return memory


def test_what_nodecode_dropped_stays_listed_until_it_is_restored(rewritten, clock):
    rewritten.shelf()
    clock.now += 90 * 86400
    for version in rewritten.dropped():
        rewritten.restore_version(version)
    assert {entry.title: entry.body for entry in rewritten.shelf().entries} == {
        "Text outside entries": "By hand",
        "C++": "clang",
        "C#": "dotnet",
        "Drain": "First:\n```sh\n# wait\n```",
    }
    assert "\n # wait" in rewritten.path.read_text()
    rewritten.remove("C++")
    assert rewritten.dropped() == []


def test_dropped_text_that_is_dismissed_stays_in_the_history(rewritten):
    version, *others = rewritten.dropped()
    rewritten.dismiss(version)
    assert rewritten.dropped() == others
    assert version in rewritten.history()


def test_an_edit_by_hand_of_text_at_risk_is_not_taken_for_a_drop(memory):
    memory.path.write_text(BEFORE_NODECODE)
    memory.shelf()
    memory.path.write_text(BEFORE_NODECODE.replace("By hand", "By pen").replace("clang", "gcc"))
    assert memory.dropped() == []
