"""What is particular to the clients that take a plugin: OpenCode and Hermes."""

import json
import sys

import pytest

from cells.agent import replay_runs
from cells.governor import Governor
from cells.home.agents import AgentRecords
from cells.home.faults import recent_faults
from cells.questions import Questions
from tests.clients.marks import only
from tests.clients.steps import Ask, Call, Fail, Ours, Question, Say, Shell
from tests.clients.test_uninstall import replace_in_settings, script
from tests.support import eventually

pytestmark = pytest.mark.clients

both = only("opencode", "hermes")
ASK = Ours("deferred_questions", {"action": "request", "question": "Which day?"})
DAY = Question("Which day?", ("Friday", "Monday"))
RECAP = "[celldeck: from before the compaction]"


@both
def test_a_celldeck_that_hangs_is_waited_for_once(client, tmp_path):
    client.connect()
    hanging = script(tmp_path / "bin/python", f'[ "$1" = -I ] && echo >> {tmp_path}/asked; exec sleep 600')
    replace_in_settings(client, f'"{sys.executable}"', f'"{hanging}"')
    requests = client.run("Count", Shell("echo $((6000 + 1234))"))
    assert "7234" in requests[1]
    assert (tmp_path / "asked").read_text() == "\n"


@both
def test_its_warm_server_listens_for_the_agents_own_process(agent, rig):
    agent.prompt("Plan it", ASK)
    rig.wait_for("finished")
    (record,) = AgentRecords(rig.home).live()
    assert rig.home.private("sockets", f"agent-{record.pid}").exists()


@both
def test_a_compaction_gives_the_thread_back_once(agent, rig):
    filling = [Shell(f"echo {number} {'row ' * 1500}") for number in range(14)]
    agent.prompt("Migrate the orders", ASK, *filling, Say("Migrated."))
    rig.wait_for("finished")
    agent.compact()
    agent.shows({"opencode": "Compaction", "hermes": "Compressed"}[agent.name])
    # The recap quotes the first prompt, and the scripted model would take that for its cue.
    going_on = agent.prompt("Migrate the orders", Shell("echo more"), Say("More."))
    assert [going_on.request(number).count(RECAP) for number in (0, 1)] == [1, 1]
    assert "#1 Which day?" in going_on.request(0).partition(RECAP)[2]
    assert not recent_faults(rig.home)


@both
def test_a_note_waits_for_a_resumed_session(client, home):
    client.connect()
    client.run("Begin")
    (record,) = AgentRecords(home).all()
    Questions(home).note(record.id, "Mind the gap")
    assert client.run("Go on", flags=["--continue"])[0].count("Mind the gap") == 1


@both
def test_a_new_session_takes_the_old_ones_row(agent, rig):
    agent.prompt("First task")
    (wait,) = rig.wait_for("finished")
    agent.submit({"opencode": "/new", "hermes": "/new now"}[agent.name])
    agent.shows({"opencode": agent.ready_text, "hermes": "New session"}[agent.name])
    agent.prompt("Second task")
    rig.until(lambda: rig.json("sessions"), lambda rows: len(rows) == 1 and rows[0]["id"] != wait["session"])


@both
def test_a_retried_provider_error_is_counted(agent, rig):
    agent.prompt("Try it", Fail(500), Fail(500), Fail(500), Fail(500), Say())
    eventually(lambda: any(state.provider_errors for state in Governor(rig.home).states()), 40)


@both
def test_stop_ends_a_running_tool_and_an_open_dialog(agent, rig):
    agent.prompt("Wait", Shell("touch started && sleep 100", asks=True))
    agent.allow()
    eventually((agent.project / "started").exists)
    rig.celldeck("sessions", "stop", rig.wait_for_state("working")["id"])
    rig.wait_for_state("idle")
    agent.prompt("Make a file", Shell("touch made", asks=True))
    rig.celldeck("sessions", "stop", rig.wait_for("permission")[0]["session"])
    rig.wait_for_state("idle")
    assert not rig.board()
    assert not (agent.project / "made").exists()


@both
def test_a_question_is_answered_or_declined_with_words(agent, rig):
    asking = agent.prompt("Ask me", Ask([DAY]), Ask([DAY._replace(text="Which other day?")]))
    (wait,) = rig.wait_for("question")
    agent.shows("Monday")
    rig.celldeck("board", "answer", wait["id"], "On a Sunday")
    assert "On a Sunday" in asking.request(1)
    (wait,) = rig.wait_for("question")
    rig.celldeck("board", "deny", wait["id"], "--message", "Ask the shop")
    asking.hears("Ask the shop")
    rig.wait_for("question", 0)


@both
def test_an_export_replays_as_the_session_ran(client, rig, tmp_path):
    client.connect()
    missing = [Shell("ls /no/such/a"), Ours("nachos_memory_recall", {"key": "b"}), Shell("ls /no/such/c")]
    requests = client.run("Look", Shell("echo fine"), *missing)
    assert "3 consecutive tool errors" in requests[4]
    export, session = tmp_path / "export", AgentRecords(rig.home).all()[0].id
    if client.name == "hermes":
        rig.run([client.path(), "sessions", "export", export])
    else:
        export.write_text(
            rig.run([client.path(), "export", session], client.project, client.variables).stdout
        )
    (run,) = replay_runs(export, Governor(rig.home).limits)
    assert (run.id, [trip.at for trip in run.trips]) == (session, [4])


@only("opencode")
def test_opencode_gets_the_recap_when_it_compacts_in_the_middle_of_a_turn(client):
    config = client.user / ".config/opencode/opencode.json"
    config.write_text(config.read_text().replace("100000", "13000"))
    client.connect()
    request = client.start().prompt("Migrate the orders", ASK, Shell("touch made", asks=True)).request(1)
    assert request.count(RECAP) == 1
    assert "#1 Which day?" in request.partition(RECAP)[2]


@only("opencode")
def test_waking_keeps_opencode_in_plan_mode(client, rig):
    client.connect()
    planning = client.start("--agent", "plan").prompt("Think", Say("Thought."), Say("Thought again."))
    (wait,) = rig.wait_for("finished")
    rig.celldeck("board", "reply", wait["id"], "Think more")
    assert "Plan mode" in json.dumps(json.loads(planning.request(1))["messages"][-1])


@only("opencode")
def test_opencode_offers_no_rule_that_adds_a_folder(agent, rig):
    agent.prompt("Look outside", Call("read", {"filePath": "/etc/hostname"}))
    (wait,) = rig.wait_for("permission")
    assert (wait["text"], wait["options"]) == (
        "Reach outside its folder: /etc/* /etc/hostname",
        ["Allow once", "Deny"],
    )


@only("hermes")
def test_hermes_reviews_a_turn_unseen(client, rig):
    config = client.user / ".hermes/config.yaml"
    config.write_text(f"{config.read_text()}memory:\n  nudge_interval: 1\n")
    client.connect()
    reviewed = client.start().prompt("Fix it", Say("It is fixed."), Say("Nothing to save."))
    assert "Review the conversation" in reviewed.request(1)
    (wait,) = rig.wait_for("finished")
    assert wait["text"] == "It is fixed."
    assert rig.json("sessions", "show", wait["session"])["prompt"] == "Fix it"
