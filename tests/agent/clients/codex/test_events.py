"""Codex's hooks, in a session that has no daemon."""

import pytest

from cells.agent import Agents, Waits
from cells.agent.clients.codex import host
from cells.requests import DENY, Decision, console_open


def row(agent):
    return Agents(agent.home).get("s")


def test_with_a_console_open_the_hook_takes_a_decision(agent):
    with console_open(agent.home):
        wait, reply = agent.ask("codex/PermissionRequest.patch")
        assert wait.text == "Edit /home/dev/outside.txt"
        Waits(agent.home).decide(wait, Decision(DENY, "Stay inside"))
    assert reply()["hookSpecificOutput"]["decision"] == {"behavior": "deny", "message": "Stay inside"}


def test_with_no_console_the_dialog_is_listed_until_its_own_call_ends(agent):
    assert agent.send("codex/PermissionRequest.bash") == {}
    agent.send("codex/PostToolUse", tool_input={"command": "ls"})
    assert [request.answerable for request in row(agent).requests] == [False]
    agent.send("codex/PostToolUse", tool_input={"command": "touch a.txt"})
    assert row(agent).state == "working"


def test_escape_leaves_it_idle_with_nothing_on_the_board(agent):
    agent.send("codex/UserPromptSubmit")
    agent.send("codex/PermissionRequest.bash")
    agent.send("codex/Interrupt")
    assert row(agent).state == "idle"
    assert not Waits(agent.home).of_agents()


def test_a_subagents_task_is_no_prompt(agent):
    agent.send("codex/UserPromptSubmit", prompt="Delegate")
    agent.send("codex/UserPromptSubmit.subagent")
    assert (row(agent).record.prompt, len(row(agent).subagents)) == ("Delegate", 1)
    agent.send("codex/SubagentStop")
    assert not row(agent).subagents


def test_its_plan_tool_is_the_todo_list(agent):
    agent.send("codex/PostToolUse.update-plan")
    assert list(row(agent).record.todos.values()) == [("in_progress", "Ship")]


@pytest.mark.parametrize(
    ("arguments", "is_headless"),
    [("codex exec hi", True), ("codex -m m e hi", True), ("codex", False), ("codex resume", False)],
)
def test_a_run_with_no_terminal_is_headless(agent, monkeypatch, arguments, is_headless):
    monkeypatch.setattr(host, "arguments_of", lambda pid: arguments.split())
    agent.send("codex/SessionStart")
    assert row(agent).record.headless == is_headless


def test_the_daemons_pane_is_not_taken_for_the_sessions(agent, monkeypatch):
    monkeypatch.setattr(host, "arguments_of", lambda pid: ["codex", "app-server"])
    agent.environment["TMUX_PANE"] = "%0"
    agent.send("codex/SessionStart")
    assert row(agent).record.pane == ""
