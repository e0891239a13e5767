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
    ruled_out,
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


def edit(number, path="cart.py"):
    return ToolResult("Edit", {"file_path": path, "new_string": str(number)}, "updated")


def reply(name, *results):
    return [result._replace(round=name, round_size=len(results)) for result in results]


def after_each_edit(*checks):
    return [event for number, check in enumerate(checks) for event in (edit(number), check)]


def failing(*names):
    """A pipe makes it exit 0."""
    return ok("pytest | tail", "".join(f"FAILED tests/test_cart.py::{name} - boom\n" for name in names))


def query(number, error=""):
    return ToolResult("mcp__db__query", {"n": number}, error, failed=bool(error))


def refused(number):
    return edit(number)._replace(
        output=f"String to replace not found in file.\nString: {number}", failed=True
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
    **{
        f"temporary files in {folder}": (
            [ok("./export", f"wrote nothing to {folder}/tmp{name}/out") for name in ("k3x", "p_9", "zzq")],
            (3, "repeat"),
        )
        for folder in ("/tmp", "/var/folders/zq/n8_x1c0000gn/T")
    },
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
    "parallel failures": (reply("1", bad("a"), bad("b"), bad("c"), bad("d")), None),
    "parallel failures after a Round": ([Round(), bad("a"), bad("b"), bad("c")], None),
    "parallel twins": (reply("1", ok("ls"), ok("ls"), ok("ls")), None),
    "three failed rounds": ([bad("a"), bad("b"), *reply("3", bad("c"), bad("d"))], (4, "errors")),
    "a round that ends well": ([bad("a"), bad("b"), *reply("3", bad("c"), ok("d"))], None),
    "a round that begins well": ([*reply("1", ok("a"), bad("b")), bad("c"), bad("d")], None),
    "cancelled siblings": ([bad("a")._replace(not_run=True)] * 5, None),
    "a retry with only reading between": (
        [bad("a"), ok("cat x"), bad("a"), ok("cat y"), bad("a")],
        (5, "repeat"),
    ),
    "one test, edit after edit": (after_each_edit(*[failing("test_a")] * 4), (8, "failure")),
    "one test among others": (
        after_each_edit(*(failing("test_a", f"test_{n}") for n in range(4))),
        (8, "failure"),
    ),
    "a different test each time": (after_each_edit(*(failing(f"test_{n}") for n in range(9))), None),
    "fewer tests each time": (
        after_each_edit(*(failing(*(f"test_{n}" for n in range(left))) for left in range(9, 0, -1))),
        None,
    ),
    "a test that passes between": (after_each_edit(*[failing("test_a"), failing()] * 5), None),
    "a test run in several ways": (
        [failing("test_a")._replace(arguments={"command": f"t {n}"}) for n in range(9)],
        None,
    ),
    "a failure that a file only quotes": (
        after_each_edit(*[failing("test_a")._replace(tool="Read")] * 5),
        None,
    ),
    "edits by the shell": (
        [event for n in range(4) for event in (ok(f"sed -i s/a/{n}/ x.py"), failing("test_a"))],
        (8, "failure"),
    ),
    "one error on moving lines": (
        after_each_edit(*(bad("./run", f"x.sh: line {n}: boom") for n in range(4))),
        (8, "failure"),
    ),
    "a different error each time": (
        after_each_edit(*(bad("./run", f"case {n} broke") for n in range(9))),
        None,
    ),
    "an edit that never applies": (
        [event for n in range(4) for event in (refused(n), ok(f"cat {n}"))],
        (7, "failure"),
    ),
    "edits that apply at the second try": (
        [event for n in range(9) for event in (refused(n), edit(n))],
        None,
    ),
    "a tool that is down": (
        [event for n in range(4) for event in (query(n, "HTTP 401"), ok(f"cat {n}"))],
        (7, "failure"),
    ),
    "a tool that sometimes works": (
        [event for n in range(9) for event in (query(n, "no rows"), query(-n))],
        None,
    ),
    "a job that is running": ([ToolResult("BashOutput", {"id": 1}, "<status>running</status>")] * 6, None),
    "a job that has ended": (
        [ToolResult("BashOutput", {"id": 1}, "<status>done</status>")] * 3,
        (3, "repeat"),
    ),
    "checks that are pending": ([bad("gh pr checks 7", "build pending", 8)] * 6, None),
    "a live process and its log": ([ok("ps -p 7", "7 node"), ok("tail build.log")] * 6, None),
    "a loop with a sleep": ([edit(1), ok("sleep 2"), bad("curl x")] * 3, (9, "cycle")),
    "a restart with a sleep": ([ok("pkill node; node app & sleep 2"), ok("curl x", "500")] * 3, (6, "cycle")),
    "a test after a sleep": ([ok("sleep 2; npm test | tail")] * 3, (3, "repeat")),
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


events = st.lists(
    st.sampled_from([*LOOP, ok("ls"), edit(1), failing("test_a"), Round(), ProviderError(), Prompt("go")]),
    max_size=40,
)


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


def test_the_packet_names_the_failure_and_what_was_changed_for_it():
    events = [
        edit(0, "before.py"),
        failing("test_a"),
        edit(1, "tax.py"),
        *after_each_edit(*[failing("test_a")] * 3),
    ]
    assert packet(verdicts(events)[-1].state, 0).splitlines()[:4] == [
        "[escalation governor: the same failure 4 times, with edits between]",
        "Goal: not stated",
        "The failure: test_a",
        "Changed for it: Edit(tax.py), Edit(cart.py)",
    ]


def test_a_failures_trip_outlasts_edits_and_its_packet_comes_only_with_the_failure():
    found = verdicts(after_each_edit(*[failing("test_a")] * 5, ok("pytest -k a", "1 passed")))
    assert [(n, v.change) for n, v in enumerate(found, 1) if v.change] == [(8, "tripped"), (12, "recovered")]
    assert [n for n, v in enumerate(found, 1) if v.packet_due] == [8, 10]


def test_a_failures_trip_ends_once_the_agent_has_moved_on():
    found = verdicts([*after_each_edit(*[failing("test_a")] * 4), *(ok(f"cat {n}") for n in range(21))])
    assert found[-1].change == "recovered"


def test_dead_ends_outlast_prompts_and_go_when_the_call_succeeds():
    events = [
        bad("make a"),
        bad("make b"),
        Prompt("next"),
        *(ok(f"cat {n}") for n in range(30)),
        ok("make b"),
    ]
    assert ruled_out(verdicts(events)[-1].state) == ["Bash(make a): failed (exit 1): boom"]


def test_edits_that_fixed_nothing_are_a_dead_end():
    state = verdicts([*after_each_edit(*[failing("test_a")] * 4), Prompt("next")])[-1].state
    assert ruled_out(state)[-1] == "Edit(cart.py): did not fix test_a"


def test_only_the_latest_dead_ends_are_kept():
    dead_ends = ruled_out(verdicts([bad(f"make {n}") for n in range(50)])[-1].state)
    assert (len(dead_ends), dead_ends[-1]) == (20, "Bash(make 49): failed (exit 1): boom")


def test_a_step_leaves_its_state_as_it_was():
    state = State()
    step(state, bad("a"), limits())
    assert state == State()
