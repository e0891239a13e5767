"""What only Codex has: its daemon, its plan menu, its questions that do not block, and running with no daemon."""

import pytest

from cells.agent.clients.codex.trust import UNTRUSTED
from cells.home.faults import recent_faults
from tests.clients.drivers.codex import OTHER_MODEL
from tests.clients.marks import only
from tests.clients.model import PATIENCE
from tests.clients.steps import Call, Fail, Ours, Plan, Say, Shell, Subagent
from tests.support import eventually

pytestmark = [pytest.mark.clients, only("codex")]

TOUCH = Shell("touch made", asks=True)


def test_an_approved_plan_leaves_no_menu_behind(agent, rig):
    agent.enter_plan_mode()
    agent.prompt("Plan it", Plan("# Refunds\n1. Ship"), Say("Shipped."))
    agent.shows("Implement this plan?")
    rig.celldeck("board", "allow", rig.wait_for("plan")[0]["id"])
    agent.shows("Shipped.")
    assert "Implement this plan?" not in agent.screen()
    assert "Plan mode" not in "".join(agent.screen().rstrip().splitlines()[-2:])


@pytest.mark.skipif(bool(OTHER_MODEL), reason="only the newer models have this tool")
def test_a_question_that_does_not_block_outlasts_its_turn(agent, rig):
    questions = {"questions": [{"title": "Which day?", "options": ["Friday", "Monday"]}]}
    asking = Call("request_user_input_async", questions)
    script = agent.prompt("Ask me", asking, Say("Asked."))
    agent.shows("Asked.")
    (wait,) = rig.wait_for("question")
    rig.celldeck("board", "answer", wait["id"], "2")
    script.hears('"answer": "Monday"')
    rig.wait_for("finished")
    assert rig.json("sessions", "show", wait["session"])["prompt"] == "Ask me"


def test_a_tool_can_be_allowed_always(agent, rig):
    news = Ours("fleet_news", {})
    script = agent.prompt("Any news?", news, news)
    rig.celldeck("board", "allow", rig.wait_for("permission")[0]["id"], "--always")
    script.request(2)


def test_the_words_of_a_denial_reach_a_subagent_or_else_its_parent(agent, rig):
    script = agent.prompt("Delegate", Subagent("Make the part", [TOUCH]))
    rig.celldeck("board", "deny", rig.wait_for("permission")[0]["id"], "--message", "Not in there")
    if OTHER_MODEL:
        rig.model.subagents["Make the part"].hears("Not in there")
    else:
        script.hears("subagent /root/part, and says: Not in there")
    (wait,) = rig.wait_for("finished")
    assert rig.json("sessions", "show", wait["session"])["prompt"] == "Delegate"
    assert not (agent.project / "made").exists()


def test_a_subagents_dialog_goes_once_the_board_has_answered_it(agent, rig):
    with rig.held(Shell("touch second", asks=True)) as step:
        agent.prompt("Delegate", Subagent("Make the part", [TOUCH, step]))
        agent.wait_for_dialog()
        rig.celldeck("board", "allow", rig.wait_for("permission")[0]["id"])
        eventually(lambda: not agent.has_dialog())
    agent.allow()
    eventually((agent.project / "second").exists, PATIENCE)
    assert (agent.project / "made").exists()


def test_clear_leaves_one_row(agent, rig):
    agent.prompt("Fix it")
    (wait,) = rig.wait_for("finished")
    agent.submit("/clear")
    rig.until(lambda: rig.json("sessions"), lambda rows: len(rows) == 1 and rows[0]["id"] != wait["session"])
    assert not rig.board()
    agent.submit(f"/resume {wait['session']}")
    agent.shows("› Fix it")
    agent.prompt("Make a file", TOUCH)
    (again,) = rig.wait_for("permission")
    assert (again["session"], again["answerable"]) == (wait["session"], True)
    assert rig.json("sessions")[0]["pane"] == agent.terminal.pane


