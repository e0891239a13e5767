"""A real client that 0.1.0 connected works on after the upgrade. Run with tests/clients/run."""

import pytest

from cells.governor import Governor
from cells.home.faults import recent_faults
from cells.nachos import Memory
from tests.clients.marks import only
from tests.clients.steps import Ours, Say, Shell
from tests.support.connected import connect_as_0_1_0, settings_files

pytestmark = pytest.mark.clients

ASK = Ours("deferred_questions", {"action": "request", "question": "Which day?"})


@only("claude", "codex", "gemini")
def test_the_entries_of_0_1_0_work_and_can_be_removed(client, rig, home):
    Memory(home).put("Deploy notes", "How to deploy.\nThe key is in the blue folder.")
    users_own = settings_files(rig.user)
    connect_as_0_1_0(rig.user, home, client.name)
    client.start(*client.unattended)
    script = client.prompt("Deploy the shop", Shell("echo working"), ASK, Say("Asked."), Say("Monday it is."))
    rig.wait_for("finished")
    assert "blue folder" in script.request(0)
    assert [state.tool_calls for state in Governor(home).states()] == [2]
    rig.celldeck("dq", "answer", 1, "Monday")
    assert script.request(3).count("The operator answered: Monday") == 1
    client.shows("Monday it is.")
    client.exit()
    assert not recent_faults(home)
    rig.celldeck("disconnect", client.name)
    for path in users_own:
        assert b"celldeck" not in path.read_bytes()
