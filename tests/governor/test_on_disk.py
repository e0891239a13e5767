import json
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cells.governor import Governor, Prompt, ToolResult
from cells.governor.replay import replay
from cells.governor.report import read_lines
from cells.home import Refusal
from cells.home.sessions import ENDED, Sessions
from cells.home.tail import RawLine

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


def test_old_sessions_are_pruned(governor):
    fail(governor, "old")
    os.utime(governor.states_path / "old.json", (0, 0))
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


def write_lines(path, rows):
    path.write_text("\ufeff" + "\r\n\r\n".join(map(json.dumps, rows)))
    return path


def test_replaying_runs(governor, tmp_path):
    calls = [{"tool": "x", "arguments": {"n": n}, "result": "no", "failed": n > 0} for n in range(5)]
    path = write_lines(tmp_path / "runs", [{"id": "a", "calls": calls}, {"id": 2, "calls": []}])
    assert [run[:4] for run in replay(path, governor.limits)] == [
        ("a", True, 4, "3 consecutive tool errors"),
        (2, False, None, None),
    ]
    with pytest.raises(Refusal, match=r"line 1 of .* is neither a run"):
        list(replay(write_lines(path, [{"calls": []}]), governor.limits))


def test_replaying_a_claude_code_transcript(governor, tmp_path):
    def turn(number, text):
        use = {"type": "tool_use", "id": f"t{number}", "name": "Bash", "input": {"command": f"make {number}"}}
        result = {"type": "tool_result", "tool_use_id": f"t{number}", "content": text, "is_error": True}
        return [
            {"type": kind, "sessionId": "s", "message": {"content": [block]}}
            for kind, block in (("assistant", use), ("user", result))
        ]

    prompt = {"type": "user", "sessionId": "s", "message": {"content": "Try again"}}
    rows = [{"type": "summary"}, *turn(1, "Exit code 2"), *turn(2, "Exit code 2"), prompt]
    rows += [
        row
        for n, text in enumerate(["boom", "The user doesn't want to proceed", "boom", "boom"], 3)
        for row in turn(n, text)
    ]
    assert [run[:3] for run in replay(write_lines(tmp_path / "t", rows), governor.limits)] == [("s", True, 6)]