def test_a_project_that_is_not_connected_is_left_alone(client, rig):
    other = rig.agent("codex", "api")
    client.connect("--project")
    client.start()
    other.start().prompt("Make a file", TOUCH)
    other.wait_for_dialog()
    client.prompt("Make another", TOUCH)
    assert rig.wait_for("permission")[0]["project"] == "shop"
    assert [row["project"] for row in rig.json("sessions", "--all")] == ["shop"]


def test_with_untrusted_hooks_dialogs_are_answered_and_doctor_names_the_cause(client, rig):
    client.connect()
    client.trusts_hooks = False
    with rig.held(TOUCH) as step:
        client.start().prompt("Make a file", step)
        rig.wait_for_state("working")
    rig.celldeck("board", "allow", rig.wait_for("permission")[0]["id"])
    rig.wait_for_state("idle")
    assert (client.project / "made").exists()
    assert UNTRUSTED in rig.run(["sh", "-c", rig.command_line("doctor")]).stdout


def test_a_terminal_that_is_killed_in_a_turn_is_not_kept_loaded(agent, rig):
    with rig.held(Say()) as step:
        agent.prompt("Fix it", step)
        rig.wait_for_state("working")
        agent.kill()
    eventually(lambda: not rig.our_processes(), 20 + agent.lingers)
    assert not rig.json("sessions")


def test_a_headless_run_beside_the_daemon_is_not_held_or_listed(agent, rig):
    job = rig.agent("codex", "api")
    rig.console()
    job.run("Make a file", TOUCH, command=[job.path(), "exec", "--skip-git-repo-check", "Make a file"])
    assert not rig.board()
    rows = rig.json("sessions", "--all")
    assert {row["project"]: row["state"] for row in rows} == {"shop": "idle", "api": "ended"}


def test_a_reply_leaves_a_half_typed_prompt_alone(agent, rig):
    agent.prompt("Fix it", Say("Fixed."), Say("Opened."))
    (wait,) = rig.wait_for("finished")
    agent.type_in("half a thought")
    rig.celldeck("board", "reply", wait["id"], "Open the PR")
    agent.shows("Opened.")
    assert "half a thought" in agent.screen()


def test_another_server_takes_over_when_the_watching_one_dies(client, rig):
    second = rig.agent("codex", "api")
    client.connect()
    client.start()
    rig.wait_for_state("idle")
    (watching,) = rig.our_processes()
    second.start().prompt("Make a file", TOUCH)
    (before,) = rig.wait_for("permission")
    watching.kill()
    (after,) = rig.until(rig.board, lambda waits: waits and waits[0]["id"] != before["id"])
    rig.celldeck("board", "allow", after["id"])
    eventually((second.project / "made").exists, PATIENCE)


def test_a_resumed_session_is_found_in_its_new_pane(agent, rig):
    agent.prompt("Fix it")
    session = rig.wait_for("finished")[0]["session"]
    agent.exit()
    rig.wait_for_state("ended")
    agent.start("resume", session)
    rig.until(lambda: [row["pane"] for row in rig.json("sessions")], [agent.terminal.pane].__eq__)
    assert not recent_faults(rig.home)


def test_with_no_daemon_an_open_console_can_answer(client, rig):
    client.connect()
    rig.console()
    client.start("--no-daemon").prompt("Make a file", TOUCH)
    rig.celldeck("board", "allow", rig.wait_for("permission")[0]["id"])
    eventually((client.project / "made").exists, PATIENCE)


def test_with_no_daemon_the_state_stays_true(client, rig):
    client.connect()
    client.start("--no-daemon").prompt("Build it", Shell("sleep 100", asks=True))
    rig.until(rig.board, lambda waits: waits and not waits[0]["answerable"])
    client.allow()
    session = rig.wait_for_state("working")["id"]
    rig.celldeck("sessions", "stop", session)
    rig.wait_for_state("idle")
    client.prompt("Try it", Fail())
    client.shows("out of order")
    rig.wait_for_state("idle")
    client.kill()
    rig.wait_for_state("ended")
