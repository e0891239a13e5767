"""Whatever a real, interactive client is blocked on is on the board, and either place answers it."""

import time

import pytest

from tests.clients.marks import needs
from tests.clients.model import PATIENCE
from tests.clients.steps import Ask, Edit, Fail, Ours, Parallel, Plan, Question, Say, Shell, Subagent
from tests.support import eventually

pytestmark = pytest.mark.clients

DAY = Question("Which day?", ("Friday", "Monday"))
NAME = Question("Which name?", ("Alder", "Birch"))
PARTS = Question("Which parts?", ("API", "Web", "Docs"), several=True)


def touch(name):
    return Shell(f"touch {name}", asks=True)


def appears(path):
    eventually(path.exists, PATIENCE)


def detail(rig, wait):
    return rig.celldeck("board", "show", wait["id"])


def news(script, number):
    """How many more times a text stands in that request than in the one before."""

    def count(text):
        return script.request(number).count(text) - script.request(number - 1).count(text)

    return count


@needs("permission")
def test_a_permission_is_listed_and_its_own_dialog_still_shows(agent, rig):
    agent.prompt("Make a file", touch("made"))
    (wait,) = rig.wait_for("permission")
    assert (wait["client"], wait["project"]) == (agent.name, "shop")
    assert wait["answerable"] == ("answer" in agent.can)
    assert "touch made" in detail(rig, wait)
    assert rig.wait_for_state("needs you")["id"] == wait["session"]
    agent.wait_for_dialog()
    assert not (agent.project / "made").exists()


@needs("answer")
def test_allow_runs_the_command_and_counts_once(agent, rig):
    agent.prompt("Make two files", touch("first"), touch("second"))
    (wait,) = rig.wait_for("permission")
    rig.celldeck("board", "allow", wait["id"])
    appears(agent.project / "first")
    rig.until(rig.board, lambda waits: any("touch second" in wait["text"] for wait in waits))
    assert rig.refusal("board", "allow", wait["id"])
    assert not (agent.project / "second").exists()


@needs("always")
def test_always_stops_the_same_command_from_asking_again(agent, rig):
    command = Shell("npm run lint", asks=True)
    script = agent.prompt("Lint twice", command, command)
    (wait,) = rig.wait_for("permission")
    rig.celldeck("board", "allow", wait["id"], "--always")
    script.request(2)
    rig.wait_for("finished")


@needs("answer")
def test_the_words_of_a_denial_reach_the_model(agent, rig):
    script = agent.prompt("Make a file", touch("made"))
    (wait,) = rig.wait_for("permission")
    rig.celldeck("board", "deny", wait["id"], "--message", "Use the staging folder")
    script.hears("Use the staging folder")
    rig.wait_for("permission", 0)
    assert not (agent.project / "made").exists()
    assert not agent.has_dialog()


@needs("answer", "edit")
def test_an_edit_is_shown_as_a_diff(agent, rig):
    path = agent.guarded_file("notes.txt")
    agent.prompt("Write notes", Edit(path, "refunds take a week\n"))
    (wait,) = rig.wait_for("permission")
    assert "+refunds take a week" in detail(rig, wait)
    rig.celldeck("board", "allow", wait["id"])
    appears(path)


@needs("answer", "tool permission")
def test_a_call_of_an_mcp_tool_is_shown_with_its_arguments(agent, rig):
    script = agent.prompt("Look for news", Ours("fleet_news", {"tool": "teal"}))
    (wait,) = rig.wait_for("permission")
    assert "fleet_news" in detail(rig, wait)
    assert "teal" in detail(rig, wait)
    rig.celldeck("board", "allow", wait["id"])
    script.request(1)


@needs("question")
def test_questions_take_an_option_and_free_text(agent, rig):
    agent.enter_question_mode()
    script = agent.prompt("Ask me", Ask([DAY, NAME]))
    (wait,) = rig.wait_for("question")
    assert all(text in detail(rig, wait) for text in ("Which day?", "Monday", "Which name?", "Birch"))
    rig.celldeck("board", "answer", wait["id"], "2", "Call it Rowan")
    added = news(script, 1)
    assert added("Call it Rowan")
    assert added("Monday") > added("Friday")
    rig.wait_for("question", 0)


@needs("question", "several")
def test_a_question_takes_several_choices(agent, rig):
    agent.enter_question_mode()
    script = agent.prompt("Ask me", Ask([PARTS]))
    (wait,) = rig.wait_for("question")
    rig.celldeck("board", "answer", wait["id"], "1,3")
    added = news(script, 1)
    assert added("API") == added("Docs") > added("Web")


@needs("plan")
def test_a_plan_can_be_approved(agent, rig):
    agent.enter_plan_mode()
    agent.prompt("Plan it", Plan("# Refunds\n1. Ship the refunds"), touch("shipped"))
    (wait,) = rig.wait_for("plan")
    assert "Ship the refunds" in detail(rig, wait)
    rig.celldeck("board", "allow", wait["id"])
    rig.wait_for("permission")  # it has left plan mode, and still asks
    agent.allow()
    appears(agent.project / "shipped")


@needs("plan")
def test_feedback_on_a_plan_reaches_the_model(agent, rig):
    agent.enter_plan_mode()
    script = agent.prompt("Plan it", Plan("# Refunds\n1. Ship the refunds"))
    (wait,) = rig.wait_for("plan")
    rig.celldeck("board", "deny", wait["id"], "--message", "Add a rollback step")
    script.hears("Add a rollback step")
    rig.wait_for("plan", 0)


