"""Each real client, set up by `connect` alone. Run with tests/clients/run."""

import psutil
import pytest

from cells.governor import Governor
from cells.home.faults import recent_faults
from cells.home.sessions import Sessions
from cells.nachos import Memory
from cells.questions import Questions
from tests.clients.models import Step, shell
from tests.support import eventually
from tests.support.tmux import terminal

pytestmark = pytest.mark.clients

ASK = Step(
    "deferred_questions", {"action": "request", "question": "Which day?", "options": ["Friday", "Monday"]}
)
ANSWERED = "The operator answered: Monday"
PACKET = "[escalation governor: 3 consecutive tool errors]"


def only(name):
    return pytest.mark.parametrize("client", [name], indirect=True)


def hooks_alive(home):
    return [p for p in psutil.process_iter(["cmdline"]) if str(home.root) in (p.info["cmdline"] or ())]


def test_the_model_gets_memory_an_answer_and_the_packet(client, home):
    Memory(home).put("Deploy notes", "How to deploy.\nThe password is in the blue folder.")
    Memory(home).put("Lunch", "At noon.")
    client.connect()
    requests = client.run(
        "Deploy the shop",
        ASK,
        shell("echo working", first=lambda: Questions(home).answer(1, "2")),
        *(shell(f"ls /no/such/{name}") for name in "abc"),
    )
    assert "blue folder" in requests[0]
    assert "Lunch" in requests[0]
    assert [request.count(ANSWERED) for request in requests] == [0, 0, 1, 1, 1, 1]
    assert [request.count(PACKET) for request in requests] == [0, 0, 0, 0, 0, 1]
    assert "Goal: Deploy the shop" in requests[5]
    assert bool(Governor(home).states()[0].rounds) == (client.name != "codex")
    (session,) = Sessions(home).all().values()
    assert (session.client, session.project, session.state) == (client.name, "shop", "ended")
    assert Questions(home).get(1).session == session.id
    assert not recent_faults(home)
    eventually(lambda: not hooks_alive(home))


def test_an_answer_keeps_an_ending_turn_going(client, home):
    client.connect()
    requests = client.run("Plan it", ASK, Step(first=lambda: Questions(home).answer(1, "2")))
    # Claude Code itself shows a stop hook's reason twice.
    assert [request.count(ANSWERED) for request in requests] == [0, 0, 2 if client.name == "claude" else 1]
    assert [session.prompt for session in Sessions(home).all().values()] == ["Plan it"]


def test_searches_that_find_nothing_do_not_trip(client, home):
    client.connect()
    client.run("Look", *(shell(f"grep {word} /dev/null") for word in ("one", "two", "three")))
    (state,) = Governor(home).states()
    assert (state.tool_calls, state.tool_errors, state.tripped) == (3, 0, False)


def test_failed_mcp_calls_count(client, home):
    client.connect()
    requests = client.run(
        "Recall", *(Step("nachos_memory_recall", {"key": key}) for key in "abcd"), shell("ls /no/such")
    )
    assert "consecutive tool errors]" in requests[-1]
    assert Governor(home).states()[0].tool_errors == 5


def test_a_project_can_be_connected_alone(client, home):
    client.trust_project()
    client.connect("--project")
    client.run("Ask", ASK)
    assert Questions(home).get(1).session in Sessions(home).all()


@only("gemini")
def test_gemini_runs_our_tools_without_approval(client, home):
    client.connect()
    client.run("Ask", ASK, flags=["-p"])
    assert Questions(home).get(1).question == "Which day?"


@only("claude")
def test_a_compaction_gives_the_thread_back(client, home):
    client.connect()
    client.run("Migrate the orders", ASK, shell("ls /no/such/table"))
    client.run("/compact", flags=["--continue", "-p"])
    request = client.run("Go on", flags=["--continue", "-p"])[0]
    recap = request[request.index("[celldeck: from before the compaction]") :][:600]
    assert all(
        part in recap for part in ("Migrate the orders", "#1 Which day?", "Bash(ls /no/such/table): failed")
    )


@only("codex")
def test_a_compaction_gives_codex_the_thread_back(client, home):
    client.connect()
    flags = [*client.headless, "-c", "model_auto_compact_token_limit=12"]
    requests = client.run("Migrate the orders", ASK, flags=flags)
    assert any(
        "[celldeck: from before the compaction]" in request and "#1 Which day?" in request
        for request in requests
    )


@only("claude")
def test_a_provider_failure_is_counted(client, home):
    client.connect()
    client.environment["CLAUDE_CODE_MAX_RETRIES"] = "0"
    client.model.down = True
    client.run("Plan it", status=1)
    assert Governor(home).states()[0].provider_errors == 1


@pytest.mark.parametrize("client", ["codex", "gemini"], indirect=True)
def test_a_permission_prompt_shows_as_needs_you(client, home):
    client.trust_project()
    client.connect()
    client.model.steps = [Step("delx_remember", {"key": "k", "value": "v"})]
    with terminal([*client.interactive, "Plan it"], cwd=client.project, env=client.environment) as screen:
        try:
            eventually(
                lambda: [session.state for session in Sessions(home).all().values()] == ["needs you"], 30
            )
        finally:
            print(screen.screen())


@only("claude")
@pytest.mark.parametrize("leaving", ["/exit", "kill"])
def test_an_answer_wakes_an_idle_session_and_nothing_stays_behind(client, home, leaving):
    client.trust_project()
    client.connect()
    client.model.steps = [ASK, Step(), Step("delx_remember", {"key": "k", "value": "v"})]

    def state():
        return [(session.state, session.prompt) for session in Sessions(home).all().values()]

    with terminal(client.command, cwd=client.project, env=client.environment) as screen:
        eventually(state, 40)
        screen.shows("❯")
        screen.type("Plan it")
        screen.shows("Plan it")
        screen.press("Enter")
        eventually(lambda: len(client.model.requests) == 2 and state() == [("idle", "Plan it")])
        Questions(home).answer(1, "2")
        eventually(lambda: len(client.model.requests) == 3)
        assert client.model.requests[2].count(ANSWERED) == 1
        eventually(lambda: state() == [("needs you", "Plan it")])
        screen.shows("Do you want")
        screen.press("Enter")
        eventually(
            lambda: (
                state() == [("idle", "Plan it")]
                and any("--wake" in p.info["cmdline"] for p in hooks_alive(home))
            )
        )
        if leaving == "kill":
            psutil.Process(int(screen.tmux("display", "-p", "#{pane_pid}"))).children()[0].kill()
        else:
            screen.type(leaving)
            screen.shows(leaving)
            screen.press("Enter")
        screen.shows("ended with")
        eventually(lambda: not hooks_alive(home))
