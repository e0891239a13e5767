import pytest

from cells.agent import Agents, Waits
from cells.governor import Governor
from cells.questions import Questions
from cells.requests import ALWAYS, DENY, Decision
from tests.support.agents import payload
from tests.support.plugins import fake_plugin, only_wait


@pytest.fixture
def agent(home):
    with fake_plugin(home) as agent:
        agent.send("opencode/prompt")
        yield agent


def fail_a_round(agent, number):
    (call,) = payload("opencode/round.exit3")["calls"]
    call |= {"id": f"prt_{number}", "messageID": f"msg_{number}"}
    call["state"]["input"] = {"command": f"make {number}"}
    return agent.send("opencode/round.exit3", calls=[call]).get("context", "")


def test_three_failing_rounds_bring_the_packet(agent):
    told = [fail_a_round(agent, number) for number in range(3)]
    assert told[:2] == ["", ""]
    assert "bash(make 2): failed (exit 3): boom" in told[2]


def test_a_call_that_is_reported_twice_counts_once(agent, home):
    agent.send("opencode/round.mcp-error")
    agent.send("opencode/round.mcp-error")
    assert Governor(home).state("s").tool_errors == 1


def test_only_our_tools_are_bound_to_the_session(agent):
    forged = {"key": "a", "session": "another", "subagent": True}
    assert agent.send("opencode/call.ours", tool_input=forged) == {"arguments": {"key": "a", "session": "s"}}
    assert agent.send("opencode/call.ours", tool_name="celldeck_mirror_get") == {}


def test_the_row_follows_a_call_its_round_and_the_list(agent, home):
    agent.send("opencode/todo")
    agent.send("opencode/call.bash")
    assert Agents(home).get("s").progress.tool.startswith("echo boom")
    agent.send("opencode/round.exit3")
    seen = Agents(home).get("s")
    assert (seen.progress.tool, seen.model, seen.context_share) == ("", "scripted", 0.1205)
    assert list(seen.record.todos.values()) == [("pending", "Write the migration")]


def test_text_that_no_person_typed_is_not_a_prompt(agent, home):
    agent.send("opencode/prompt", parts=[{"type": "text", "text": "The task is done", "synthetic": True}])
    agent.send("opencode/prompt", parts=[{"type": "text", "text": "Make a part"}], agent_id="child")
    assert Agents(home).detail("s").prompt == "Add refunds"


def test_an_answer_is_not_spent_on_a_turn_that_is_over(agent, home):
    Questions(home).note("s", "Hello")
    assert agent.send("opencode/text") == {"prompts": True}
    assert agent.send("opencode/text") == {}
    assert agent.send("opencode/idle") == {}
    assert only_wait(home).text == "Shall I open the PR?"
    assert len(Questions(home).due("s")) == 1


def test_a_failure_that_is_told_twice_counts_once(agent, home):
    agent.send("opencode/idle.error")
    agent.send("opencode/idle.error")
    assert (only_wait(home).kind, only_wait(home).text) == ("failed", "The provider is out of order")
    assert Governor(home).state("s").provider_errors == 1


def test_the_users_own_command_is_no_turn(agent, home):
    agent.send("opencode/idle")
    finished = only_wait(home)
    agent.send("opencode/idle", calls=payload("opencode/round.exit3")["calls"])
    assert only_wait(home) == finished
    assert Governor(home).state("s").tool_errors == 0


def test_a_refusal_in_its_own_dialog_leaves_no_wait_and_no_error(agent, home):
    agent.send("opencode/permission.touch")
    agent.send("opencode/permission.replied")
    assert not Waits(home).of_agents()
    agent.send("opencode/idle.rejected")
    assert not Waits(home).of_agents()
    assert (Agents(home).get("s").state, Governor(home).state("s").tool_errors) == ("idle", 0)


def test_an_edit_shows_its_diff_and_cannot_be_allowed_always(agent, home):
    agent.send("opencode/permission.edit")
    wait = only_wait(home)
    assert (wait.text, wait.options) == ("Edit notes.txt", ("Allow once", "Deny"))
    assert "+hello" in wait.request.body


def test_a_new_session_ends_the_idle_one_of_its_terminal(agent, home):
    agent.send("opencode/start", session_id="second")
    assert {each.id for each in Agents(home).live()} == {"s", "second"}
    agent.send("opencode/start", session_id="third")
    assert {each.id for each in Agents(home).live()} == {"s", "third"}


def test_decisions_become_its_own_replies(home):
    with fake_plugin(home, listens=True) as agent:
        agent.send("opencode/permission.bash")
        assert only_wait(home).request.rule == "bash(echo *), bash(exit *)"
        Waits(home).decide(only_wait(home), Decision(ALWAYS))
        agent.send("opencode/permission.touch")
        Waits(home).decide(only_wait(home), Decision(DENY, "Not there"))
        agent.send("opencode/question")
        Waits(home).answer(only_wait(home), ["2"])
    assert [(order["name"], order["body"]) for order in agent.orders] == [
        ("permit", {"reply": "always"}),
        ("permit", {"reply": "reject", "message": "Not there"}),
        ("answer", {"answers": [["Monday"]]}),
    ]
    assert agent.orders[0]["dialog"] == payload("opencode/permission.bash")["properties"]["id"]
