import errno
import os
from dataclasses import replace

import pytest
from textual import events

from cells.home.sessions import ENDED, IDLE, Sessions
from cells.questions import Questions
from console.views import guard
from tests.support import tree
from tests.support.pilot import burst, press, running, screen_text, settle, shows, type_text, until


@pytest.fixture
def questions(sample):
    return Questions(sample)


@pytest.fixture
def long_pause(monkeypatch):
    """So that a slow machine cannot outwait the guard."""
    monkeypatch.setattr(guard, "PAUSE_SECONDS", 60)
    monkeypatch.setattr(guard, "TYPING_SECONDS", 60)


def pane(pilot):
    return pilot.app.deck.panes[0]


async def test_a_held_key_answers_one_question_and_moving_by_hand_ends_the_pause(home, long_pause):
    questions = Questions(home)
    for name in "ABC":
        questions.ask(f"{name}?", session="s", options=["Yes", "No"])
    async with running(home) as pilot:
        await burst(pilot, *"222")
        await press(pilot, "2", "x", "a")
        assert [item.question for item in questions.board().waiting] == ["B?", "C?"]
        assert "· Yes" in screen_text(pilot)
        await burst(pilot, "down", "1")
        assert [(item.question, item.answer) for item in questions.board().finished] == [
            ("C?", "Yes"),
            ("A?", "No"),
        ]


async def test_each_ignored_key_restarts_the_wait(home, monkeypatch):
    async with running(home) as pilot:
        monkeypatch.setattr(guard, "PAUSE_SECONDS", 60)
        Questions(home).ask("First?", session="s", options=["Yes"])
        await shows(pilot, "· Yes")
        monkeypatch.setattr(guard, "PAUSE_SECONDS", 0.05)
        await press(pilot, "1")
        await shows(pilot, "1 Yes")
        assert Questions(home).board().waiting


async def test_the_selection_stays_when_data_arrives(sample, questions):
    async with running(sample) as pilot:
        await press(pilot, "j", "j")
        questions.answer(3, "1")
        questions.ask("Newest?", session="s")
        await shows(pilot, "Newest?")
        await press(pilot, "3")
        assert questions.get(6).answer == "東京"


async def test_a_question_expires_on_screen_with_no_file_event(sample, questions, clock, long_pause):
    async with running(sample) as pilot:
        questions.ask("Soon?", session="s", options=["Yes"], expires="+30s")
        await shows(pilot, "30s left")
        await press(pilot, "j", "j", "j")
        clock.now += 10
        await shows(pilot, "20s left")
        clock.now += 20
        await shows(pilot, "3 waiting")
        await press(pilot, "1")
        assert questions.get(6).state == "pending"


async def test_typing_and_pasting_are_text(sample, questions):
    async with running(sample) as pilot:
        await burst(pilot, "j", "j", "a", *"1q+/?x")
        pilot.app.post_message(events.Paste("\rsecond\rthird\r"))
        await settle(pilot)
        assert questions.get(6).state == "pending"
        await burst(pilot, "4", "enter")
        assert questions.get(6).answer == "1q+/?x\nsecond\nthird\n4"


async def test_a_draft_survives_a_refusal_and_leaving_asks_first(sample, questions):
    async with running(sample) as pilot:
        await press(pilot, "j", "a")
        await type_text(pilot, "my branch")
        questions.answer(4, "theirs")
        await shows(pilot, "2 waiting")
        await press(pilot, "enter")
        assert "#4 is already answered (theirs)" in screen_text(pilot)
        for leaving, asks in (("escape", "Discard this draft?"), ("ctrl+q", "A draft is not sent")):
            await press(pilot, leaving)
            assert asks in screen_text(pilot)
            await press(pilot, "n")
        assert pane(pilot).editor.values == {"text": "my branch"}
        await press(pilot, "escape", "y")
        assert pane(pilot).editor is None


@pytest.mark.parametrize(("call", "code"), [("fsync", errno.ENOSPC), ("open", errno.EROFS)])
async def test_a_full_or_read_only_disk_keeps_the_draft_and_the_console_carries_on(
    sample, questions, monkeypatch, call, code
):
    real = getattr(os, call)

    def refuse(target, flags=os.O_CREAT, *mode, **options):
        if flags & os.O_CREAT:
            raise OSError(code, os.strerror(code))
        return real(target, flags, *mode, **options)

    async with running(sample) as pilot:
        await burst(pilot, "j", "a", *"main")
        with monkeypatch.context() as patch:
            patch.setattr(os, call, refuse)
            await press(pilot, "enter")
        assert os.strerror(code) in pane(pilot).editor.query_one(".notice").text
        await press(pilot, "enter")
        assert questions.get(4).answer == "main"


async def test_u_takes_back_the_answer_just_given_or_opens_a_correction(sample, questions):
    async with running(sample) as pilot:
        await press(pilot, "1", "u")
        assert (questions.get(3).state, pane(pilot).view.card.item.id) == ("pending", 3)
        await press(pilot, "2")
        questions.get(3, reader="s-K3F9Q2ZA")
        await press(pilot, "u")
        await shows(pilot, "Correct #3")
        await burst(pilot, *"Friday", "enter")
        assert [note.answer for note in questions.board().follow_ups(questions.get(3))] == ["Friday"]


