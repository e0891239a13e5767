"""What is particular to Qwen Code. Run with tests/clients/run."""

import pytest

from cells.governor import Governor
from tests.clients.marks import only
from tests.clients.model import PATIENCE
from tests.clients.steps import Shell, Subagent
from tests.support import eventually

pytestmark = [pytest.mark.clients, only("qwen")]


def test_a_background_subagent_that_could_not_ask_is_allowed_from_the_board(agent, rig):
    rig.console()
    agent.prompt("Delegate", Subagent("Make the part", [Shell("touch part")]))
    (wait,) = rig.wait_for("permission")
    rig.celldeck("board", "allow", wait["id"])
    eventually((agent.project / "part").exists, PATIENCE)


def test_outside_tmux_a_denial_reaches_the_model_while_a_console_is_open(client, rig, home):
    client.connect()
    client.interactive = lambda: ["env", "-u", "TMUX", client.path(), "--approval-mode", "default"]
    rig.console()
    script = client.start().prompt("Make a file", Shell("touch made", asks=True))
    (wait,) = rig.wait_for("permission")
    rig.celldeck("board", "deny", wait["id"], "--message", "Use the staging folder")
    script.hears("Use the staging folder")
    assert not (client.project / "made").exists()
    assert Governor(home).states()[0].tool_errors == 0


def test_a_call_counts_once_when_the_user_and_the_project_are_connected(client, home):
    client.connect("--project")
    client.connect()
    client.run("Work", Shell("echo working"))
    assert [state.tool_calls for state in Governor(home).states()] == [1]
