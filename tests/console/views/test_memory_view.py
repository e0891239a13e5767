import pytest

from cells.home import files
from cells.nachos import Memory
from console.views.memory.view import MemoryView
from tests.support.desk import Desk
from tests.support.memory import has_worked, shop_with_notes, write


@pytest.fixture(autouse=True)
def quick_saves(monkeypatch):
    monkeypatch.setattr(files, "QUIET_SECONDS", 0)


@pytest.fixture
def shop(home, tmp_path):
    return shop_with_notes(home, tmp_path)


def test_notes_are_listed_under_their_sources_and_filtered(home, shop):
    desk = Desk(MemoryView, home)
    assert [row for row in desk.rows if row.startswith("shop")] == [
        "shop · AGENTS.md  codex",
        "shop · CLAUDE.md  claude",
        "shop · memory/  claude",
    ]
    desk.view.set_filter("shop RUFF")
    assert desk.rows == ["shop · CLAUDE.md  claude", "  Linting Run ruff before a commit."]


def test_one_key_shares_a_source_and_stops(home, shop):
    desk = Desk(MemoryView, home)
    desk.go_to("Round refunds")
    desk.do("memory.share")
    assert "shop · memory/  claude  shared" in desk.rows
    assert "Auditors ask." in Memory(home, "shop").for_session("codex").rank("refund rounding").text
    desk.do("memory.share")
    assert Memory(home, "shop").for_session("codex").rank("refund rounding").text == ""


def test_a_note_is_renamed_added_and_deleted_in_place_and_each_is_undone(home, shop):
    path = shop.root / "CLAUDE.md"
    before = path.read_text()
    desk = Desk(MemoryView, home)
    desk.go_to("Linting")
    desk.do("memory.edit")
    desk.submit(title="Style")
    assert (path.read_text(), desk.view.selected.title) == (before.replace("Linting", "Style"), "Style")
    desk.do("memory.create")
    desk.submit(title="Ports", body="8080")
    assert path.read_text().endswith("\n\n## Ports\n8080\n")
    desk.do("memory.delete")
    for _ in range(3):
        desk.do("memory.undo")
    assert path.read_text().strip() == before.strip()
    assert not Memory(home).path.exists()


def test_what_a_client_overwrote_in_its_notes_is_marked_and_undone(home, shop):
    path = shop.root / "AGENTS.md"
    before = path.read_text()
    desk = Desk(MemoryView, home)
    desk.reload()
    desk.go_to("Fixtures")
    write(path, before.replace("make seed", "nothing"))
    desk.reload()
    assert "Another program replaced this entry" in desk.detail
    desk.do("memory.undo")
    assert path.read_text() == before


def test_an_agents_event_costs_no_load_unless_it_works_somewhere_new(home, shop, tmp_path):
    desk = Desk(MemoryView, home)
    desk.reload()
    view = desk.view
    view.changed = {view.notes.sources.agents_path}
    assert view.load() is view.snapshot
    has_worked(home, "gemini", write(tmp_path / "docs/GEMINI.md", "Use British spelling.").parent)
    assert len(view.load().notes) == 4


def test_an_outgrown_index_or_manifest_and_an_unreadable_file_are_named(home, shop):
    write(shop.learned / "MEMORY.md", "- a note\n" * 230)
    (shop.root / "AGENTS.md").write_bytes(b"Caf\xe9\n")
    write(Memory(home).path, "".join(f"## {n}{'y' * 40}\nz\n" for n in range(300)))
    desk = Desk(MemoryView, home)
    assert "shop · memory/  claude  ! MEMORY.md has 230 lines, and claude sees the first 200" in desk.rows
    desk.go_to("AGENTS.md")
    assert "is not UTF-8 (line 1" in desk.detail
    assert " ! 1 manifest outgrown (m)" in [span.text for span in desk.view.summary()]
    desk.do("memory.manifest")
    assert "the manifest for every project needs" in desk.reading


def test_risks_show_only_beside_nodecode_and_what_it_drops_comes_back_with_one_key(home):
    path = write(Memory(home).path, "## C++\nUse clang.\n\n## C#\nUse dotnet.\n")
    desk = Desk(MemoryView, home)
    assert "!" not in "".join(desk.rows)
    (home.root / "history.db").touch()
    desk.reload()
    assert "  C++ Use clang. !" in desk.rows
    write(path, "## C#\nUse dotnet.\n")
    desk.reload()
    assert desk.rows[-2:] == ["dropped by Nodecode", "  C++ Use clang. !"]
    desk.go_to("C++")
    desk.do("memory.restore")
    assert Memory(home).recall("C++").body == "Use clang."
    assert "dropped by Nodecode" not in desk.rows
