"""The relay and the server that takes its events."""

import json
import subprocess
import sys
import threading

import pytest

from cells.agent import relay
from cells.agent.serving import event_server
from cells.agent.serving.event_server import EventServer
from cells.governor import Governor
from cells.home.sockets import listen_at
from cells.questions import Questions
from tests.support import CELLDECK_HOOK, configure
from tests.support.agents import added_context


@pytest.fixture
def relayed(agent, tmp_path):
    """Send an event through the relay. Gives the reply, and whether the whole hook had to run."""
    trace = tmp_path / "ran the hook"
    hook = tmp_path / "hook"
    hook.write_text(f'#!/bin/sh\ntouch "{trace}"\nexec "{CELLDECK_HOOK}" "$@"\n')
    hook.chmod(0o700)

    def send(name, **changes):
        trace.unlink(missing_ok=True)
        folder, pid = agent.home.private("sockets"), str(agent.process.pid)
        command = [
            sys.executable,
            "-I",
            "-S",
            relay.__file__,
            folder,
            pid,
            hook,
            "claude",
            "--home",
            agent.home.root,
        ]
        data = json.dumps(agent.event(name, **changes))
        ran = subprocess.run(
            command, input=data, env=agent.hook_environment(), capture_output=True, text=True
        )
        assert (ran.returncode, ran.stderr) == (0, "")
        return json.loads(ran.stdout or "{}"), trace.exists()

    return send


@pytest.fixture
def server(agent):
    server = EventServer(agent.home, agent.process.pid)
    with server.running():
        yield server


def socket_path(agent):
    return agent.home.private("sockets", relay.socket_name(agent.process.pid))


def test_with_no_server_the_hook_does_the_work(relayed):
    reply, ran_the_hook = relayed("claude/SessionStart")
    assert ("Deploy notes" in added_context(reply), ran_the_hook) == (True, True)


def test_the_server_gives_the_same_reply_and_sees_an_edit_of_the_config_at_once(relayed, server, sample):
    reply, ran_the_hook = relayed("claude/SessionStart")
    assert ("Deploy notes" in added_context(reply), ran_the_hook) == (True, False)
    configure(sample, {"nachos": {"enabled": False}})
    assert relayed("claude/SessionStart") == ({}, False)


def test_an_answer_is_handed_over_by_the_hooks_own_process_once(relayed, server, sample):
    Questions(sample).note("s", "Hello")
    reply, ran_the_hook = relayed("claude/PostToolBatch", padding="x" * 300_000)
    assert ("Hello" in added_context(reply), ran_the_hook) == (True, True)
    assert relayed("claude/PostToolBatch") == ({}, False)
    assert Governor(sample).state("s").tool_calls == 1


def test_a_server_from_before_an_upgrade_takes_no_events(relayed, server):
    server._edition = (0, 0)
    assert relayed("claude/PostToolBatch") == ({}, True)


def test_a_suspended_server_does_not_hold_the_agent(relayed, agent, sample):
    with listen_at(socket_path(agent)):
        assert relayed("claude/PostToolBatch") == ({}, True)
    assert Governor(sample).state("s").tool_calls == 1


def test_an_event_counts_once_when_the_server_dies_after_counting_it(relayed, agent, sample):
    def count_and_die(listener):
        with listener.accept()[0] as connection:
            connection.sendall(relay.GREETING)
            relay.receive(connection)
            agent.send("claude/PostToolBatch")

    with listen_at(socket_path(agent)) as listener:
        threading.Thread(target=count_and_die, args=[listener], daemon=True).start()
        assert relayed("claude/PostToolBatch") == ({}, True)
    assert Governor(sample).state("s").tool_calls == 1


def test_one_server_keeps_only_its_latest_sessions_warm(relayed, server, monkeypatch):
    monkeypatch.setattr(event_server, "WARM_SESSIONS", 2)
    for session in "abc":
        assert relayed("claude/PostToolBatch", session_id=session) == ({}, False)
    assert [session for session, _ in server._warm] == ["b", "c"]
