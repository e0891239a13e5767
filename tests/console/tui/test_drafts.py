import stat

from textual import events

from cells.nachos import Memory
from cells.questions import Questions
from tests.support import tree
from tests.support.pilot import burst, press, running, screen_text, settle, shows


def kept_files(home):
    return list(home.private("drafts").glob("*.json"))


async def test_a_draft_is_kept_privately_as_it_is_typed_and_opens_again(sample):
    before = tree(sample.root)
    async with running(sample) as pilot:
        await burst(pilot, "j", "a", *"half an ans")
        assert [stat.S_IMODE(path.stat().st_mode) for path in kept_files(sample)] == [0o600]
    assert tree(sample.root) == before
    async with running(sample) as pilot:
        await shows(pilot, "Your draft from before")
        await burst(pilot, *"wer", "enter")
    assert Questions(sample).get(4).answer == "half an answer"
    assert kept_files(sample) == []


async def test_a_draft_whose_question_has_ended_can_still_be_copied_and_discarded(sample):
    async with running(sample) as pilot:
        await burst(pilot, "j", "a", *"my words")
    Questions(sample).cancel(4)
    async with running(sample) as pilot:
        await shows(pilot, "✎ 1 draft")
        await press(pilot, "D", "y")
        assert pilot.app.clipboard == "my words"
        await press(pilot, "D", "x", "y")
    assert kept_files(sample) == []


async def test_a_kept_edit_says_when_its_entry_has_changed_since(sample):
    async with running(sample) as pilot:
        await burst(pilot, "f2", "e", *" mine")
        title = pilot.app.deck.active.editor.values["title"]
    Memory(sample).put(title, "Rewritten by an agent.")
    async with running(sample) as pilot:
        await shows(pilot, "The original has changed")
        assert pilot.app.deck.active.editor.values["body"].endswith(" mine")


async def test_undoing_and_redoing_a_long_paste(sample):
    async with running(sample) as pilot:
        await press(pilot, "j", "a")
        pilot.app.post_message(events.Paste("a line\n" * 200))
        await settle(pilot)
        await press(pilot, "ctrl+z")
        assert pilot.app.deck.active.editor.values == {"text": ""}
        await press(pilot, "ctrl+y")
        assert pilot.app.deck.active.editor.values == {"text": "a line\n" * 200}


async def test_the_palette_does_not_open_over_the_question_whether_to_quit(sample):
    async with running(sample) as pilot:
        await burst(pilot, "j", "a", *"text")
        await press(pilot, "ctrl+p", "ctrl+q", "ctrl+p", "ctrl+q")
        assert "A draft is not sent" in screen_text(pilot)
        assert len(pilot.app.screen_stack) == 3
