import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from cells.home import BadInput, Conflict, DamagedFile, NotFound
from cells.nachos import EditConflict, Memory, Note
from tests.support import configure
from tests.support.memory import edit_by_hand, titles, write


def test_a_put_replaces_in_place_and_stores_a_differing_summary_first(memory):
    before = memory.path.read_text()
    memory.put("Deploy notes", "Step one.", summary="How to deploy")
    assert memory.path.read_text() == before.replace(
        "Run the deploy script after the tests.", "How to deploy\n\nStep one."
    )


def test_finding_by_key_title_and_nodecodes_key(memory):
    memory.put("C++", "plus")
    assert [memory.recall(key).title for key in ("deploy-notes", "DEPLOY NOTES", "untitled", "c")] == [
        *["Deploy notes"] * 2,
        "部署流程",
        "C++",
    ]
    memory.put("C#", "sharp")
    with pytest.raises(BadInput, match=r"use one of c\+\+, c#"):
        memory.recall("c")


def test_two_entries_with_one_title_both_show_and_renaming_onto_one_is_refused(memory):
    edit_by_hand(memory, "## Staging hosts", "## Database")
    shelf = memory.shelf()
    assert [shelf.key(entry) for entry in shelf.titled("Database")] == ["database~1", "database"]
    assert memory.recall("database~1").category == "ops"
    base = memory.recall("deploy-notes").note
    with pytest.raises(Conflict, match="choose another title"):
        memory.edit(base, Note("database", "ops", "x"))


def test_search_ignores_case_and_gives_ten_at_most(memory):
    memory.path.write_text("".join(f"## N{n}\nSTRASSE É\n" for n in range(12)))
    assert len(memory.search("straße e\u0301")) == 10


def test_projects_do_not_leak_into_each_other(sample):
    api, docs, nobody = (Memory(sample, project) for project in ("api", "docs", ""))
    assert api.put("Ports", "The gateway listens on 8080").new.category == "project/api"
    api.put("Style", "Tabs", category="team")
    for other in (docs, nobody):
        assert "Ports" not in other.manifest()
        assert "Style" in other.manifest()
        assert other.search("8080") == titles(other.rank("gateway ports")) == other.history("Ports") == []
        for act in (other.recall, other.remove):
            with pytest.raises(NotFound):
                act("Ports")
    with pytest.raises(Conflict, match=r"use the title 'Ports \(docs\)'"):
        docs.put("Ports", "80")
    with pytest.raises(BadInput, match="another project's"):
        docs.put("Sneaky", "x", category="Project/API")
    assert titles(api.rank("gateway")) == titles(Memory(sample).rank("gateway")) == ["Ports"]


def test_the_manifest_shortens_summaries_and_drops_no_entry(memory, sample):
    memory.path.write_text("".join(f"# {'Ba'[n % 2]}\n## Entry {n}\n{'word ' * 60}\n" for n in range(8)))
    lengths = []
    for budget in (5000, 1200, 500, 0):
        configure(sample, {"nachos": {"manifest_chars": budget}})
        lines = memory.manifest([memory.recall("entry-1")]).splitlines()
        assert [line.partition(" —")[0] for line in lines[1:4]] == ["a:", "► Entry 1", "- Entry 3"]
        assert len(lines) == 11
        lengths.append(len(lines[2].partition(" — ")[2]))
    assert lengths == [299, 120, 40, 0]


def test_past_a_clients_cap_the_manifest_says_what_is_left_out(memory):
    memory.path.write_text("# ops\n" + "".join(f"## 条目 number {n}\nx\n" for n in range(500)))
    text = memory.manifest(cap=2000)
    shown = text.count("\n- ")
    assert len(text.encode()) <= 2000
    assert f"{500 - shown} more are left out for room (ops {500 - shown})" in text


def test_an_edit_merges_with_the_disk_and_a_removal_is_a_conflict(memory):
    base = memory.recall("staging-hosts").note
    edit_by_hand(memory, "web-1", "web-2")
    memory.edit(base, Note(base.title, base.category, base.body.replace("Two", "Three")))
    assert memory.recall("staging-hosts").body == base.body.replace("Two", "Three").replace("web-1", "web-2")
    memory.remove("staging-hosts")
    with pytest.raises(EditConflict, match="removed or renamed"):
        memory.edit(base, base)


