"""What only Claude Code needs."""

import pytest

from tests.clients.marks import only
from tests.clients.model import PATIENCE
from tests.clients.steps import Edit, Fail, Say, Shell, Subagent
from tests.support import eventually

pytestmark = [pytest.mark.clients, only("claude")]


def shown_dialog(agent, rig, text):
    agent.wait_for_dialog()
    return rig.until(rig.board, lambda waits: waits and text in waits[0]["text"])[0]


def test_a_subagents_dialog_is_answered_by_keys_once_it_shows(agent, rig):
    steps = [
        Shell("touch part", asks=True),
        Edit(agent.project / "x.txt", "hi\n"),
        Shell("touch no", asks=True),
    ]
    agent.prompt("Delegate", Subagent("Make the part", steps))
    rig.celldeck("board", "allow", shown_dialog(agent, rig, "touch part")["id"])
    rig.celldeck("board", "allow", shown_dialog(agent, rig, "x.txt")["id"])
    rig.celldeck("board", "deny", shown_dialog(agent, rig, "touch no")["id"], "--message", "Leave that")
    rig.model.subagents["Make the part"].hears("Leave that")
    assert sorted(path.name for path in agent.project.iterdir()) == ["part", "x.txt"]


def test_a_message_wakes_it_after_a_reply_and_an_escape(agent, rig):
    script = agent.prompt("Fix it", Say("Shall I?"), Shell("touch made", asks=True))
    rig.celldeck("board", "reply", rig.wait_for("finished")[0]["id"], "Yes")
    rig.wait_for("permission")
    agent.deny()
    rig.celldeck("dq", "note", rig.wait_for_state("idle")["id"], "Try the other way")
    script.hears("Try the other way")


def test_a_reply_wakes_it_after_a_failed_turn(agent, rig):
    script = agent.prompt("Try it", Fail())
    rig.celldeck("board", "reply", rig.wait_for("failed")[0]["id"], "Try again")
    script.hears("Try again")


def test_a_message_wakes_the_new_session_after_clear(agent, rig):
    agent.prompt("Fix it")
    first = rig.wait_for("finished")[0]["session"]
    agent.submit("/clear")
    (row,) = rig.until(lambda: rig.json("sessions"), lambda rows: len(rows) == 1 and rows[0]["id"] != first)
    rig.celldeck("dq", "note", row["id"], "Start on refunds")
    eventually(lambda: rig.json("dq", "list", "--all")[0]["delivered"], PATIENCE)


def test_a_headless_run_ends_though_it_inherits_an_editors_entry_point(client, rig):
    client.connect()
    client.variables["CLAUDE_CODE_ENTRYPOINT"] = "claude-vscode"
    assert (
        len(
            client.run(
                "Make a file", Shell("touch made", asks=True), command=client.headless_asking("Make a file")
            )
        )
        == 2
    )
    eventually(lambda: not rig.our_processes())
