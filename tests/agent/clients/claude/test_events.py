import pytest

from cells.agent import Agents
from cells.governor import Governor
from cells.home.sessions import Sessions
from cells.questions import Questions
from tests.support.agents import added_context


def fail_a_round(agent, number):
    call = {
        "tool_name": "Bash",
        "tool_input": {"command": f"make {number}"},
        "tool_use_id": f"toolu_{number}",
        "tool_response": "Exit code 2\nNo rule to make target",
    }
    return added_context(agent.send("claude/PostToolBatch", tool_calls=[call]))


def test_three_failing_rounds_bring_the_packet(agent, sample):
    told = [fail_a_round(agent, number) for number in range(3)]
    assert told[:2] == ["", ""]
    assert "No rule to make target" in told[2]
    assert [moment.kind for moment in Agents(sample).detail("s").timeline] == ["trip"] + ["failure"] * 3


def test_a_notification_is_not_a_prompt(agent, sample):
    agent.send("claude/UserPromptSubmit", prompt="Fix the build")
    for number in range(3):
        fail_a_round(agent, number)
    notice = "<task-notification>deploy notes finished</task-notification>"
    assert agent.send("claude/UserPromptSubmit", prompt=notice) == {}
    assert Governor(sample).state("s").tripped
    assert Agents(sample).detail("s").prompt == Sessions(sample).get("s").prompt == "Fix the build"


@pytest.mark.parametrize(
    ("variables", "members"),
    [({"COPILOT_CLI": "1"}, {}), ({"GROK_HOOK_EVENT": "stop"}, {}), ({}, {"cursor_version": "2"})],
)
def test_another_program_that_runs_these_hooks_is_given_nothing(agent, sample, variables, members):
    Questions(sample).note("s", "Hello")
    agent.environment = variables
    assert agent.send("claude/Stop", **members) == {}
    assert len(Questions(sample).due("s")) == 1


def test_a_claude_code_that_copilot_started_is_served(agent, sample):
    Questions(sample).note("s", "Hello")
    agent.environment["COPILOT_CLI"] = "1"
    assert "Hello" in agent.send("claude/Stop")["reason"]


def test_a_turn_is_stopped_at_the_end_of_its_round_and_keeps_its_answers(agent, sample):
    agent.send("claude/UserPromptSubmit")
    assert "when the running tool ends" in Agents(sample).stop("s")
    Questions(sample).note("s", "Later")
    assert agent.send("claude/PostToolBatch")["continue"] is False
    assert Agents(sample).get("s").state == "idle"
    assert len(Questions(sample).due("s")) == 1


def test_the_to_do_list_follows_the_calls(agent, sample):
    calls = [
        {
            "tool_name": "TaskCreate",
            "tool_input": {"subject": "Ship"},
            "tool_response": "Task #1 created: Ship",
        },
        {"tool_name": "TaskUpdate", "tool_input": {"taskId": "1", "status": "in_progress"}},
    ]
    agent.send("claude/PostToolBatch", tool_calls=calls)
    assert Agents(sample).get("s").record.todos == {"1": ("in_progress", "Ship")}
