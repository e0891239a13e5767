"""What is particular to Copilot CLI. Run with tests/clients/run."""

import pytest

from cells.governor import Governor
from cells.home.faults import recent_faults
from cells.home.sessions import Sessions
from cells.questions import Questions
from tests.clients.marks import only
from tests.clients.steps import Call, Ours, Shell

pytestmark = [pytest.mark.clients, only("copilot")]

ASK = Ours(
    "deferred_questions", {"action": "request", "question": "Which day?", "options": ["Friday", "Monday"]}
)
ANSWERED = "The operator answered: Monday"


def test_beside_a_projects_claude_code_hooks_it_counts_and_delivers_once(client, rig, home):
    rig.celldeck("connect", "claude", "--project", cwd=client.project)
    client.connect("--project")
    client.connect()
    agent = client.start(*client.unattended)
    script = agent.prompt("Plan it", ASK, Shell("echo working", first=lambda: Questions(home).answer(1, "2")))
    assert script.request(2).count(ANSWERED) == 1
    rig.wait_for("finished")
    (session,) = Sessions(home).all().values()
    assert session.client == "copilot"
    assert [state.tool_calls for state in Governor(home).states()] == [2]
    assert not recent_faults(home)
    agent.exit()


def test_with_only_claude_codes_hooks_it_neither_hangs_nor_is_counted(client, rig, home):
    rig.celldeck("connect", "claude", "--project", cwd=client.project)
    settings = client.project / ".claude/settings.json"
    settings.write_text(settings.read_text().replace("[ -e ", "touch waiter-ran; [ -e "))
    assert len(client.run("Work", Shell("echo working"))) == 2
    assert (client.project / "waiter-ran").exists()
    assert not Sessions(home).all()


def test_the_users_rule_against_our_tool_holds(client, home):
    client.connect()
    client.run(
        "Ask", ASK, command=client.interactive("--deny-tool", "celldeck(deferred_questions)", "-p", "Ask")
    )
    assert not Questions(home).board().waiting


def test_a_path_outside_the_project_is_asked_about_and_denied_in_words(agent, rig, tmp_path):
    (tmp_path / "notes.txt").write_text("kept elsewhere")
    script = agent.prompt("Read it", Call("view", {"path": str(tmp_path / "notes.txt")}))
    (wait,) = rig.wait_for("permission")
    assert not [option for option in wait["options"] if option.startswith("Always")]
    rig.celldeck("board", "deny", wait["id"], "--message", "Use the copy in docs")
    assert "kept elsewhere" not in script.hears("Use the copy in docs")
