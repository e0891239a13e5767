"""Each real client, headless, set up by `connect` alone. Run with tests/clients/run."""

import pytest

from cells.governor import Governor
from cells.home.faults import recent_faults
from cells.home.sessions import Sessions
from cells.nachos import Memory
from cells.questions import Questions
from tests.clients.marks import needs, only
from tests.clients.steps import Fail, Ours, Say, Shell
from tests.support import eventually

pytestmark = pytest.mark.clients

ASK = Ours(
    "deferred_questions", {"action": "request", "question": "Which day?", "options": ["Friday", "Monday"]}
)
ANSWERED = "The operator answered: Monday"
PACKET = "[escalation governor: 3 consecutive tool errors]"


def test_the_model_gets_memory_an_answer_and_the_packet(client, home):
    Memory(home).put("Deploy notes", "How to deploy.\nThe password is in the blue folder.")
    Memory(home).put("Lunch", "At noon.")
    client.connect()
    requests = client.run(
        "Deploy the shop",
        ASK,
        Shell("echo working", first=lambda: Questions(home).answer(1, "2")),
        *(Shell(f"ls /no/such/{name}") for name in "abc"),
    )
    assert "blue folder" in requests[0]
    assert "Lunch" in requests[0]
    assert [request.count(ANSWERED) for request in requests] == [0, 0, 1, 1, 1, 1]
    assert [request.count(PACKET) for request in requests] == [0, 0, 0, 0, 0, 1]
    assert "Goal: Deploy the shop" in requests[5]
    assert ("rounds" not in Governor(home).states()[0].unfed) == ("rounds" in client.can)
    (session,) = Sessions(home).all().values()
    assert (session.client, session.project, session.state) == (client.name, "shop", "ended")
    assert Questions(home).get(1).session == session.id
    assert not recent_faults(home)
    eventually(lambda: not client.rig.our_processes())


@needs("keep going")
def test_an_answer_keeps_an_ending_turn_going(client, home):
    client.connect()
    requests = client.run("Plan it", ASK, Say(first=lambda: Questions(home).answer(1, "2")))
    # Claude Code itself shows a stop hook's reason twice.
    assert [request.count(ANSWERED) for request in requests] == [0, 0, 2 if client.name == "claude" else 1]
    assert [session.prompt for session in Sessions(home).all().values()] == ["Plan it"]


def test_searches_that_find_nothing_do_not_trip(client, home):
    client.connect()
    client.run("Look", *(Shell(f"grep {word} /dev/null") for word in ("one", "two", "three")))
    (state,) = Governor(home).states()
    assert (state.tool_calls, state.tool_errors, state.tripped) == (3, 0, False)


def test_failed_mcp_calls_count(client, home):
    client.connect()
    requests = client.run(
        "Recall", *(Ours("nachos_memory_recall", {"key": key}) for key in "abcd"), Shell("ls /no/such")
    )
    assert "consecutive tool errors]" in requests[-1]
    assert Governor(home).states()[0].tool_errors == 5


@needs("project")
def test_a_project_can_be_connected_alone(client, home):
    client.connect("--project")
    client.run("Ask", ASK)
    assert Questions(home).get(1).session in Sessions(home).all()


@only("gemini")
def test_gemini_runs_our_tools_without_approval(client, home):
    client.connect()
    client.run("Ask", ASK, command=client.interactive("-p", "Ask"))
    assert Questions(home).get(1).question == "Which day?"


@only("claude")
def test_a_compaction_gives_the_thread_back(client, home):
    client.connect()
    client.run("Migrate the orders", ASK, Shell("ls /no/such/table"))
    client.run("/compact", flags=["--continue"])
    request = client.run("Go on", flags=["--continue"])[0]
    recap = request[request.index("[celldeck: from before the compaction]") :][:600]
    assert all(
        part in recap for part in ("Migrate the orders", "#1 Which day?", "Bash(ls /no/such/table): failed")
    )


@only("codex")
def test_a_compaction_gives_codex_the_thread_back(client, home):
    client.connect()
    flags = ["-c", "model_auto_compact_token_limit=12"]
    requests = client.run("Migrate the orders", ASK, flags=flags)
    assert any(
        "[celldeck: from before the compaction]" in request and "#1 Which day?" in request
        for request in requests
    )


@only("claude")
def test_a_provider_failure_is_counted(client, home):
    client.connect()
    client.variables["CLAUDE_CODE_MAX_RETRIES"] = "0"
    client.run("Plan it", Fail(500), status=1)
    assert Governor(home).states()[0].provider_errors == 1
