import pytest

from cells.governor import Governor, Prompt, ToolResult
from console.views.governor.view import GovernorView
from tests.support.desk import Desk


@pytest.fixture
def governor(home):
    governor = Governor(home)
    governor.observe("calm", Prompt("Write the docs"))
    return governor


def get_stuck(governor, **options):
    for number in range(4):
        governor.observe("s", ToolResult("Edit", {"file_path": "cart.go", "n": number}), **options)
        governor.observe(
            "s", ToolResult("Bash", {"command": "go test"}, "--- FAIL: TestTotal (0.1s)"), **options
        )


def test_with_no_trips_the_pane_needs_no_room(governor, home):
    desk = Desk(GovernorView, home)
    assert (desk.rows, desk.view.has_content(), desk.view.brief()) == ([], False, "no trips")


def test_a_stuck_sessions_row_names_the_failure_and_rings_once(governor, home):
    desk = Desk(GovernorView, home)
    get_stuck(governor)
    desk.reload()
    desk.reload()
    (row,) = desk.rows
    assert "STUCK" in row
    assert "×4 TestTotal" in row
    assert (desk.view.badge(), desk.view.has_content(), len(desk.notices)) == ("1 stuck", True, 1)


def test_the_filter_finds_a_session_that_never_tripped(governor, home):
    desk = Desk(GovernorView, home)
    desk.view.set_filter("calm")
    desk.do("governor.packet")
    assert "Goal: Write the docs" in desk.reading


def test_another_pane_can_send_the_operator_to_any_session_or_its_stuck_subagent(governor, home):
    governor.observe("s", Prompt("Fix it"))
    get_stuck(governor, agent="helper")
    view = Desk(GovernorView, home).view
    assert (view.select_session("calm"), view.rows.selected) == (True, ("calm", ""))
    assert (view.select_session("s"), view.rows.selected) == (True, ("s", "helper"))
    assert view.selected.stuck


def test_a_stuck_agents_turn_can_be_stopped(agent, sample):
    def fail(number):
        call = {"tool_name": "Bash", "tool_use_id": f"t{number}", "tool_response": "Exit code 1"}
        return agent.send("claude/PostToolBatch", tool_calls=[call])

    agent.send("claude/UserPromptSubmit")
    for number in range(3):
        fail(number)
    desk = Desk(GovernorView, sample)
    desk.do("governor.stop")
    desk.agree()
    assert desk.complaint == ""
    assert fail(3)["continue"] is False
