import pytest

from cells.nachos import Memory
from tests.support.memory import shop_with_notes
from tests.support.pilot import burst, press, running, screen_text, shows, type_text


@pytest.fixture
def memory(sample):
    return Memory(sample)


def pane(pilot):
    return pilot.app.deck.active


def edit_on_disk(memory, old, new):
    memory.path.write_bytes(memory.path.read_bytes().replace(old, new))


async def test_an_edit_changes_that_entry_alone_whatever_happens_to_others(sample, memory):
    edit_on_disk(memory, b"\n", b"\r\n")
    async with running(sample, "memory") as pilot:
        await burst(pilot, "e", *" Twice.")
        edit_on_disk(memory, b"Postgres 16", b"Postgres 17")
        before = memory.path.read_bytes()
        await press(pilot, "ctrl+s")
        assert memory.path.read_bytes() == before.replace(b"tests.", b"tests. Twice.")
        assert (pane(pilot).editor, pane(pilot).view.selected.title) == (None, "Deploy notes")


async def test_an_overlap_shows_both_versions_and_saves_once_settled(sample, memory):
    async with running(sample, "memory") as pilot:
        await burst(pilot, "e", *" Mine.")
        edit_on_disk(memory, b"tests.", b"tests. Theirs.")
        await press(pilot, "ctrl+s")
        assert all(part in screen_text(pilot) for part in ("Mine.", "Theirs.", "<<<<<<< yours"))
        await press(pilot, "f7")
        await burst(pilot, *"Both.", "ctrl+s")
        assert memory.recall("deploy-notes").body == "Both."


async def test_create_delete_undo_and_restore(sample, memory):
    async with running(sample, "memory") as pilot:
        await burst(pilot, "c", *"Ports", "tab", "tab", *"8080", "ctrl+s")
        assert pane(pilot).view.selected.note == memory.recall("ports").note
        assert memory.recall("ports").category == "ops"
        await press(pilot, "x", "u")
        assert pane(pilot).view.selected.title == "Ports"
        await press(pilot, "x", "h")
        await shows(pilot, "+8080")
        await press(pilot, "enter")
        assert memory.recall("ports").body == "8080"


async def test_marks_for_what_nodecode_would_drop_what_it_overwrote_and_what_was_inlined(sample, memory):
    (sample.root / "history.db").touch()
    async with running(sample, "memory") as pilot:
        await press(pilot, "j")
        assert "would cut this entry" in screen_text(pilot)
        edit_on_disk(memory, b"Two hosts", b"Six hosts")
        await shows(pilot, "Another program replaced this entry")
        memory.prefetch("deploy", "s-1")
        await shows(pilot, "► 1 inlined for s-1")
        await press(pilot, "u")
        assert memory.recall("staging-hosts").body.startswith("Two hosts")


async def test_the_manifest_the_prompt_preview_and_the_filter(sample):
    async with running(sample, "memory") as pilot:
        await press(pilot, "m")
        assert "of 1,200 characters" in screen_text(pilot)
        await press(pilot, "escape", "t")
        await type_text(pilot, "draining")
        await shows(pilot, "Staging hosts  draining")
        await press(pilot, "tab")
        await shows(pilot, "Nothing would be inlined.")
        await press(pilot, "escape")
        await burst(pilot, "slash", *"POSTGRES")
        assert [
            getattr(row, "title", row) for row in pane(pilot).view.rows.keys if not isinstance(row, str)
        ] == ["Database"]
        await press(pilot, "escape")
        assert "Deploy notes" in screen_text(pilot)


async def test_a_symlinked_store_is_watched(sample, memory, tmp_path):
    target = memory.path.rename(tmp_path / "notes.md")
    memory.path.symlink_to(target)
    async with running(sample, "memory") as pilot:
        target.write_text("## Through the link\nx\n")
        await shows(pilot, "Through the link")


async def test_a_held_x_deletes_one_entry(sample, memory, monkeypatch):
    monkeypatch.setattr("console.views.guard.PAUSE_SECONDS", 60)
    async with running(sample, "memory") as pilot:
        await press(pilot, "x", "x", "x")
        assert len(memory.shelf().entries) == 3


async def test_notes_are_followed_live_and_a_deleted_one_can_be_restored(home, tmp_path):
    async with running(home, "memory") as pilot:
        shop = shop_with_notes(home, tmp_path)
        await shows(pilot, "Round refunds half to even")
        note = shop.learned / "refunds.md"
        before = note.read_bytes()
        note.unlink()
        (shop.root / "GEMINI.md").write_text("Written later")
        await shows(pilot, "Written later")
        pane(pilot).view.select_named(str(shop.learned))
        await press(pilot, "h")
        await shows(pilot, "History of which file?")
        await press(pilot, "enter")
        await shows(pilot, "+Auditors ask.")
        await press(pilot, "enter")
        assert note.read_bytes() == before
