import json

import pytest

from cells.agent import Agents, Waits
from cells.agent.activity import Activity
from cells.agent.clients.qwen.results import results_of
from cells.agent.clients.shared.denials import keep_denial
from cells.governor import Governor
from cells.home.sessions import Sessions
from cells.requests import ALLOW, DENY, Decision, command_request
from tests.support.agents import added_context, payload

LATER, EARLIER = "2999-01-01T00:00:00Z", "2001-01-01T00:00:00Z"


@pytest.fixture
def qwen(agent, scratch_user):
    """An interactive session, outside tmux, that has been prompted."""
    listed = scratch_user / f".qwen/sessions/{agent.process.pid}.json"
    listed.parent.mkdir(parents=True)
    listed.write_text(json.dumps({"kind": "tui"}))
    agent.send("qwen/UserPromptSubmit")
    return agent


def state(agent):
    return Sessions(agent.home).get("s").state


def test_a_failed_command_has_its_own_output_and_status():
    ((_, result),) = results_of(payload("qwen/PostToolBatch.exit3"))
    assert (result.output, result.failed, result.exit_code) == ("boom", True, 3)


def test_three_failed_rounds_bring_the_packet_and_a_round_that_comes_twice_counts_once(qwen):
    replies = [qwen.send("qwen/PostToolBatch.exit3", timestamp=str(moment)) for moment in (1, 1, 2, 3)]
    assert ["escalation governor" in added_context(reply) for reply in replies] == [False, False, False, True]
    assert Governor(qwen.home).state("s").tool_errors == 3


def test_our_tools_are_bound_to_the_session(qwen):
    reply = qwen.send("qwen/PreToolUse.mcp", tool_name="mcp__celldeck__deferred_questions")
    assert reply["hookSpecificOutput"]["updatedInput"] == {"session": "s"}
    assert not qwen.send("qwen/PreToolUse.mcp")


def test_a_turn_that_ends_with_no_stop_comes_to_rest(qwen):
    qwen.send("qwen/Notification.idle", timestamp=EARLIER)
    assert state(qwen) == "working"
    qwen.send("qwen/Notification.idle", timestamp=LATER)
    assert state(qwen) == "idle"


def test_a_failed_turn_stays_on_the_board_when_it_comes_to_rest(qwen):
    qwen.send("qwen/StopFailure")
    qwen.send("qwen/Notification.idle", timestamp=LATER)
    (wait,) = Waits(qwen.home).of_agents()
    assert (wait.kind, wait.text) == ("failed", "400 The provider is out of order")


def test_a_headless_run_is_never_held_and_ends_with_its_turn(agent):
    agent.send("qwen/UserPromptSubmit")
    assert not agent.send("qwen/PermissionRequest")
    assert not Waits(agent.home).of_agents()
    agent.send("qwen/Stop")
    assert state(agent) == "ended"


def test_the_words_of_a_denial_wait_for_a_turn_that_goes_on_and_come_once(qwen):
    keep_denial(Activity(qwen.home, "s"), command_request("make"), "Use the staging folder")
    assert not qwen.send("qwen/PostToolBatch.declined")
    assert "Use the staging folder" in added_context(qwen.send("qwen/PostToolBatch"))
    assert "staging" not in added_context(qwen.send("qwen/UserPromptSubmit"))


@pytest.mark.parametrize(
    ("decision", "verdict"),
    [
        (Decision(ALLOW), {"behavior": "allow"}),
        (
            Decision(DENY, "No"),
            {"behavior": "deny", "message": "The operator denied this call. They said: No"},
        ),
    ],
)
def test_outside_tmux_the_hook_takes_a_decision_while_a_console_is_open(qwen, monkeypatch, decision, verdict):
    monkeypatch.setattr("cells.agent.holding.is_console_open", lambda home: True)
    wait, reply = qwen.ask("qwen/PermissionRequest")
    Waits(qwen.home).decide(wait, decision)
    assert reply()["hookSpecificOutput"]["decision"] == verdict


def test_with_no_console_the_dialog_shows_at_once_and_is_still_listed(qwen):
    assert not qwen.send("qwen/PermissionRequest.write")
    (wait,) = Waits(qwen.home).of_agents()
    assert "+hello" in wait.request.body
    assert "tmux" in wait.why_not


def test_the_todo_list_is_kept(qwen):
    qwen.send("qwen/PostToolBatch.todo")
    (live,) = Agents(qwen.home).live()
    assert [list(todo) for todo in live.record.todos.values()] == [["pending", "x"]]
