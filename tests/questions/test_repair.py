"""A stale rewrite by Nodecode is repaired; a deliberate change is not undone."""

import json
import tempfile
from dataclasses import replace
from pathlib import Path

import pytest
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, invariant, precondition, rule

from cells.home import Conflict, Home
from cells.home.slots import Slot
from cells.questions import Questions
from tests.support import Clock
from tests.support.nodecode import holding, replace_without_lock


@pytest.fixture
def questions(sample):
    return Questions(sample)


def read(questions):
    return json.loads(questions.path.read_bytes())


def rewrite(questions, ledger):
    replace_without_lock(questions.path, json.dumps(ledger).encode())


def on_disk_after_a_look(questions):
    Questions(questions.home).board()
    return {item["question"]: item for item in read(questions)["items"]}


def with_a_new_question(ledger):
    new = {**ledger["items"][3], "id": ledger["next_id"], "key": "theirs", "question": "Theirs?"}
    return {**ledger, "next_id": ledger["next_id"] + 1, "items": [*ledger["items"], new]}


def test_the_next_process_repairs_a_stale_rewrite_even_when_an_id_was_taken(questions, sample, clock):
    stale = read(questions)
    with holding(sample):
        questions.answer(3, "1")
        questions.note("s", "Hello")
    rewrite(questions, with_a_new_question(stale))
    clock.now += 3600
    items = on_disk_after_a_look(questions)
    assert items["Which date works?"]["answer"] == "Friday"
    assert (items["Theirs?"]["id"], items["Note from the operator"]["id"]) == (8, 9)


def test_a_read_only_look_shows_the_repair_without_writing_it(questions, sample):
    stale = read(questions)
    questions.answer(3, "1")
    rewrite(questions, stale)
    assert Questions(replace(sample, read_only=True)).get(3).answer == "Friday"
    assert read(questions) == stale


def test_a_repair_does_not_undo_taking_an_answer_back(questions):
    stale = read(questions)
    questions.answer(3, "1")
    answered = read(questions)
    questions.take_back(3)
    for version in (stale, answered):
        rewrite(questions, version)
        assert on_disk_after_a_look(questions)["Which date works?"]["state"] == "pending"


def test_a_repair_leaves_nodecodes_own_decisions(questions):
    questions.answer(3, "1")
    questions.note("s", "Hello")
    ledger = read(questions)
    ledger["items"][2] |= {"state": "cancelled", "answer": ""}
    del ledger["items"][-1]  # delivered, and past its retention
    rewrite(questions, ledger)
    on_disk_after_a_look(questions)
    assert read(questions) == ledger


def test_an_intent_that_has_survived_is_let_go(questions, sample, clock):
    stale = read(questions)
    with holding(sample):
        questions.answer(3, "1")
    clock.now += 11
    questions.board()
    rewrite(questions, stale)
    assert questions.get(3).state == "pending"


def test_a_question_that_our_swap_displaced_survives_a_rewrite_from_our_file(questions, monkeypatch):
    real, seen_by_nodecode = Slot.swap_with, []

    def swap(first, second):
        if not seen_by_nodecode:
            rewrite(questions, with_a_new_question(read(questions)))
        swapped = real(first, second)
        seen_by_nodecode.append(read(questions))
        return swapped

    monkeypatch.setattr(Slot, "swap_with", swap)
    questions.answer(3, "1")
    assert "Theirs?" not in json.dumps(seen_by_nodecode[0])
    rewrite(questions, seen_by_nodecode[0])
    items = on_disk_after_a_look(questions)
    assert ("Theirs?" in items, items["Which date works?"]["answer"]) == (True, "Friday")


class LedgerMachine(RuleBasedStateMachine):
    """The ledger against a dictionary, with stale rewrites thrown in."""

    def __init__(self):
        super().__init__()
        self.folder, self.clock = tempfile.TemporaryDirectory(), Clock()
        self.questions = Questions(Home(Path(self.folder.name), clock=self.clock))
        self.model = {}
        self.recent_files = []

    def teardown(self):
        self.folder.cleanup()

    def pick(self, number):
        return list(self.model.items())[number % len(self.model)]

    def attempt(self, allowed, act):
        if allowed:
            act()
        else:
            with pytest.raises(Conflict):
                act()
        return allowed

    @rule(session=st.sampled_from("st"), hours=st.integers(1, 3))
    def ask(self, session, hours):
        item = self.questions.ask(f"Question {len(self.model)}?", session=session, expires=f"+{hours}h")
        self.model[item.identity] = {
            "state": "pending",
            "answer": "",
            "read": False,
            "until": item.expires_at,
        }

    @precondition(lambda self: self.model)
    @rule(number=st.integers(0), answer=st.sampled_from(["yes", "no", None]))
    def answer_or_cancel(self, number, answer):
        identity, item = self.pick(number)
        act = (
            (lambda: self.questions.answer(identity, answer))
            if answer
            else (lambda: self.questions.cancel(identity))
        )
        if self.attempt(item["state"] == "pending", act):
            item |= {"state": "answered" if answer else "cancelled", "answer": answer or ""}

    @precondition(lambda self: self.model)
    @rule(number=st.integers(0))
    def take_back(self, number):
        identity, item = self.pick(number)
        if self.attempt(
            item["state"] in ("answered", "cancelled")
            and not item["read"]
            and item["until"] > self.clock.now,
            lambda: self.questions.take_back(identity),
        ):
            item |= {"state": "pending", "answer": ""}

    @rule(session=st.sampled_from("st"))
    def deliver(self, session):
        due = [
            item
            for key, item in self.model.items()
            if key[0] == session and item["state"] != "pending" and not item["read"]
        ]
        with self.questions.deliver(session) as block:
            assert block.partition("\n")[0] == (f"[deferred answers: {len(due)}]" if due else "")
        for item in due:
            item["read"] = True

    @rule()
    def an_hour_passes(self):
        self.clock.now += 3600
        self.recent_files = []
        for item in self.model.values():
            if item["state"] == "pending" and item["until"] <= self.clock.now:
                item["state"] = "expired"

    @precondition(lambda self: self.recent_files)
    @rule(number=st.integers(0))
    def stale_rewrite(self, number):
        replace_without_lock(self.questions.path, self.recent_files[number % len(self.recent_files)])

    @invariant()
    def agrees(self):
        items = self.questions.board().items
        expected = {key: (item["state"], item["answer"], item["read"]) for key, item in self.model.items()}
        assert {item.identity: (item.state, item.answer, bool(item.delivered)) for item in items} == expected
        assert len({item.id for item in items}) == len(items)
        if self.model:
            self.recent_files.append(self.questions.path.read_bytes())


TestLedgerMachine = LedgerMachine.TestCase
