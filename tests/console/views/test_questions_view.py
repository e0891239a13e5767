from dataclasses import replace

import pytest

from cells.questions import Questions
from console.views import guard
from console.views.questions.view import QuestionsView
from tests.support.desk import Desk


@pytest.fixture
def desk(sample, monkeypatch):
    monkeypatch.setattr(guard, "PAUSE_SECONDS", 60)
    return Desk(QuestionsView, sample)


def test_a_digit_answers_the_selected_question_and_not_the_next(desk, sample):
    desk.do("questions.option_2")
    desk.do("questions.option_1")
    assert Questions(sample).get(3).answer == "Monday"
    assert desk.view.badge() == "2 waiting"


def test_a_key_that_is_off_says_why(desk):
    desk.do("questions.option_3")
    assert desk.flashed == "#3 has no option 3."


def test_a_refused_answer_stays_in_its_draft(desk, sample):
    desk.go_to("Which branch?")
    desk.do("questions.write")
    Questions(sample).answer(4, "theirs")
    desk.submit(text="mine")
    assert "already answered" in desk.draft.refusal


def test_read_only_offers_nothing_that_writes(sample):
    assert Desk(QuestionsView, replace(sample, read_only=True)).offered == []