async def test_choosing_cancelling_and_a_reason_for_a_key_that_is_off(sample, questions):
    async with running(sample) as pilot:
        await press(pilot, "a")
        assert "#3 takes only its options." in screen_text(pilot)
        await press(pilot, "enter", "j", "enter", "g", "x")
        assert (questions.get(3).answer, questions.get(4).state) == ("Monday", "cancelled")


async def test_the_mouse_selects_and_answers(sample, questions):
    async with running(sample) as pilot:
        await pilot.click(pane(pilot).parts.rows, offset=(5, 2))
        await settle(pilot)
        await pilot.click(pane(pilot).parts.choices, offset=(16, 0))
        await until(pilot, lambda: questions.get(6).answer == "us-east")


async def test_an_unread_answer_shows_its_agents_state_and_can_be_forwarded(sample, questions):
    questions.confirm(7)
    Sessions(sample).record("s-8ZRLUFP8", project="shop", state=IDLE)
    async with running(sample) as pilot:
        assert "answered, agent idle" in screen_text(pilot)
        Sessions(sample).record("s-8ZRLUFP8", state=ENDED)
        await shows(pilot, "unread, session ended")
        await burst(pilot, "slash", *"shop retries", "enter")
        await press(pilot, "f", "enter")
        assert [item.answer for item in questions.due("s-K3F9Q2ZA") if item.is_note] == ["3"]


async def test_read_only_changes_nothing(sample):
    before = tree(sample.root)
    async with running(replace(sample, read_only=True)) as pilot:
        await press(pilot, "1", "x", "f2", "x", "e", "f3", "r", "f4", "x", "f5", "R", "comma", "enter")
    assert tree(sample.root) == before


async def test_text_typed_after_a_dropped_a_is_not_taken_for_commands(sample, questions, long_pause):
    async with running(sample) as pilot:
        await press(pilot, "1")
        await burst(pilot, *"ause 2 queues, jk", "enter")
        assert (questions.get(3).answer, questions.get(4).state, pane(pilot).view.card.item.id) == (
            "Friday",
            "pending",
            4,
        )
        await press(pilot, "down", "1")
        assert questions.get(6).answer == "eu-west"


async def test_an_answer_that_came_too_late_can_go_as_a_note(sample, questions):
    async with running(sample) as pilot:
        await burst(pilot, "j", "a", *"main")
        questions.cancel(4)
        await press(pilot, "enter", "ctrl+n")
        assert questions.get(8).answer == "About #4 (Which branch?): main"


async def test_a_long_question_with_many_options_leaves_a_way_to_each(home):
    Questions(home).ask("word " * 200, session="s", options=[f"{n} {'long ' * 14}" for n in range(12)])
    async with running(home, size=(80, 24)) as pilot:
        assert all(
            part in screen_text(pilot) for part in ("word word", "1 0 long", "more    a Write your own")
        )
        await press(pilot, "enter", "9", "j", "j", "j", "enter")
        assert Questions(home).get(1).answer.startswith("11 long")


async def test_next_comes_from_another_pane_to_a_command_that_says_it_goes_on(sample, agent):
    async with running(sample, size=(80, 24)) as pilot:
        await press(pilot, "f2")
        agent.ask(tool_input={"command": "ls" + "\n" * 40 + "rm -rf build"})
        await shows(pilot, "1 blocked")
        await press(pilot, "b")
        assert all(part in screen_text(pilot) for part in ("$ ls", "more lines below", "Allow once"))
        await press(pilot, *"J" * 14)
        assert ("│ rm -rf build" in screen_text(pilot), "more lines" in screen_text(pilot)) == (True, False)


async def test_a_message_stays_in_sight_above_its_reply_and_no_other_takes_its_place(sample, agent):
    agent.send("claude/Stop", last_assistant_message="It is in.\n\nShall I go on?")
    async with running(sample, "questions", size=(80, 24)) as pilot:
        await press(pilot, "j", "j", "j", "a")
        assert "It is in." in screen_text(pilot)
        agent.send("claude/UserPromptSubmit")
        await until(pilot, lambda: "finished" not in screen_text(pilot))
        assert not pane(pilot).has_class("beside")


@pytest.mark.parametrize("opening", ["enter", "a"])
async def test_a_key_after_a_reader_or_a_draft_does_not_allow_the_command_that_came_meanwhile(
    sample, agent, long_pause, opening
):
    agent.ask(tool_input={"command": "ls"})
    async with running(sample) as pilot:
        view = pane(pilot).view
        await press(pilot, opening)
        agent.send("claude/UserPromptSubmit")
        wait, _ = agent.ask(tool_input={"command": "rm -rf build"})
        await until(pilot, lambda: wait.id in view.rows.keys)
        view.rows.show(view.rows.keys, select=wait.id)
        view.guard.resume()  # as if its pause had run out
        await press(pilot, "escape", "1")
        assert "· Allow once" in screen_text(pilot)


async def test_text_typed_at_a_question_that_takes_none_picks_no_option(home, long_pause):
    questions = Questions(home)
    questions.ask("How many?", session="s", options=["one", "two"], allow_text=False)
    async with running(home) as pilot:
        await burst(pilot, *"a2 replicas")
    assert questions.get(1).state == "pending"
