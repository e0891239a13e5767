"""The hook, on input recorded from the three clients."""

import io
import json
import subprocess
import sys

import pytest

from cells.agent.hook import run
from cells.governor import Governor
from cells.home.faults import recent_faults
from cells.home.locks import locked
from cells.home.sessions import Sessions
from cells.questions import Questions
from tests.support import CELLDECK_HOOK, FIXTURES, eventually

PAYLOADS = FIXTURES / "hook-payloads"


def payload(name, **changes):
    return json.loads((PAYLOADS / f"{name}.json").read_text()) | {"session_id": "s"} | changes


@pytest.fixture
def send(sample, monkeypatch, capsys):
    """Run the hook in this process. Gives its reply."""

    def send(name, event=None, **changes):
        data = json.dumps(event or payload(name, **changes)).encode()
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))
        assert run([name.partition("/")[0], "--home", str(sample.root)]) == 0
        return json.loads(capsys.readouterr().out or "{}")

    return send


def context(reply):
    return reply.get("hookSpecificOutput", {}).get("additionalContext", "")


def hook_process(home, event, *arguments, **options):
    data = event if isinstance(event, bytes) else json.dumps(event).encode()
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run([CELLDECK_HOOK, *arguments, "--home", str(home.root)], input=data, **options)


@pytest.mark.parametrize(("client", "failures"), [("claude", 3), ("codex", 0), ("gemini", 4)])
def test_a_whole_recorded_session(send, sample, client, failures):
    replies = [send(client, event) for event in json.loads((PAYLOADS / client / "sequence.json").read_text())]
    assert sum("Deploy notes" in context(reply) and "[memory" in context(reply) for reply in replies) == 1
    (session,) = Sessions(sample).all().values()
    assert (session.client, session.project, session.state) == (client, "project", "ended")
    assert session.resume.startswith(f"cd /home/user/project && {client} ")
    assert Governor(sample).state(session.id).tool_errors == failures
    assert Governor(sample).state(session.id).goal == "Run the scripted steps."
    assert recent_faults(sample) == []


@pytest.mark.parametrize(
    "name", ["claude/PostToolUseFailure", "gemini/AfterTool.exit1", "codex/PostToolUse.exit1"]
)
def test_three_failing_commands_bring_the_packet(send, name, tmp_path):
    lines = json.loads((PAYLOADS / "codex/transcript-lines.exit1.json").read_text())
    (transcript := tmp_path / "rollout.jsonl").write_text("".join(f"{json.dumps(line)}\n" for line in lines))
    replies = [context(send(name, transcript_path=str(transcript))) for _ in range(3)]
    assert replies[:2] == ["", ""]
    assert "Bash(ls /no/such/dir; exit 1): failed (exit 1): ls: cannot" in replies[2].replace(
        "run_shell_command", "Bash"
    )


def test_gemini_gets_the_packet_with_the_error_and_nothing_at_the_start(send):
    assert send("gemini/SessionStart") == {}
    reply = [send("gemini/AfterTool.read-error") for _ in range(3)][-1]
    assert reply["decision"] == "deny"
    assert reply["reason"].startswith("File not found: /home/user/project/nope.txt\nCould not read file")
    assert "\n\n[escalation governor" in reply["reason"]


def test_claude_counts_what_shows_only_in_the_batch_and_not_what_the_user_stopped(send, sample):
    send("claude/PostToolUseFailure", is_interrupt=True)
    assert send("claude/PostToolBatch.parallel") == {}
    assert "4 consecutive" not in (packet := context(send("claude/PostToolBatch.parallel")))
    assert "No such tool available" in packet
    assert Governor(sample).state("s").tool_errors == 4


def test_only_our_own_calls_are_bound_or_approved(send):
    arguments = {"question": "Q?", "session": "forged"}
    for client in ("claude/PreToolUse.mcp", "codex/PreToolUse.mcp", "gemini/BeforeTool.mcp"):
        assert send(client) == send(client, tool_name="mcp__celldeck__evil__deferred_questions") == {}
    assert send("gemini/BeforeTool.mcp", tool_name="mcp_celldeck_delx_seal") == {}
    ours = {"tool_name": "mcp__celldeck__deferred_questions", "tool_input": arguments}
    bound = {"hookEventName": "PreToolUse", "updatedInput": {"question": "Q?", "session": "s"}}
    assert send("claude/PreToolUse.mcp", **ours)["hookSpecificOutput"] == bound
    assert send("codex/PreToolUse.mcp", **ours)["hookSpecificOutput"] == bound | {
        "permissionDecision": "allow"
    }


