"""The hook as a process: it exits 0, says nothing when it fails, and starts quickly."""

import json
import subprocess
import sys

import pytest

from cells.home.faults import recent_faults
from cells.home.locks import locked
from cells.questions import Questions
from tests.support import CELLDECK_HOOK
from tests.support.agents import added_context, payload


def hook_process(home, event, *arguments, **options):
    data = event if isinstance(event, bytes) else json.dumps(event).encode()
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options
    return subprocess.run([CELLDECK_HOOK, *arguments, "--home", str(home.root)], input=data, **options)


@pytest.mark.parametrize(
    ("data", "client"),
    [
        (b"", "claude"),
        (b"\xff[", "codex"),
        (b"[" * 100_000, "gemini"),
        (b" " * (65 << 20), "claude"),
        (b'{"hook_event_name": "Stop"}', "claude"),
        (b"{}", "--nonsense"),
    ],
    ids=["empty", "not text", "deep", "huge", "no session", "wrong usage"],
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
    with locked(sample, "governor/s"):
        ran = hook_process(sample, payload("claude/UserPromptSubmit", prompt="deploy"), "claude")
    assert "Deploy notes" in added_context(json.loads(ran.stdout))
    assert "s.lock" in recent_faults(sample)[-1].message


def test_trying_the_hook_by_hand_does_not_make_the_caller_an_agent(sample):
    hook_process(sample, payload("claude/SessionStart"), "claude")
    check = "from cells.home import Home, require_operator; require_operator(Home.find())"
    assert subprocess.run([sys.executable, "-c", check]).returncode == 0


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
    assert "psutil" not in imported or "Start" in name