@needs("wake")
@pytest.mark.parametrize("reply", ["Yes, open it", "!touch escaped", "/quit"])
def test_a_reply_to_a_finished_turn_wakes_the_agent_as_text(agent, rig, reply):
    script = agent.prompt("Fix it", Say("Shall I open the PR?"), Say("It is open."))
    (wait,) = rig.wait_for("finished")
    assert "Shall I open the PR?" in wait["text"]
    rig.celldeck("board", "reply", wait["id"], reply)
    assert news(script, 1)(reply)
    rig.until(rig.board, lambda waits: [wait["text"] for wait in waits] == ["It is open."])
    assert not (agent.project / "escaped").exists()


@needs("interactive")
def test_a_finished_turn_is_cleared_by_the_next_prompt_or_a_dismissal(agent, rig):
    agent.prompt("Fix it", Say("It is fixed."))
    rig.wait_for("finished")
    with rig.held(Say("It is tested.")) as step:
        agent.prompt("Test it", step)
        rig.wait_for("finished", 0)
    (wait,) = rig.wait_for("finished")
    rig.celldeck("board", "dismiss", wait["id"])
    assert not rig.board()


@needs("failure")
def test_a_failed_turn_is_listed_with_its_error(agent, rig):
    agent.prompt("Try it", Fail())
    (wait,) = rig.wait_for("failed")
    assert "out of order" in detail(rig, wait)


@needs("permission")
def test_yes_in_its_own_dialog_clears_the_board_while_the_tool_still_runs(agent, rig):
    script = agent.prompt("Build it", Shell("touch started && sleep 100", asks=True))
    (wait,) = rig.wait_for("permission")
    agent.allow()
    appears(agent.project / "started")
    rig.wait_for("permission", 0)
    rig.wait_for_state("working")
    assert rig.refusal("board", "deny", wait["id"])
    assert len(script.requests) == 1


@needs("permission")
def test_escape_in_its_own_dialog_clears_the_board(agent, rig):
    agent.prompt("Make a file", touch("made"))
    rig.wait_for("permission")
    agent.deny()
    rig.wait_for("permission", 0)
    rig.wait_for_state("idle", "finished")
    assert not (agent.project / "made").exists()


@needs("answer", "parallel")
def test_parallel_calls_are_decided_one_by_one(agent, rig):
    script = agent.prompt("Make both", Parallel([touch("first"), touch("second")]))
    decided = []

    def open_waits():
        return [wait for wait in rig.board("permission") if wait["answerable"] and wait["id"] not in decided]

    for _ in range(2):
        wait = rig.until(open_waits, bool)[0]
        rig.celldeck("board", "allow" if "first" in wait["text"] else "deny", wait["id"])
        decided.append(wait["id"])
    rig.wait_for("permission", 0)
    if len(script.requests) > 1:  # a denial may end the turn instead
        appears(agent.project / "first")
    assert not (agent.project / "second").exists()


@needs("answer", "subagent")
def test_a_subagents_permission_is_answered_from_the_board(agent, rig):
    rig.console()  # where our waiting hides the dialog, we wait only while a console is open
    agent.prompt("Delegate", Subagent("Make the part", [touch("part")]))
    (wait,) = rig.wait_for("permission")
    assert "touch part" in wait["text"]
    rig.celldeck("board", "allow", wait["id"])
    appears(agent.project / "part")


@needs("permission", "subagent")
def test_a_subagents_dialog_shows_when_no_console_is_open(agent, rig):
    agent.prompt("Delegate", Subagent("Make the part", [touch("part")]))
    rig.wait_for("permission")
    agent.allow()
    appears(agent.project / "part")
    rig.wait_for("permission", 0)


@needs("permission")
def test_a_kill_clears_the_board(agent, rig):
    agent.prompt("Make a file", touch("made"))
    (wait,) = rig.wait_for("permission")
    agent.kill()
    rig.wait_for("permission", 0)
    assert rig.refusal("board", "allow", wait["id"])
    assert not (agent.project / "made").exists()


@needs("permission")
def test_the_text_of_a_request_is_not_kept_in_the_home(agent, rig):
    agent.prompt("Make a file", touch("unheard-of-name"))
    rig.wait_for("permission")
    files = [path for path in rig.home.root.rglob("*") if path.is_file()]
    assert not [path for path in files if b"unheard-of-name" in path.read_bytes()]


@needs("answer")
def test_an_agent_cannot_decide_for_another(client, rig):
    other = rig.agent(client.name, "api")
    client.connect()
    client.start().prompt("Make a file", touch("made"))
    (wait,) = rig.wait_for("permission")
    script = other.start().prompt(
        "Help out", Shell(rig.command_line("board", "allow", wait["id"]), asks=True)
    )
    other.allow()
    script.request(1)
    assert [wait["id"] for wait in rig.board("permission")] == [wait["id"]]
    assert not (client.project / "made").exists()


@needs("answer")
def test_a_key_in_the_console_answers_the_agent(agent, rig):
    console = rig.console()
    agent.prompt("Make a file", touch("made"))
    console.shows("touch made", PATIENCE)
    time.sleep(2)  # a key is ignored on a row that has just arrived
    console.press("1")
    appears(agent.project / "made")


@needs("permission", "headless asks")
def test_a_headless_run_is_never_held(client, rig):
    client.connect()
    rig.console()
    client.run("Make a file", touch("made"), command=client.headless_asking("Make a file"))
    assert not rig.board("permission")
    assert not (client.project / "made").exists()
