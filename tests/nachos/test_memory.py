import math
import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cells.home import BadInput, Conflict, DamagedFile, Home, NotFound
from cells.nachos import EditConflict, Memory, Note, history
from cells.nachos.terms import query_words
from tests.support import configure, tree


@pytest.fixture
def memory(sample):
    return Memory(sample)


def titles(prefetch):
    return [ranked.entry.title for ranked in prefetch.ranked]


def edit_by_hand(memory, old, new):
    memory.path.write_text(memory.path.read_text().replace(old, new))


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


def test_bm25_stems_reads_bodies_and_cjk_and_ignores_small_talk(memory):
    memory.put("C++", "Use clang")
    memory.put("C#", "Use dotnet")
    assert titles(memory.rank("how do I drain a host before restarts?")) == ["Staging hosts"]
    assert titles(memory.rank("怎么部署")) == titles(memory.rank("署")) == ["部署流程"]
    assert titles(memory.rank("my C# code")) == ["C#"]
    assert memory.rank("migrating").ranked[0].words == ("migrating",)
    assert memory.rank("ok, thanks! Please continue with it").text == ""


def test_a_hand_edit_counts_at_the_next_call_and_a_broken_index_is_rebuilt(memory, sample):
    assert titles(memory.rank("postgres")) == ["Database"]
    edit_by_hand(memory, "Postgres", "MariaDB!")
    assert (titles(memory.rank("postgres")), titles(memory.rank("mariadb"))) == ([], ["Database"])
    next(sample.cache.glob("index-*")).write_bytes(b"junk" * 500)
    assert titles(memory.rank("mariadb")) == ["Database"]


@given(st.text(st.characters() | st.sampled_from('"*():^- ') | st.sampled_from("部署あ"), max_size=20))
def test_a_prompt_is_never_query_syntax(prompt):
    assert not any(character in word for word in query_words(prompt) for character in '"*():^ \0')


def test_an_entry_too_long_for_the_budget_does_not_shut_out_the_rest(memory):
    memory.put("Deploy deploy", "deploy " * 400)
    prefetch = memory.prefetch("deploy", "s")
    assert [(ranked.entry.title, ranked.inlined) for ranked in prefetch.ranked] == [
        ("Deploy deploy", False),
        ("Deploy notes", True),
    ]
    assert prefetch.text == "Recalled memory\n\n## Deploy notes\nRun the deploy script after the tests."
    assert (memory.last_prefetch().session, memory.last_prefetch().keys) == ("s", ("deploy-notes",))


def test_tfidf_is_nodecodes(memory):
    (only,) = memory.rank("deploy now", "tfidf").ranked
    assert only.score == pytest.approx(2 / 9 * (1 + math.log(5 / 2)))
    assert titles(memory.rank("drain", "tfidf")) == []


def test_an_edit_merges_with_the_disk_and_a_removal_is_a_conflict(memory):
    base = memory.recall("staging-hosts").note
    edit_by_hand(memory, "web-1", "web-2")
    memory.edit(base, Note(base.title, base.category, base.body.replace("Two", "Three")))
    assert memory.recall("staging-hosts").body == base.body.replace("Two", "Three").replace("web-1", "web-2")
    memory.remove("staging-hosts")
    with pytest.raises(EditConflict, match="removed or renamed"):
        memory.edit(base, base)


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
    assert len(Memory(sample).overwritten()) == 4
    assert tree(sample.root) == before
    memory.restore("deploy-notes")
    shutil.rmtree(sample.cache)
    assert {version.title for version in Memory(sample).overwritten()} == {
        "Staging hosts",
        "部署流程",
        "Database",
    }


def test_history_is_bounded(memory, monkeypatch):
    monkeypatch.setattr(history, "KEPT_BYTES", 500_000)
    for number in range(8):
        memory.put("Big", f"{number}" * 100_000)
    assert [version.body[0] for version in memory.history("big")] == list("6543")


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


def test_an_edit_keeps_the_indent_of_a_first_line_that_stays(memory):
    memory.path.write_text("## Code\n    one\n    two\n")
    note = memory.recall("code").note
    memory.edit(note, Note("Code", note.category, f"{note.body}!"))
    assert memory.path.read_text() == "## Code\n    one\n    two!\n"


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
