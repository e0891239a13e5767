import pytest

from cells.agent import Agents, Waits
from cells.home import BadInput
from cells.requests import ALLOW, Decision


def listed(agent, *events):
    for event in events:
        agent.send(f"gemini/{event}")
    (wait,) = Waits(agent.home).of_agents()
    return wait


def test_outside_tmux_a_permission_is_listed_and_says_why_it_cannot_be_answered(agent, sample):
    wait = listed(agent, "Notification.exec")
    assert (wait.text, wait.request.rule) == ("Run touch a.txt", "touch, for this session")
    with pytest.raises(BadInput, match="only when it runs in tmux"):
        Waits(sample).decide(wait, Decision(ALLOW))


def test_an_edit_is_a_diff_and_offers_no_change_of_mode(agent):
    request = listed(agent, "Notification.edit").request
    assert request.body.startswith("--- x.py")
    assert "+a = 1" in request.body
    assert not request.rule


def test_questions_come_from_the_call_before_the_dialog(agent):
    questions = listed(agent, "BeforeTool.ask-user", "Notification.ask-user").request.questions
    assert [(each.text, each.options, each.several) for each in questions] == [
        ("Which day?", ("Friday", "Monday"), False),
        ("Which parts?", ("API", "Web"), True),
        ("Release name?", (), False),
    ]


def test_a_call_whose_arguments_we_never_saw_cannot_be_allowed(agent):
    assert "were not told" in listed(agent, "Notification.mcp").why_not


def test_a_dialog_that_could_be_for_either_of_two_calls_cannot_be_allowed(agent):
    for host in ("staging", "production"):
        agent.send("gemini/BeforeTool.mcp", tool_name="mcp_deck_ping", tool_input={"host": host})
    wait = listed(agent, "Notification.mcp")
    assert "several calls" in wait.why_not
    assert "staging" in wait.request.body
    assert "production" in wait.request.body


def test_a_result_closes_only_its_own_request(agent, sample):
    agent.send("gemini/Notification.exec")
    agent.send("gemini/Notification.edit")
    agent.send("gemini/AfterTool", tool_input={"command": "touch a.txt"})
    assert [wait.request.tool for wait in Waits(sample).of_agents()] == ["Edit"]


def test_the_todo_list_is_kept(agent, sample):
    todos = [{"description": "Write the migration", "status": "pending"}]
    agent.send("gemini/AfterTool.write-todos", tool_input={"todos": todos})
    assert list(Agents(sample).get("s").record.todos.values()) == [("pending", "Write the migration")]
