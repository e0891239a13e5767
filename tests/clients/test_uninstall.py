"""A celldeck that is missing or broken costs a real client at most a warning. Run with tests/clients/run."""

import json
import sys
from pathlib import Path

import pytest

from cells.agent.setup.commands import RELAY
from cells.governor import Governor
from cells.questions import Questions
from tests.clients.marks import only
from tests.clients.steps import Ours, Shell
from tests.support import CELLDECK, configure
from tests.support.connected import settings_files

pytestmark = pytest.mark.clients

ASK = Ours("deferred_questions", {"action": "request", "question": "Which day?"})


def replace_in_settings(client, old, new):
    for path, data in settings_files(client.user).items():
        if path.suffix in (".json", ".toml", ".yaml", ".js", ".py") and str(old).encode() in data:
            path.write_bytes(data.replace(str(old).encode(), str(new).encode()))


def script(path, text):
    path.parent.mkdir(exist_ok=True)
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


@pytest.mark.parametrize("state", ["uninstalled", "broken"])
def test_the_agent_works_on_without_us(client, tmp_path, state):
    client.connect()
    programs = tmp_path / "bin"
    replace_in_settings(client, Path(sys.executable).parent, programs)
    replace_in_settings(client, RELAY, tmp_path / "cells/agent/relay.py")
    if state == "broken":
        for name in ("celldeck", "celldeck-hook", Path(sys.executable).name):
            script(programs / name, "echo ImportError >&2; exit 3")
    requests = client.run("Count", Shell("echo $((6000 + 1234))"))
    assert len(requests) == 2
    assert "7234" in requests[1]


@only("codex")
@pytest.mark.parametrize("flags", [(), ("--project",)], ids=["user", "project"])
def test_codex_waits_for_a_slow_server_in_its_first_turn(client, home, tmp_path, flags):
    client.connect(*flags)
    slow = script(tmp_path / "bin/celldeck", f'sleep 1.5; exec {CELLDECK} "$@"')
    replace_in_settings(client, f'"{CELLDECK}"', f'"{slow}"')
    client.run("Ask", ASK)
    assert Questions(home).get(1).question == "Which day?"


@only("codex")
def test_codex_counts_a_call_once_when_the_user_and_the_project_are_connected(client, home):
    client.connect("--project")
    client.connect()
    client.run("Work", Shell("echo working"))
    assert [state.tool_calls for state in Governor(home).states()] == [1]


@only("gemini")
@pytest.mark.parametrize("flags", [(), ("--project",)], ids=["user", "project"])
def test_gemini_runs_our_tools_unasked_and_without_a_warning(client, home, capsys, flags):
    client.connect(*flags)
    client.run("Ask", ASK, command=client.interactive("-p", "Ask"))
    assert Questions(home).get(1).question == "Which day?"
    assert "deprecated" not in capsys.readouterr().out


@only("gemini")
@pytest.mark.parametrize("token", ["s3cret", ""], ids=["set", "unset"])
def test_gemini_gives_our_server_a_watchs_token(client, home, tmp_path, token):
    configure(home, {"fleet-policy": {"token_env": "MAIL_TOKEN"}})
    client.connect()
    seen = tmp_path / "seen"
    spy = script(tmp_path / "bin/celldeck", f'printf %s "$MAIL_TOKEN" > {seen}; exec {CELLDECK} "$@"')
    replace_in_settings(client, json.dumps(CELLDECK), json.dumps(str(spy)))
    if token:
        client.variables["MAIL_TOKEN"] = token
    client.run("Hello")
    assert seen.read_text() == token
