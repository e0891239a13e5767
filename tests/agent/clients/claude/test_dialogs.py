import json
import time

import pytest

from cells.agent import Agents, Waits
from cells.agent.clients import event
from cells.home import BadInput
from cells.requests import ALLOW, ALWAYS, DENY, Decision, console_open
from tests.support import configure, eventually


def verdict(reply):
    return reply()["hookSpecificOutput"]["decision"]


@pytest.fixture
def show_status(agent, tmp_path):
    """Write the file in which Claude Code says what it is doing."""
    agent.members["transcript_path"] = str(tmp_path / "projects/shop/s.jsonl")
    (tmp_path / "sessions").mkdir()

    def show(status, since=None, **more):
        members = {
            "sessionId": "s",
            "status": status,
            "statusUpdatedAt": (since or time.time()) * 1000,
            **more,
        }
        (tmp_path / f"sessions/{agent.process.pid}.json").write_text(json.dumps(members))

    return show


def test_allowing_once_adds_no_rule(agent, sample):
    wait, reply = agent.ask("claude/PermissionRequest.bash-rule")
    assert (wait.text, wait.request.reason) == ("Run npm run lint", "Do it")
    assert wait.options == ("Allow once", "Always: Bash(npm run *)", "Deny")
    Waits(sample).decide(wait, Decision(ALLOW))
    assert verdict(reply) == {"behavior": "allow"}


def test_always_adds_the_rule_that_was_shown_and_changes_no_mode(agent, sample):
    rule = agent.event("claude/PermissionRequest.bash-rule")["permission_suggestions"]
    mode_and_folder = agent.event("claude/PermissionRequest.bash")["permission_suggestions"]
    wait, reply = agent.ask(permission_suggestions=mode_and_folder + rule)
    Waits(sample).decide(wait, Decision(ALWAYS))
    assert verdict(reply) == {"behavior": "allow", "updatedPermissions": rule}


def test_always_is_not_offered_without_a_rule(agent, sample):
    wait, _ = agent.ask("claude/PermissionRequest.bash")
    assert wait.options == ("Allow once", "Deny")
    with pytest.raises(BadInput, match="no rule"):
        Waits(sample).decide(wait, Decision(ALWAYS))


def test_a_denial_carries_the_operators_words(agent, sample):
    wait, reply = agent.ask()
    Waits(sample).decide(wait, Decision(DENY, "Use the staging folder"))
    assert verdict(reply)["behavior"] == "deny"
    assert verdict(reply)["message"].endswith("Use the staging folder")


def test_an_edit_is_a_diff_against_the_file(agent, tmp_path):
    (tmp_path / "x.py").write_text("import os\na = 1\n")
    edit = {"file_path": str(tmp_path / "x.py"), "old_string": "a = 1", "new_string": "a = 2"}
    wait, _ = agent.ask("claude/PermissionRequest.edit", tool_input=edit, cwd=str(tmp_path))
    assert wait.text == "Edit x.py"
    assert wait.request.body.splitlines()[-3:] == [" import os", "-a = 1", "+a = 2"]


def test_several_questions_take_a_number_several_choices_and_free_text(agent, sample):
    wait, reply = agent.ask("claude/PermissionRequest.ask-user-question")
    Waits(sample).answer(wait, ["2", "1,2", "my own words"])
    answers = {"Which day?": "Monday", "Which parts?": "API, Web", "Release name?": "my own words"}
    assert verdict(reply)["updatedInput"]["answers"] == answers


def test_a_plan_is_approved_with_its_input_and_no_mode(agent, sample):
    wait, reply = agent.ask("claude/PermissionRequest.exit-plan-mode")
    Waits(sample).decide(wait, Decision(ALLOW))
    plan = agent.event("claude/PermissionRequest.exit-plan-mode")["tool_input"]
    assert verdict(reply) == {"behavior": "allow", "updatedInput": plan}


def test_a_headless_run_is_never_held(agent, sample):
    agent.environment["CLAUDE_CODE_ENTRYPOINT"] = "sdk-cli"
    assert agent.send("claude/PermissionRequest.bash") == {}
    assert Waits(sample).of_agents() == []


def test_a_yes_in_its_own_dialog_ends_the_wait_with_no_decision(agent, sample, show_status):
    show_status("waiting")
    _, reply = agent.ask()
    show_status("busy")
    assert reply() == {}
    assert Waits(sample).of_agents() == []


def test_esc_makes_it_idle_though_no_event_comes(agent, sample, show_status):
    show_status("idle", since=sample.clock() - 5)
    agent.send("claude/UserPromptSubmit")
    assert Agents(sample).get("s").state == "working"
    show_status("idle", since=sample.clock() + 1)
    assert Agents(sample).get("s").state == "idle"


def test_a_dialog_that_no_hook_is_told_of_is_listed(agent, sample, show_status):
    agent.send("claude/UserPromptSubmit")
    show_status("waiting", since=sample.clock() - 5, waitingFor="input needed")
    (wait,) = Waits(sample).of_agents()
    assert (wait.text, wait.answerable) == ("Input needed", False)


def test_such_a_dialog_is_announced_once_whoever_sees_it(agent, sample, show_status, tmp_path):
    log = tmp_path / "notices"
    configure(sample, {"celldeck": {"notify_command": ["sh", "-c", 'cat >> "$0"', str(log)]}})
    agent.send("claude/UserPromptSubmit")
    show_status("waiting", since=sample.clock() - 5, waitingFor="input needed")
    Waits(sample).of_agents()
    Waits(sample).of_agents()
    eventually(lambda: log.exists() and "needs you: Input needed" in log.read_text())
    assert len(list(sample.own("announced").iterdir())) == 1
    assert [moment.kind for moment in Agents(sample).detail("s").timeline].count("asked") == 1


def test_a_subagent_is_not_held_without_a_console(agent, sample):
    assert agent.send("claude/PermissionRequest.subagent") == {}
    (wait,) = Waits(sample).of_agents()
    assert "only in tmux" in wait.why_not


def test_a_subagent_is_held_for_a_console_but_not_for_long(agent, sample, monkeypatch):
    with console_open(sample):
        wait, reply = agent.ask("claude/PermissionRequest.subagent")
        Waits(sample).decide(wait, Decision(ALLOW))
        assert verdict(reply) == {"behavior": "allow"}
        monkeypatch.setattr(event, "HIDDEN_DIALOG_SECONDS", 0.1)
        assert agent.send("claude/PermissionRequest.subagent") == {}


def test_a_subagents_round_leaves_its_parents_request(agent, sample):
    wait, reply = agent.ask()
    agent.send("claude/PostToolBatch", agent_id="a1")
    assert Waits(sample).of_agents() == [wait]
    agent.send("claude/PostToolBatch")
    assert reply() == {}
    eventually(lambda: not Waits(sample).of_agents())
