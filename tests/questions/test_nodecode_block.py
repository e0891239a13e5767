"""What a Nodecode session reads, when Nodecode does the handing over."""

import json

import pytest

from cells.home import BadInput, Conflict
from cells.home.sessions import Sessions
from cells.questions import Questions
from tests.support import configure
from tests.support.nodecode import replace_without_lock

SESSION = "s-AAAA1111"


@pytest.fixture
def questions(sample):
    return Questions(sample)


def nodecodes_round(questions):
    """The last in the file comes first, the block is cut, and all of it is marked."""
    ledger = json.loads(questions.path.read_bytes())
    lines = ["x" * 200]
    for item in reversed(ledger["items"]):
        if (item["session"], item["state"], item["delivered"]) == (SESSION, "answered", 0):
            lines.append(f"#{item['id']} Q: {item['question'][:400]}")
            lines.append(f"   A: {item['answer']} (from {item['answer_from']})")
            item["delivered"] = int(questions.home.clock())
    replace_without_lock(questions.path, json.dumps(ledger).encode())
    return "\n".join(lines)[200:4000]


def answer(questions, words, question=""):
    return questions.answer(questions.ask(question or f"{words[0]}?", session=SESSION).id, words)


def test_corrections_are_read_after_their_answer_and_in_order(questions):
    answered = answer(questions, "Friday")
    questions.note(SESSION, "Monday", corrects=answered.id)
    questions.note(SESSION, "Tuesday", corrects=answered.id)
    block = nodecodes_round(questions)
    assert block.index("Friday") < block.index("Monday") < block.index("Tuesday")


def test_long_answers_come_whole_one_block_after_another(questions, sample):
    for letter in "abc":
        answer(questions, letter * 3000)
    assert [item.is_unread for item in questions.board(SESSION).items] == [True] * 3
    blocks = []
    for _ in range(4):
        blocks.append(nodecodes_round(questions))
        Questions(sample).board()
    assert [[letter for letter in "abc" if letter * 3000 in block] for block in blocks] == [
        ["a"],
        ["b"],
        ["c"],
        [],
    ]
    assert blocks[0].endswith("did not fit here: #9, #10; read each with deferred_questions get)")
    assert {(item.answer_from, item.confirmed) for item in questions.board(SESSION).items} == {
        ("operator", True)
    }


def test_taking_the_first_answer_back_releases_the_second(questions):
    first = answer(questions, "a" * 3000)
    answer(questions, "b" * 3000)
    questions.take_back(first.id)
    assert nodecodes_round(questions).endswith("b" * 3000 + " (from operator)")


def test_an_answer_that_no_block_can_hold_is_refused_with_the_excess(questions):
    with pytest.raises(BadInput, match="make it 271 characters shorter"):
        answer(questions, "a" * 3500, question="q" * 1200)
    assert questions.answer(8, "a" * (3500 - 271)).answer in nodecodes_round(questions)


def test_with_no_retention_an_answer_that_would_be_held_is_refused(questions, sample):
    configure(sample, {"deferred-questions": {"retention_days": 0}})
    answer(questions, "a" * 3000)
    with pytest.raises(Conflict, match="once the session has read"):
        answer(questions, "b" * 3000)


def test_a_session_of_ours_has_its_answers_stored_as_they_are(questions, sample):
    Sessions(sample).record(SESSION, client="claude")
    for letter in "ab":
        answer(questions, letter * 3500)
    stored = json.loads(questions.path.read_bytes())["items"][-2:]
    assert [(item["id"], item["delivered"]) for item in stored] == [(8, 0), (9, 0)]
