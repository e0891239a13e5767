import pytest

from cells.agent import Agents, Waits
from cells.governor import Governor
from cells.questions import Questions
from cells.requests import ALWAYS, DENY, Decision
from tests.support.plugins import fake_plugin, only_wait


@pytest.fixture
def agent(home):
    with fake_plugin(home) as agent:
        agent.send("hermes/prompt")
        yield agent


@pytest.mark.parametrize("event", ["hermes/result.exit3", "hermes/result.mcp-error"])
def test_three_failing_rounds_bring_the_packet(agent, event):
    told = [agent.send(event, round=name, tool_input={"command": f"make {name}"}) for name in "abc"]
    assert told[:2] == [{}, {}]
    assert "3 consecutive tool errors" in told[2]["context"]


def test_a_denied_command_is_no_error(agent, home):
    agent.send("hermes/result.denied")
    assert Governor(home).state("s").tool_errors == 0


@pytest.mark.parametrize(
    "changes",
    [
        {"tool_name": "web_search"},
        {"result": "plain text"},
        {"result": {"_multimodal": True}},
        {"result": f'{{"content": "{"x" * 100_000}"}}'},
    ],
    ids=["untrusted", "text", "image", "long"],
)
def test_an_answer_waits_for_a_result_that_can_carry_it(agent, home, changes):
    Questions(home).note("s", "Hello")
    assert agent.send("hermes/result.exit3", round="first", **changes) == {}
    assert "Hello" in agent.send("hermes/result.todo")["context"]


def test_our_tools_are_bound_to_the_session(agent):
    bound = agent.send("hermes/call.ours", agent_id="child")["arguments"]
    assert bound == {"key": "nonesuch", "session": "s", "subagent": True}


def test_a_subagents_report_is_not_a_prompt(agent, home):
    agent.send("hermes/prompt", prompt="[ASYNC DELEGATION COMPLETE — deleg_1]\nThe part is made.")
    assert Agents(home).detail("s").prompt == "Add refunds"


def test_the_error_that_ends_a_turn_counts_once(agent, home):
    agent.send("hermes/error")
    agent.send("hermes/idle.error")
    assert only_wait(home).kind == "failed"
    assert Governor(home).state("s").provider_errors == 1


def test_a_dialog_is_listed_until_it_closes_and_a_password_is_not_taken(agent, home):
    agent.send("hermes/dialog.approval")
    assert only_wait(home).text == "Run touch made; rm -rf ./scratch"
    agent.send("hermes/dialog.closed")
    agent.send("hermes/dialog.approval", kind="sudo")
    assert not only_wait(home).answerable


def test_decisions_become_its_own_choices(home):
    with fake_plugin(home, listens=True) as agent:
        for decision in (Decision(ALWAYS), Decision(DENY, "Not there")):
            agent.send("hermes/dialog.approval")
            Waits(home).decide(only_wait(home), decision)
        agent.send("hermes/dialog.clarify")
        Waits(home).answer(only_wait(home), ["2"])
    assert [(order["choice"], order.get("context")) for order in agent.orders] == [
        ("session", ""),
        ("deny", "The user said: Not there"),
        ("Monday", None),
    ]


def test_a_form_of_a_newer_hermes_is_left_to_its_terminal(agent, home):
    agent.send("hermes/dialog.clarify", questions=[{"question": "Which day?"}, {"question": "Which name?"}])
    assert (only_wait(home).text, only_wait(home).answerable) == ("Which day?", False)
