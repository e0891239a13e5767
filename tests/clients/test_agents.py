"""`celldeck sessions` tells the truth about a real, interactive client."""

import json
import time

import pytest

from tests.clients.marks import needs, only
from tests.clients.model import PATIENCE
from tests.clients.steps import Say, Shell, Subagent, Todo
from tests.clients.wires.common import INPUT_TOKENS
from tests.support import eventually

pytestmark = pytest.mark.clients

AT_REST = ("idle", "finished")
LONG_TOOL = Shell("touch started && sleep 100", asks=True)


def rows(rig):
    return json.dumps(rig.json("sessions"))


def wait_for_detail(rig, *texts):
    """Waits until the session's detail has all the texts, and gives it."""
    session = rig.until(lambda: rig.json("sessions", "--all"), bool)[0]["id"]
    return rig.until(
        lambda: json.dumps(rig.json("sessions", "show", session)),
        lambda detail: all(text in detail for text in texts),
    )


def start_long_tool(agent):
    script = agent.prompt("Build it", LONG_TOOL)
    if "permission" in agent.can:
        agent.allow()
    eventually((agent.project / "started").exists, PATIENCE)
    return script


@needs("start")
def test_an_agent_has_a_row_from_its_start(agent, rig):
    row = rig.wait_for_state(*AT_REST)
    assert (row["client"], row["project"]) == (agent.name, "shop")


@needs("interactive")
def test_the_detail_has_the_last_prompt_and_message(agent, rig):
    with rig.held(Say("Refunds are in.")) as step:
        agent.prompt("Add refunds", step)
        rig.wait_for_state("working")
    rig.wait_for_state(*AT_REST)
    wait_for_detail(rig, "Add refunds", "Refunds are in.")


@needs("tokens")
def test_the_detail_has_the_tokens(agent, rig):
    agent.prompt("Add refunds")
    wait_for_detail(rig, f": {INPUT_TOKENS // 100}")


@needs("todo")
def test_the_detail_has_the_todo_list(agent, rig):
    agent.prompt("Add refunds", Todo(["Write the migration", "Test the refund"]))
    wait_for_detail(rig, "Write the migration", "Test the refund")


@needs("interactive")
def test_a_long_tool_shows_until_escape(agent, rig):
    start_long_tool(agent)
    rig.wait_for_state("working")
    rig.until(lambda: rows(rig), lambda text: "sleep 100" in text)
    agent.escape()
    rig.wait_for_state(*AT_REST)
    assert "sleep 100" not in rows(rig)


@needs("stop")
def test_a_turn_can_be_stopped(client, rig):
    client.connect()
    agent = client.start(*client.unattended)
    steps = [Shell(f"echo {number}", first=lambda: time.sleep(1)) for number in range(60)]
    script = agent.prompt("Count", *steps)
    rig.celldeck("sessions", "stop", rig.wait_for_state("working")["id"])
    rig.wait_for_state(*AT_REST)
    assert len(script.requests) < len(steps)


@needs("subagent rows")
def test_a_subagent_shows_under_its_parent_and_its_task_is_no_prompt(agent, rig):
    with rig.held(Say("The part is made.")) as step:
        agent.prompt("Delegate", Subagent("Make the part", [step]))
        rig.model.subagents["Make the part"].request(0)
        (row,) = rig.until(lambda: rig.json("sessions"), lambda rows: rows and rows[0]["subagents"])
    rig.until(lambda: rig.json("sessions"), lambda rows: not rows[0]["subagents"])
    rig.wait_for_state(*AT_REST)
    assert rig.json("sessions", "show", row["id"])["prompt"] == "Delegate"


@needs("subagent rows", "background subagent", "permission")
def test_a_subagents_events_leave_its_parent_blocked(agent, rig):
    with rig.held(Shell("echo working")) as step:
        agent.prompt("Delegate", Subagent("Make the part", [step]), Shell("touch made", asks=True))
        rig.wait_for("permission")
    rig.model.subagents["Make the part"].request(1)
    assert rig.json("sessions")[0]["state"] == "needs you"
    assert len(rig.board("permission")) == 1


@needs("compact")
def test_a_compaction_is_in_the_timeline_and_leaves_the_agent_at_rest(agent, rig):
    agent.prompt("Add refunds")
    rig.wait_for("finished")
    agent.compact()
    wait_for_detail(rig, "compact")
    rig.wait_for_state(*AT_REST)


@only("qwen", "copilot")
def test_the_first_prompt_after_a_compaction_has_the_recap(agent, rig):
    agent.prompt("Migrate the orders", Shell("ls no-such-table"))
    rig.wait_for("finished")
    agent.compact()
    agent.shows({"qwen": "compressed from", "copilot": "new checkpoint"}[agent.name])
    request = agent.prompt("Go on").request(0)
    assert request.count("[celldeck: from before the compaction]") == 1
    assert "no-such-table" in request[request.index("[celldeck: from before") :][:600]


@needs("interactive")
def test_an_agent_that_exits_folds_away(agent, rig):
    agent.prompt("Add refunds")
    rig.wait_for("finished")
    agent.exit()
    rig.wait_for_state("ended")
    assert not rig.json("sessions")


@needs("interactive")
def test_an_agent_that_is_killed_at_work_has_ended(agent, rig):
    with rig.held(Say()) as step:
        agent.prompt("Add refunds", step)
        rig.wait_for_state("working")
        agent.kill()
        rig.wait_for_state("ended")


@needs("interactive")
def test_each_of_two_agents_has_its_own_pane(client, rig):
    agents = [client, rig.agent(client.name, "api")]
    client.connect()
    for agent in agents:
        agent.start().prompt(f"Work on {agent.project.name}")
    panes = {agent.project.name: agent.terminal.pane for agent in agents}
    rig.until(lambda: {row["project"]: row["pane"] for row in rig.json("sessions")}, panes.__eq__)


@needs("permission")
def test_w_goes_to_the_pane_of_the_agent_that_waits(client, rig):
    second = rig.agent(client.name, "api")
    client.connect()
    client.start()
    console = rig.console()
    second.start().prompt("Make a file", Shell("touch made", asks=True))
    console.shows("Run touch made", PATIENCE)
    console.press("b", "w")
    rig.until(
        lambda: (second.terminal.variable("window_active"), console.screen()), lambda seen: seen[0] == "1"
    )