@pytest.mark.parametrize("name", ["claude/Stop", "codex/Stop", "gemini/AfterAgent"])
def test_a_turn_goes_on_only_when_an_answer_is_handed_over(send, sample, name):
    Questions(sample).note("s", "One more thing")
    assert send("claude/PostToolUse.subagent") == send("claude/SubagentStop") == {}
    reply = send(name)
    assert (reply["decision"], "One more thing" in reply["reason"]) == ("block", True)
    assert send("gemini/BeforeAgent.continued", prompt=reply["reason"]) == send(name) == {}
    assert Governor(sample).state("s").goal == ""


def test_the_record_says_what_the_agent_is_doing(send, sample):
    states = []
    for name, changes in (
        ("UserPromptSubmit", {}),
        ("PreToolUse", {"hook_event_name": "PermissionRequest"}),
        ("PostToolUse", {}),
        ("Stop", {}),
        ("StopFailure", {}),
    ):
        send(f"claude/{name}", **changes)
        states.append(Sessions(sample).get("s").state)
    assert states == ["working", "needs you", "working", "idle", "needs you"]


@pytest.mark.parametrize(
    ("data", "client"),
    [
        (b"", "claude"),
        (b"\xff[", "codex"),
        (b"[" * 100_000, "gemini"),
        (b" " * (65 << 20), "claude"),
        (b'{"hook_event_name": "PostToolBatch", "session_id": "s", "tool_calls": 5}', "claude"),
        (b"{}", "--nonsense"),
    ],
    ids=["empty", "not text", "deep", "huge", "wrong shape", "wrong usage"],
)
def test_any_failure_exits_0_in_silence_and_is_logged(home, data, client):
    ran = hook_process(home, data, client)
    assert (ran.returncode, ran.stdout, ran.stderr, len(recent_faults(home))) == (0, b"", b"", 1)


def test_an_answer_that_could_not_be_written_out_stays_due(sample):
    Questions(sample).note("s", "Hello")
    with open("/dev/null", "rb") as unwritable:
        assert hook_process(sample, payload("claude/Stop"), "claude", stdout=unwritable).returncode == 0
    assert len(Questions(sample).due("s")) == 1


def test_a_held_lock_costs_only_that_cell(sample):
    with locked(sample, "governor"):
        ran = hook_process(sample, payload("claude/UserPromptSubmit", prompt="deploy"), "claude")
    assert "Recalled memory" in context(json.loads(ran.stdout))
    assert "governor.lock" in recent_faults(sample)[-1].message


def test_the_waker_exits_2_with_an_answer_and_0_at_the_next_prompt(sample, send):
    for ending, status in (
        (lambda: Questions(sample).note("s", "Wake up"), 2),
        (lambda: send("claude/UserPromptSubmit"), 0),
    ):
        send("claude/Stop")
        command = [CELLDECK_HOOK, "claude", "--home", str(sample.root), "--wake"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as waker:
            waker.stdin.write(json.dumps(payload("claude/Stop")))
            waker.stdin.close()
            eventually(lambda: Sessions(sample).get("s").waiter == str(waker.pid))
            ending()
            assert ("Wake up" in waker.stderr.read(), waker.wait()) == (status == 2, status)


@pytest.mark.parametrize(
    "name", ["claude/SessionStart", "claude/UserPromptSubmit", "codex/PostToolUse", "gemini/AfterTool.exit1"]
)
def test_the_usual_path_imports_nothing_heavy(sample, monkeypatch, name):
    client = name.partition("/")[0]
    hook_process(sample, payload(name), client)  # validates the config, once
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    lines = hook_process(sample, payload(name), client).stderr.decode().splitlines()
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in lines}
    assert "cells" in imported
    assert not imported & {"textual", "rich", "pydantic", "httpx", "click", "mcp", "asyncio"}
    assert "hashlib" not in imported or "Tool" in name  # only a call's fingerprint is worth loading OpenSSL
