"""Calls that a model makes from a script, as the newer ones do."""

import json

import pytest

from cells.agent.clients.codex.replay import TranscriptReader
from cells.agent.clients.codex.results import results_of
from cells.agent.clients.codex.scripts import first_call
from cells.agent.clients.codex.transcript import read_progress

MAKE = 'text(await tools.exec_command({cmd: "make"}))'
BAD_PATCH = "Script failed\nWall time 0.0 seconds\nOutput:\nScript error:\napply_patch verification failed"


def script(call_id, text):
    return {"type": "custom_tool_call", "call_id": call_id, "name": "exec", "input": text}


def output(call_id, text="Script completed"):
    return {"type": "custom_tool_call_output", "call_id": call_id, "output": [{"text": text}]}


def command(item_id, text, exit_code, status="failed"):
    item = {"type": "CommandExecution", "id": item_id, "command": ["/bin/bash", "-lc", text]}
    return {"type": "item_completed", "item": item | {"exit_code": exit_code, "status": status}}


def results(path, **members):
    event = {"hook_event_name": "Stop", "transcript_path": path} | members
    return [result for _, result in results_of(event)]


@pytest.mark.parametrize(
    "arguments",
    [
        r'{"cmd": "echo \"a\""}',
        r'{ workdir: "/", cmd : "echo \"a\"" }',
        """{cmd: 'echo "a"'}""",
        '{cmd: `echo "a"`}',
    ],
)
def test_a_command_is_read_however_it_is_quoted(arguments):
    assert first_call(f"await tools.exec_command({arguments})") == ("Bash", {"command": 'echo "a"'})


def test_a_command_that_is_computed_shows_as_its_tool(written):
    assert read_progress(written(script("a", "await tools.exec_command({cmd: line})"))).tool == "exec_command"


@pytest.mark.parametrize(
    ("left_running", "wait"),
    [
        (
            "Script running with cell ID 8\n",
            {"type": "function_call", "call_id": "b", "name": "wait", "arguments": '{"cell_id": "8"}'},
        ),
        ('Script completed\n{"session_id":59}', script("b", "await tools.write_stdin({session_id: 59})")),
    ],
)
def test_waiting_on_a_script_counts_as_its_command(written, left_running, wait):
    progress = read_progress(written(script("a", MAKE), output("a", left_running), wait))
    assert (progress.tool, progress.tool_since) == ("make", 1)


def test_the_calls_of_one_script_are_one_round(written):
    path = written(script("a", f"{MAKE}; {MAKE}"), command("exec-1", "make", 2))
    (result,) = results(path, hook_event_name="PostToolUse", tool_name="Bash", tool_use_id="exec-1")
    assert (result.failed, result.round, result.round_size) == (True, "a", 2)


def test_a_script_that_throws_is_a_failure_unless_its_call_was_counted(written):
    (result,) = results(written(script("a", "await tools.apply_patch('x')"), output("a", BAD_PATCH)))
    assert (result.tool, result.failed, result.output) == (
        "apply_patch",
        True,
        "apply_patch verification failed",
    )
    assert not results(
        written(script("a", MAKE), command("exec-1", "make", None, "declined"), output("a", BAD_PATCH))
    )


def test_a_tool_is_named_without_its_namespace(written):
    (result,) = results(written(), hook_event_name="PostToolUse", tool_name="collaborationwait_agent")
    assert result.tool == "wait_agent"


def test_a_replay_has_each_call_of_a_script(written):
    path = written(
        script("a", MAKE), command("exec-1", "make", 2), command("exec-2", "ls", 0, "completed"), output("a")
    )
    with open(path) as lines:
        rows = [json.loads(line) for line in lines]
    events = [
        event for _, event in TranscriptReader("s").events({"type": "turn_context", "payload": {}}, rows)
    ]
    assert [(event.arguments["command"], event.failed, event.round_size) for event in events] == [
        ("make", True, 2),
        ("ls", False, 2),
    ]
