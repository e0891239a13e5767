import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cells.governor import Governor, Prompt, ToolResult, read_lines
from cells.home import Busy
from cells.home.locks import locked
from cells.home.sessions import ENDED, SessionRecord, Sessions
from cells.home.tail import RawLine
from tests.support import configure

FAILURE = ToolResult("Bash", {"command": "make test"}, "private output", True, 2)


@pytest.fixture
def governor(sample):
    return Governor(sample)


def fail(governor, session="s", times=3, **options):
    for _ in range(times):
        governor.observe(session, FAILURE, **options)


def test_a_trip_and_each_recovery_is_a_line_without_the_agents_text(governor):
    governor.observe("s", Prompt("private goal"))
    for attempt in range(2):
        fail(governor, times=4)
        governor.observe("s", ToolResult("Read", {"file_path": f"{attempt}.py"}))
    theirs, *_, tripped, recovered = lines = [
        json.loads(line) for line in governor.report_path.read_text().splitlines()
    ]
    assert [line["event"] for line in lines[3:]] == ["tripped", "recovered"] * 2
    assert list(tripped) == [*theirs, "signal", "reason", "hints"]
    assert (tripped["at"], tripped["hints"], recovered["recovered_without_help"]) == (
        "2027-01-02T10:05:00.000Z",
        ["Bash(make test)"] * 3,
        2,
    )
    assert "private" not in governor.report_path.read_text()


def test_a_subagent_is_counted_apart_and_an_ended_session_is_not_stuck(governor, sample):
    fail(governor, times=2)
    fail(governor, agent="helper")
    assert [(state.session, state.agent) for state in governor.stuck()] == [("s", "helper")]
    Sessions(sample).record("s", state=ENDED)
    assert governor.stuck() == []


def test_the_operators_goal_outlives_prompts_and_a_reset(governor):
    governor.set_goal("s", "Mine")
    governor.observe("s", Prompt("Theirs"))
    fail(governor)
    fail(governor, "t")
    assert governor.reset("s") == 1
    assert (governor.state("s").goal, [state.session for state in governor.stuck()]) == ("Mine", ["t"])
    assert (governor.reset(), governor.states()) == (2, [])


def test_old_sessions_are_pruned(governor, clock):
    fail(governor, "old")
    os.utime(governor.states_path / "old.json", (0, 0))
    clock.now += 86400
    fail(governor, "new")
    assert [state.session for state in governor.states()] == ["new"]


def test_bad_lines_are_named_and_hide_nothing(governor):
    good = governor.report_path.read_bytes().splitlines()[0]
    governor.report_path.write_bytes(
        b"\xef\xbb\xbf" + good + b"\r\n\r\n{oops\n[]\n\xff\n" + b"x" * 1_100_000 + b"\n" + good + b'\n{"at'
    )
    lines = governor.report.last(99)
    assert [line.event for line in lines] == ["tripped", *["skipped"] * 4, "tripped"]
    assert "limit of 1 MB" in lines[4].detail
    assert lines == governor.report.after(0, 99)


anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text(max_size=5), lambda inner: st.lists(inner, max_size=2)
)


@given(
    st.dictionaries(
        st.sampled_from(["at", "event", "session", "hints", "reason", "rounds"]),
        anything | st.just("0001-01-01"),
    )
)
def test_any_object_is_one_report_line(members):
    assert len(list(read_lines([RawLine(0, 1, json.dumps(members).encode())]))) == 1


def ends(governor):
    return [(line.event, line.detail) for line in governor.report.last(99)[3:] if line.event != "tripped"]


@pytest.mark.parametrize(
    ("ending", "by"),
    [
        (lambda governor: governor.observe("s", Prompt("Stop that")), "a new prompt"),
        (lambda governor: governor.reset("s"), "a reset"),
        (lambda governor: governor.reset(), "a reset"),
        (lambda governor: governor.end("s"), "the session's end"),
    ],
)
@pytest.mark.parametrize("agent", ["", "helper"])
def test_every_trip_ends_in_the_report_and_says_how(governor, ending, by, agent):
    fail(governor, agent=agent)
    ending(governor)
    ending(governor)
    assert ends(governor) == [("cleared", f"{agent and 'subagent: '}by {by}")]
    assert governor.stuck() == []


