import errno
import os
import time

import pytest

from cells.home import StorageError
from cells.home.slots import Slot
from cells.questions import Questions, delivery
from cells.questions.store import LedgerStore


@pytest.fixture
def questions(sample):
    questions = Questions(sample)
    questions.note("s", "Use staging")
    return questions


def delivered(home):
    with Questions(home).deliver("s") as block:
        return block


def fill_the_disk(patch, for_names=""):
    create = Slot.create

    def create_if_there_is_room(slot, *arguments, **options):
        if for_names in slot.name:
            raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        create(slot, *arguments, **options)

    patch.setattr(Slot, "create", create_if_there_is_room)


def test_on_a_full_disk_nothing_is_handed_over_and_nothing_is_lost(questions, sample, monkeypatch):
    with monkeypatch.context() as patch:
        fill_the_disk(patch)
        with pytest.raises(StorageError, match="No space left"), questions.deliver("s"):
            pytest.fail("handed over")
    assert ["Use staging" in delivered(sample), delivered(sample)] == [True, ""]


def test_a_disk_that_fills_during_the_handing_over_does_not_repeat_it(questions, sample, clock, monkeypatch):
    with monkeypatch.context() as patch:
        with questions.deliver("s") as block:
            fill_the_disk(patch)
        assert "Use staging" in block
        clock.now += 3600
        assert delivered(sample) == ""
    assert Questions(sample).get(8).delivered
    sample.own("questions", "intents.json").unlink(missing_ok=True)
    assert delivered(sample) == ""


def test_with_room_for_the_marks_but_not_the_ledger_an_answer_goes_once(
    questions, sample, clock, monkeypatch
):
    fill_the_disk(monkeypatch, "questions.json")
    assert "Use staging" in delivered(sample)
    clock.now += 3600
    assert delivered(sample) == ""


def test_a_handing_over_that_fails_leaves_the_answer_due(questions, sample):
    with pytest.raises(BrokenPipeError), questions.deliver("s"):
        raise BrokenPipeError
    assert os.listdir(sample.own("questions")) == ["intents.json"]
    assert "Use staging" in delivered(sample)


def test_an_unchanged_ledger_is_not_read_again_and_still_expires(questions, sample, clock, monkeypatch):
    questions.ask("Soon?", session="t", expires="+1m")
    time.sleep(2 * delivery.SETTLED_AFTER_NS / 1e9)
    assert questions.due("t") == []
    with monkeypatch.context() as patch:
        patch.setattr(LedgerStore, "read", lambda store: pytest.fail("read again"))
        clock.now += 60
        assert [item.state for item in Questions(sample).due("t")] == ["expired"]
    questions.note("t", "Later")
    assert len(questions.due("t")) == 2


def test_answers_keep_their_order_when_the_clock_steps_back(questions, sample, clock):
    answered = questions.answer(questions.ask("Which?", session="s").id, "First")
    clock.now -= 3600
    correction = questions.note("s", "Second", corrects=answered.id)
    asked = questions.ask("Last?", session="s")
    board = questions.board()
    assert (board.finished[:2], board.waiting[-1]) == ((correction, answered), asked)
    assert [item.answer for item in questions.due("s")] == ["Use staging", "First", "Second"]
