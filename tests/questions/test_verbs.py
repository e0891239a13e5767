import json
from contextlib import suppress
from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cells.home import BadInput, Conflict, DamagedFile
from cells.home.sessions import IDLE, Sessions
from cells.questions import AlreadyRead, Questions
from cells.questions.expiry import read_expiry
from tests.support import configure
from tests.support.nodecode import holding

DAY = 86400


@pytest.fixture
def questions(sample):
    return Questions(sample)


def stored(questions):
    return json.loads(questions.path.read_bytes())


def delivered(questions, session):
    with questions.deliver(session) as block:
        return block


def test_the_board_has_what_waits_oldest_first_then_the_rest(questions):
    board = questions.board()
    assert [item.id for item in board.waiting] == [3, 4, 6]
    assert {item.id: item.state for item in board.finished} == {
        7: "answered",
        5: "expired",
        2: "cancelled",
        1: "answered",
    }


def test_an_item_is_written_with_nodecodes_members_and_types(questions, clock):
    clock.now += 0.5
    questions.ask(" Ship? ", session="s", options=["Yes ", "Yes", "", "No"])
    ledger = stored(questions)
    first, new = ledger["items"][0], ledger["items"][-1]
    assert {name: type(value) for name, value in new.items()} == {
        name: type(value) for name, value in first.items()
    }
    assert (new["id"], ledger["next_id"], new["options"], new["expires_at"] - new["created"]) == (
        8,
        9,
        ["Yes", "No"],
        72 * 3600,
    )


@pytest.mark.parametrize(
    ("options", "given", "reading", "answer"),
    [
        (["Friday", "Monday"], "2", "either", "Monday"),
        (["Friday", "Monday"], " mONDAY ", "either", "Monday"),
        (["Friday", "Monday", "Never"], "3 days is fine", "either", "3 days is fine"),
        (["Friday", "Monday"], "2", "text", "2"),
        (["10", "3", "1"], "3", "option", "1"),
        (["10", "3", "1"], "3", "text", "3"),
        (["10", "3", "1"], "10", "either", "10"),
        (["1", "2"], "2", "either", "2"),
        (["a", "A"], "A", "either", "A"),
        (["Café"], "cafe\u0301", "either", "Café"),
        ([], "5", "either", "5"),
    ],
)
def test_how_an_answer_is_read(questions, options, given, reading, answer):
    item = questions.ask("Which?", session="s", options=options)
    assert questions.answer(item.id, given, reading).answer == answer


@pytest.mark.parametrize(
    ("act", "cause"),
    [
        (lambda q: q.answer(3, "Sunday"), "not an option of #3"),
        (lambda q: q.answer(3, "3"), "no option 3"),
        (lambda q: q.answer(4, "x" * 3501), "limit is 3,500"),
        (lambda q: q.answer(4, "東" * 2001), "limit is 6,000"),
        (lambda q: q.answer(4, "bad \udc80"), "not valid UTF-8"),
        (lambda q: q.answer(1, "No"), "first answer wins"),
        (lambda q: q.answer(2, "No"), "was cancelled"),
        (lambda q: q.answer(5, "Now"), "has expired"),
        (lambda q: q.cancel(3, asker="other"), "another session's"),
        (lambda q: q.ask("x" * 1201, session="s"), "limit is 1,200"),
        (lambda q: q.ask("Which?", session=" "), "session is empty"),
        (lambda q: q.ask("Which?", session="s", allow_text=False), "must allow text"),
        (lambda q: q.ask("Which?", session="s", options=list(map(str, range(25)))), "max_options is 24"),
        (lambda q: q.ask("Which?", session="s", expires="soon"), "cannot read the expiry"),
        (lambda q: q.ask("Which?", session="s", expires="2001-01-01"), "not in the future"),
    ],
)
def test_a_refusal_says_why_and_changes_nothing(questions, act, cause):
    before = questions.path.read_bytes()
    with pytest.raises((BadInput, Conflict), match=cause):
        act(questions)
    assert questions.path.read_bytes() == before


def test_expiry_in_every_spelling(in_zone):
    in_zone("JST-9")
    noon = datetime(2030, 1, 1, 12, tzinfo=UTC).timestamp()
    assert [read_expiry(text, 0) for text in ("+90m", "+1h 30m", "+1H30M", "+7d")] == [
        5400,
        5400,
        5400,
        7 * DAY,
    ]
    assert {
        read_expiry(text, 0) for text in ("2030-01-01T12:00Z", "2030-01-01 14:00+02:00", "2030-01-01T21:00")
    } == {noon}


@given(st.text("+-0123456789smhdwTZ:. ", max_size=24))
def test_any_expiry_is_in_the_future_or_refused(text):
    with suppress(BadInput):
        assert read_expiry(text, 1000) > 1000


def test_what_counts_as_a_repeat(questions, clock):
    start = "Should the nightly export, which takes three hours, " * 3

    def ask(text=f"{start}stay?", session="s", **more):
        return questions.ask(text, session=session, **more).id

    assert [ask(), ask(), ask(f"{start}go?"), ask(session="t"), ask(options=["Yes"])] == [8, 8, 9, 10, 11]
    assert [ask("One", key="k"), ask("Two", key="k"), ask("One", "t", key="k")] == [12, 12, 13]
    questions.cancel(9)
    assert ask(f"{start}go?") == 14
    clock.now += DAY
    assert ask() == 15