def test_a_trip_ends_with_its_subagent_or_after_a_week_of_silence(governor, clock):
    fail(governor, agent="helper")
    governor.forget("s", "helper")
    fail(governor, "killed")
    os.utime(governor.states_path / "killed.json", (0, 0))
    clock.now += 86400
    fail(governor, "new", times=1)
    assert ends(governor) == [
        ("cleared", "subagent: by the subagent's end"),
        ("cleared", "by a week of silence"),
    ]


def test_a_subagents_trip_is_announced_once_though_a_console_reads_its_line(governor, sample):
    configure(sample, {"celldeck": {"notify_command": ["true"]}})
    fail(governor, agent="helper")
    governor.announce(governor.report.last(1)[0], SessionRecord("s"))
    assert len(list(sample.own("announced").iterdir())) == 1


def test_an_event_that_comes_twice_counts_once_and_has_the_packet_both_times(governor):
    due = [governor.observe("s", FAILURE, key=key).packet_due for key in "aabbccb"]
    assert due == [False, False, False, False, True, True, False]
    assert governor.state("s").tool_calls == 3
    assert [line.event for line in governor.report.last(99)[3:]] == ["tripped"]


def test_a_packet_that_could_not_be_given_stays_due(governor):
    fail(governor, times=2)
    in_round = FAILURE._replace(round="r")
    governor.observe("s", in_round, can_speak=False)
    assert governor.observe("s", in_round).packet_due
    assert not governor.observe("s", in_round).packet_due


def test_a_whole_round_gets_one_verdict(governor):
    fail(governor, times=2)
    results = [(key, FAILURE._replace(round="r", round_size=2)) for key in "ab"]
    verdict = governor.observe_all("s", results)
    assert (verdict.change, verdict.packet_due, verdict.state.tool_calls) == ("tripped", True, 4)


def test_a_session_never_waits_for_another(governor, sample):
    other = Governor(replace(sample, lock_wait=0))
    with locked(sample, "governor/s"), ThreadPoolExecutor() as pool:
        assert pool.submit(other.observe, "t", FAILURE).result().state.tool_calls == 1
        assert isinstance(pool.submit(other.observe, "s", FAILURE).exception(), Busy)


def test_parallel_calls_of_many_sessions_are_all_counted(governor, sample):
    with ThreadPoolExecutor(8) as pool:
        list(
            pool.map(
                lambda n: Governor(sample).observe(f"s{n // 10}", ToolResult("Read", {"n": n})), range(60)
            )
        )
    assert [state.tool_calls for state in governor.states()] == [10] * 6


def test_a_followed_failure_is_stored_and_a_damaged_one_is_named(governor):
    governor.observe("s", ToolResult("Bash", {"command": "go test"}, "--- FAIL: TestA (0.1s)"))
    assert [failure.name for failure in governor.state("s").failures] == ["TestA"]
    (governor.states_path / "s.json").write_text('{"failures": [["a", "a", "many"]]}')
    assert "wrong shape" in str(governor.survey()[1][0])
    assert (governor.reset(), governor.survey()) == (1, ([], []))


def test_a_tripped_state_with_no_mark_is_found_before_and_after_the_marks_are_made(governor):
    fail(governor)
    shutil.rmtree(governor.tripped_path)
    assert [state.session for state in governor.stuck()] == ["s"]
    fail(governor, "new", times=1)
    assert sorted(os.listdir(governor.tripped_path)) == ["all-marked", "s.json"]
    assert [state.session for state in governor.stuck()] == ["s"]
    governor.end("s")
    assert os.listdir(governor.tripped_path) == ["all-marked"]
