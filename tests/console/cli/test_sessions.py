import json

import pytest

from cells.home import Sessions
from tests.support import configure
from tests.support.agents import fake_agent, run_tool, trip


@pytest.fixture
def ask(cli, sample):
    return lambda *arguments: json.loads(cli(sample, "sessions", *arguments, "--json").output)


def test_a_row_has_the_running_tool_and_the_context(agent, ask, tmp_path):
    run_tool(agent, tmp_path)
    (row,) = ask()
    assert {"id", "client", "project", "branch", "title", "folder", "pane", "last_seen"} < set(row)
    shown = [row[name] for name in ("state", "tool", "context", "tokens", "model", "stuck", "subagents")]
    assert shown == ["working", "pytest -x", 0.41, 410_000, "opus", False, []]


def test_ended_agents_are_listed_only_with_all(agent, ask, cli, sample):
    agent.send("claude/SessionEnd")
    assert ask() == []
    assert [row["state"] for row in ask("--all")] == ["ended"]
    assert "sessions --all" in cli(sample, "sessions").output


def test_a_stuck_subagent_is_inside_its_parents_row(agent, ask, cli, sample):
    agent.send("claude/SubagentStart", agent_id="helper")
    trip(sample, "s", "helper")
    (row,) = ask()
    assert (row["stuck"], [(each["id"], each["stuck"]) for each in row["subagents"]]) == (
        False,
        [("helper", True)],
    )
    assert "STUCK" in cli(sample, "sessions").output.splitlines()[1]


def test_agents_are_listed_while_the_governor_is_off(agent, ask, sample):
    agent.send("claude/UserPromptSubmit")
    trip(sample, "s")
    configure(sample, {"escalation-governor": {"enabled": False}})
    assert [row["stuck"] for row in ask()] == [False]


def test_show_has_the_prompt_the_message_and_the_timeline(agent, ask, cli, sample):
    agent.send("claude/UserPromptSubmit", prompt="Add refunds")
    agent.send("claude/Stop", last_assistant_message="Done \x1b[2J.")
    shown = ask("show", "s")
    assert (shown["prompt"], shown["message"], shown["outcome"]) == (
        "Add refunds",
        "Done \x1b[2J.",
        "finished",
    )
    assert [moment["kind"] for moment in shown["timeline"]] == ["turn", "prompt"]
    text = cli(sample, "sessions", "show", "s").output
    assert "Add refunds" in text
    assert "\x1b" not in text


def test_a_pane_that_the_agent_only_inherited_is_not_its_own(agent, ask, tmp_path):
    agent.environment |= {"TMUX": f"{tmp_path}/no-server,1,0", "TMUX_PANE": "%3"}
    agent.send("claude/SessionStart")
    assert ask()[0]["pane"] == ""


def test_the_ids_that_are_listed_tell_the_agents_apart(cli, sample):
    with fake_agent(sample, "0199aaaa-bbbb-1") as one, fake_agent(sample, "0199aaaa-bbbb-2") as two:
        one.send("claude/SessionStart")
        two.send("claude/SessionStart")
        listed = {line.split()[0] for line in cli(sample, "sessions").output.splitlines()}
    assert listed == {one.session, two.session}


def test_stop_says_what_will_happen(agent, ask):
    agent.send("claude/UserPromptSubmit")
    assert ask("stop", "s") == {"id": "s", "result": "Its turn stops when the running tool ends."}


@pytest.mark.parametrize("verb", ["show", "stop"])
def test_an_unknown_session_is_refused(cli, sample, verb):
    Sessions(sample).record("known")
    result = cli(sample, "sessions", verb, "other")
    assert (result.exit_code, "no session starts with 'other'" in result.output) == (1, True)
