import pytest
from hypothesis import given
from hypothesis import strategies as st

from cells.governor import (
    CycleSettings,
    GovernorSettings,
    Limits,
    Prompt,
    ProviderError,
    Round,
    State,
    ToolResult,
    step,
)
from cells.governor.packet import packet


def limits(**settings):
    return Limits(GovernorSettings(**settings), CycleSettings())


def ok(command, output="fine"):
    return ToolResult("Bash", {"command": command}, output)


def bad(command, output="boom", code=1):
    return ToolResult("Bash", {"command": command}, output, True, code)


def verdicts(events, state=None, **settings):
    found = []
    for event in events:
        found.append(step(found[-1].state if found else state or State(), event, limits(**settings)))
    return found


def trip(events, **settings):
    """The number of the event that trips, from 1, and the signal."""
    return next(
        ((n, v.state.signal) for n, v in enumerate(verdicts(events, **settings), 1) if v.change == "tripped"),
        None,
    )


LOOP = [
    ToolResult("Read", {"path": "a"}, "text"),
    ToolResult("Edit", {"path": "a"}, "no match", True),
    bad("pytest"),
]
NOISY = [
    "1 failed in 0.31s, pid 4411, at 2030-01-01T10:00:01Z",
    "1 failed in 12.9s, pid 907, at 2030-01-01T10:02:11Z",
    "1 failed in 1m 3s, pid 12, at 2030-01-02T00:00:00Z",
]
CASES = {
    "three errors": ([bad("a"), bad("b"), bad("c")], (3, "errors")),
    "silent failures": ([bad("false", ""), bad("exit 1", ""), bad("test -f x", "")], (3, "errors")),
    "a success between": ([bad("a"), bad("b"), ok("c"), bad("d")], None),
    "empty searches": ([bad("grep a x", ""), bad("cd y && rg b", ""), bad("ls | grep -c c", "0")], None),
    "broken searches": ([bad(f"grep {word} x", "No such file", 2) for word in "abc"], (3, "errors")),
    "stopped by the user": ([bad(name)._replace(stopped=True) for name in "abc"], None),
    "a repeat that succeeds": ([ok("ls")] * 3, (3, "repeat")),
    "a repeat with noise": ([ok("make", output) for output in NOISY], (3, "repeat")),
    "polling that moves": ([ok("status", f"{n}% done, {n} of 90 files") for n in range(20)], None),
    "polling that fails and moves": ([bad("checks", f"{n} pending", 8) for n in range(20)], None),
    "counts that look like noise": (
        [
            ok("poll", text.format(n))
            for text in ("{}00000000", "timesteps: {}", "remaining: {} seconds")
            for n in (11, 14, 19)
        ],
        None,
    ),
    "wrapped searches": (
        [
            bad("git -C x grep a", ""),
            bad("LC_ALL=C timeout 9 rg b", ""),
            bad("echo ==; grep 'c|d' x", "=="),
            bad("y"),
        ],
        None,
    ),
    "waiting": ([ok("sleep 5 && status")] * 6 + [ok("sleep 5"), ok("status")] * 6, None),
    "a waiting tool": ([ToolResult("TaskOutput", {"id": 1, "block": True}, "running")] * 6, None),
    "a cycle": (LOOP * 3, (9, "cycle")),
    "edits that differ": ([event for n in range(9) for event in (ok(f"edit {n}"), bad("pytest"))], None),
    "an outage": ([ProviderError()] * 3, (3, "provider")),
    "rounds": ([Round()] * 12, (12, "rounds")),
    "a new prompt": (
        [bad("a"), bad("b"), Prompt("go"), bad("c"), ok("x"), ok("x"), Prompt("go"), ok("x")],
        None,
    ),
}


@pytest.mark.parametrize(("events", "expected"), CASES.values(), ids=CASES)
def test_what_trips(events, expected):
    assert trip(events) == expected


events = st.lists(st.sampled_from([*LOOP, ok("ls"), Round(), ProviderError(), Prompt("go")]), max_size=40)


@given(events)
def test_four_zeros_never_trip(events):
    assert trip(events * 3, consecutive_errors=0, repeat_calls=0, api_errors=0, no_progress_rounds=0) is None


@given(events)
def test_each_trip_is_counted_once_and_recovers_at_most_once(events):
    found = verdicts([*events, Round()])
    changes = [verdict.change for verdict in found if verdict.change]
    assert found[-1].state.escalations == changes.count("tripped")
    assert "recoveredrecovered" not in "".join(changes)


def test_a_success_that_is_part_of_the_loop_does_not_clear_it():
    found = verdicts([*LOOP * 4, ok("something else")])
    assert [(n, v.change) for n, v in enumerate(found, 1) if v.change] == [(9, "tripped"), (13, "recovered")]
    assert found[-1].state.recovered_without_help == 1


def test_the_packet_is_due_once_a_round_and_again_in_the_next_request():
    events = [bad("a"), bad("b"), Round(), bad("c"), bad("d"), Round(), bad("e"), ok("f"), Round()]
    due = [number for number, verdict in enumerate(verdicts(events), 1) if verdict.packet_due]
    assert due == [4, 6, 7]


def test_the_packet():
    failure = bad("deploy --token hunter22", "log\nError: password=hunter22 is wrong\nbye", 2)
    state = verdicts(
        [Prompt("Ship it with key sk-abcdefghijklmnop"), Prompt("later"), ok("ls"), *[failure] * 3]
    )[-1].state
    assert packet(state, 2).splitlines()[:5] == [
        "[escalation governor: 3 consecutive tool errors]",
        "Goal: Ship it with key ***",
        "Attempts, oldest first:",
        *["- Bash(deploy --token ***): failed (exit 2): Error: password=*** is wrong"] * 2,
    ]
    assert "subagent or a stronger model" in packet(state, 0)
    assert "hunter22" not in repr(state)


def test_an_outage_does_not_blame_the_approach():
    text = packet(verdicts([ProviderError()] * 3)[-1].state, 12)
    assert "outage" in text
    assert "subagent" not in text