def test_asking_again_returns_the_answer_and_counts_as_reading_it(questions):
    questions.answer(questions.ask("Ship?", session="s").id, "Yes")
    assert questions.ask("Ship?", session="s").answer == "Yes"
    assert delivered(questions, "s") == ""


def test_the_asker_alone_is_told_once_of_answers_expiries_and_cancellations(questions, clock):
    ids = [
        questions.ask(text, session="s", expires=when).id
        for text, when in (("A?", "+1d"), ("B?", "+1m"), ("C?", "+1d"), ("D?", "+1d"))
    ]
    questions.answer(ids[0], "two\nlines")
    questions.cancel(ids[2])
    questions.cancel(ids[3], asker="s")
    questions.answer(6, "1")
    clock.now += 60
    assert delivered(questions, "t") == delivered(questions, "") == ""
    block = delivered(questions, "s")
    assert block.startswith("[deferred answers: 3]")
    assert all(part in block for part in ("two\nlines", "B?\nThis expired", "C?\nThis was cancelled"))
    assert delivered(questions, "s") == ""


def test_only_whole_answers_are_marked_and_only_once_written_out(questions):
    for letter in "東京":
        questions.answer(questions.ask(letter * 1200, session="s").id, letter * 2000)
    with pytest.raises(BrokenPipeError), questions.deliver("s"):
        raise BrokenPipeError
    assert ["東" * 2000 in delivered(questions, "s"), "京" * 2000 in delivered(questions, "s")] == [
        True,
        True,
    ]


def test_without_deliver_in_round_an_answer_waits_to_be_asked_for(questions, sample):
    configure(sample, {"deferred-questions": {"deliver_in_round": False}})
    assert delivered(questions, "s-8ZRLUFP8") == ""
    assert not questions.get(7).delivered
    assert questions.get(7, reader="s-8ZRLUFP8").delivered


def test_retention_spares_what_is_still_owed(questions, sample, clock):
    Sessions(sample).record("s", state=IDLE)
    questions.cancel(questions.ask("Untold?", session="s").id)
    clock.now += 31 * DAY
    questions.ask("New?", session="s")
    assert [item["id"] for item in stored(questions)["items"]] == [3, 4, 6, 7, 8, 9]


def test_an_answer_can_be_taken_back_until_something_may_have_read_it(questions, sample):
    questions.answer(3, "1")
    assert questions.take_back(3).state == "pending"
    with pytest.raises(AlreadyRead, match="has been read"):
        questions.take_back(1)
    Sessions(sample).record("ours", client="claude")
    questions.answer(questions.ask("Ours?", session="ours").id, "Yes")
    with holding(sample):
        assert questions.take_back(8).state == "pending"
        with pytest.raises(AlreadyRead, match="Nodecode may have read"):
            questions.take_back(7)


def test_a_note_is_an_answered_item_and_can_correct_or_forward(questions):
    note = questions.note("s-8ZRLUFP8", "Make it 5", corrects=7)
    assert (note.state, note.delivered, note.answer_from) == ("answered", 0, "operator")
    forwarded = questions.forward(7, "t")
    assert questions.board().follow_ups(questions.get(7)) == [note, forwarded]
    block = delivered(questions, "s-8ZRLUFP8")
    assert block.index("answered: 3") < block.index("corrects #7") < block.index("Make it 5")
    assert "How many retries?):\n> 3" in delivered(questions, "t")


def test_bad_items_and_unknown_members_are_kept(questions):
    ledger = stored(questions)
    ledger["items"][2] = {name: value for name, value in ledger["items"][2].items() if value} | {"extra": [1]}
    ledger["items"] += ["junk", {"id": 40, "question": 5}]
    questions.path.write_bytes(
        b"\xef\xbb\xbf" + json.dumps({**ledger, "more": 1}, indent=2).replace("\n", "\r\n").encode()
    )
    assert [bad.cause for bad in questions.board().bad] == ["it is not an object", "its question is not text"]
    questions.answer(3, "1")
    assert questions.ask("Next?", session="s").id == 41
    after = stored(questions)
    assert (after["more"], after["items"][2]["extra"], after["items"][7:9]) == (1, [1], ledger["items"][7:9])


def test_a_ledger_that_cannot_be_parsed_is_never_written_over(questions):
    questions.path.write_text('{"items": [')
    with pytest.raises(DamagedFile, match=r"questions\.json is not valid JSON"):
        questions.ask("Ship?", session="s")
    assert questions.path.read_text() == '{"items": ['


def test_taking_back_withdraws_what_followed_and_is_refused_past_the_deadline(questions, clock):
    questions.forward(7, "t")
    questions.note("s-8ZRLUFP8", "Make it 5", corrects=7)
    questions.take_back(7)
    assert delivered(questions, "t") == delivered(questions, "s-8ZRLUFP8") == ""
    late = questions.answer(questions.ask("Soon?", session="s", expires="+1h").id, "Yes")
    clock.now += 3600
    with pytest.raises(AlreadyRead, match="past its deadline"):
        questions.take_back(late.id)


def test_a_cancellation_is_kept_until_its_asker_is_told(questions, sample):
    configure(sample, {"deferred-questions": {"retention_days": 0}})
    questions.cancel(4)
    questions.ask("Another write?", session="t")
    assert "Which branch?\nThis was cancelled" in delivered(questions, "s-8ZRLUFP8")