def test_a_store_that_is_not_utf8_is_named_and_kept(memory):
    memory.path.write_bytes("## A\ncafé\n".encode("latin-1"))
    with pytest.raises(DamagedFile, match=r"memory\.md is not UTF-8 \(line 2"):
        memory.put("B", "b")


def test_a_store_with_cr_line_ends_is_named_and_not_taken_for_empty(memory):
    memory.path.write_bytes(b"## A\rbody\r")
    with pytest.raises(DamagedFile, match="CR alone"):
        memory.shelf()


def test_the_store_can_be_elsewhere(sample, scratch_user):
    configure(sample, {"nachos": {"store_file": "~/notes/all.md"}})
    Memory(sample).put("A", "a")
    assert [path.name for path in (scratch_user / "notes").iterdir()] == ["all.md"]


def test_an_edit_keeps_the_indent_of_a_first_line_that_stays(memory):
    memory.path.write_text("## Code\n    one\n    two\n")
    note = memory.recall("code").note
    memory.edit(note, Note("Code", note.category, f"{note.body}!"))
    assert memory.path.read_text() == "## Code\n    one\n    two!\n"


def test_an_edit_may_not_empty_a_body(memory):
    base = memory.recall("database").note
    with pytest.raises(BadInput, match="body is empty"):
        memory.edit(base, base._replace(body=" "))


def test_an_empty_entry_does_not_come_back_where_nodecode_would_fail_on_it(memory, sample):
    memory.path.write_text("## Empty\n## Full\ntext\n")
    (sample.root / "history.db.lock").touch()
    with pytest.raises(BadInput, match="would break Nodecode"):
        memory.undo(memory.remove("empty"))


def test_a_put_takes_title_and_summary_from_front_matter(memory):
    body = (
        "---\nname: No mocks\ndescription: Tests use: a real database\ntype: feedback\n---\n# No mocks\nWhy."
    )
    assert memory.put("", body).new == Note(
        "No mocks", "general", "Tests use: a real database\n\nWhy.\n\ntype: feedback"
    )


def test_a_put_waits_for_an_editor_that_has_emptied_the_file(memory, monkeypatch):
    text = memory.path.read_text()
    memory.shelf()
    monkeypatch.setattr("cells.home.files.QUIET_SECONDS_IF_EMPTY", 60)
    monkeypatch.setattr("cells.home.files.LONGEST_SAVE_SECONDS", 60)
    with ThreadPoolExecutor() as pool:
        with memory.path.open("w") as editor:
            put = pool.submit(memory.put, "Ours", "Put meanwhile")
            time.sleep(0.05)
            editor.write(text.replace("Postgres", "MariaDB"))
        put.result()
    assert "MariaDB" in memory.recall("database").body
    assert memory.recall("ours").body == "Put meanwhile"
    assert [version.title for version in memory.overwritten()] == ["Database"]


def test_a_store_that_is_a_link_to_a_md_file_leaves_no_copy_in_the_home(memory, sample, tmp_path):
    outside = write(tmp_path / "notes.md", "## Diary\nA private thought\n")
    memory.path.unlink()
    memory.path.symlink_to(outside)
    memory.prefetch("diary", "s")
    memory.put("Diary", "Another")
    assert memory.path.is_symlink()
    assert outside.read_text() == "## Diary\nAnother\n"
    assert [version.body for version in memory.history("diary")] == ["A private thought"]
    own = [path for path in sample.root.rglob("*") if path.is_file() and not path.is_symlink()]
    assert not [path for path in own if b"diary" in path.read_bytes().lower()]


@pytest.mark.parametrize("target", ["id_key", "alias.md", "missing.md"])
def test_a_store_that_is_any_other_link_is_neither_read_nor_written(memory, tmp_path, target):
    private = write(tmp_path / "id_key", "## Key\nsecret\n")
    (tmp_path / "alias.md").symlink_to(private)
    memory.path.unlink()
    memory.path.symlink_to(tmp_path / target)
    for verb in (memory.shelf, lambda: memory.put("A", "a")):
        with pytest.raises(DamagedFile, match=r"not to a \.md file"):
            verb()
    assert private.read_text() == "## Key\nsecret\n"
    assert not (tmp_path / "missing.md").exists()
