"""What is particular to Copilot CLI. Run with tests/clients/run."""

import json
import shlex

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


def connect_claude_code(client):
    """For the project. Gives a file that appears when something runs Claude Code's waiter."""
    client.rig.celldeck("connect", "claude", "--project", cwd=client.project)
    path, mark = client.project / ".claude/settings.json", client.project / "waiter-ran"
    settings = json.loads(path.read_text())
    (waiter,) = [
        hook for group in settings["hooks"]["Stop"] for hook in group["hooks"] if "asyncRewake" in hook
    ]
    waiter["command"] = f"touch {shlex.quote(str(mark))}; {waiter['command']}"
    path.write_text(json.dumps(settings))
    return mark


def test_beside_a_projects_claude_code_hooks_it_counts_and_delivers_once(client, rig, home):
    waiter_ran = connect_claude_code(client)
    client.connect("--project")
    client.connect()
    agent = client.start(*client.unattended)
    script = agent.prompt("Plan it", ASK, Shell("echo working", first=lambda: Questions(home).answer(1, "2")))
    assert script.request(2).count(ANSWERED) == 1
    rig.wait_for("finished")
    (session,) = Sessions(home).all().values()
    assert waiter_ran.exists()
    assert session.client == "copilot"
    assert [state.tool_calls for state in Governor(home).states()] == [2]
    assert not recent_faults(home)
    agent.exit()


def test_with_only_claude_codes_hooks_it_neither_hangs_nor_is_counted(client, rig, home):
    waiter_ran = connect_claude_code(client)
    assert len(client.run("Work", Shell("echo working"))) == 2
    assert waiter_ran.exists()
    assert not Sessions(home).all()


def test_we_never_allow_our_own_tools_and_the_operator_can_for_good(client, rig, home):
    client.allowed_tools = ()
    client.connect()
    script = client.start().prompt("Ask", ASK, ASK)
    (wait,) = rig.wait_for("permission")
    assert not Questions(home).board().waiting
    rig.celldeck("board", "allow", wait["id"], "--always")
    script.request(2)
    assert len(Questions(home).board().waiting) == 1


def test_a_path_outside_the_project_is_asked_about_and_denied_in_words(agent, rig, tmp_path):
    (tmp_path / "notes.txt").write_text("kept elsewhere")
    script = agent.prompt("Read it", Call("view", {"path": str(tmp_path / "notes.txt")}))
    (wait,) = rig.wait_for("permission")
    assert not [option for option in wait["options"] if option.startswith("Always")]
    rig.celldeck("board", "deny", wait["id"], "--message", "Use the copy in docs")
    assert "kept elsewhere" not in script.hears("Use the copy in docs")
