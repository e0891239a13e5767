import pytest

from cells.agent import Agents
from cells.home import Sessions
from cells.questions import Questions
from console.views.agents import listing
from console.views.agents.view import AgentsView
from console.views.lines import plain_text
from tests.support.agents import fake_agent, run_tool, trip
from tests.support.desk import Desk


@pytest.fixture
def other(sample):
    with fake_agent(sample, "other", cwd="/code/api") as fake:
        yield fake


@pytest.fixture
def desk(sample):
    return Desk(AgentsView, sample)


def sessions(desk):
    return [session for session, _ in desk.view.rows.keys]


def test_a_row_has_the_running_tool_its_time_and_the_context(agent, desk, tmp_path):
    run_tool(agent, tmp_path)
    desk.reload()
    (row,) = desk.rows
    assert all(part in row for part in ("claude", "pytest -x", "41%", "1m"))
    assert "opus · 410k tokens" in desk.detail


def test_the_blocked_come_first_and_the_stuck_next(agent, other, desk, sample):
    with fake_agent(sample, "docs") as docs:
        other.send("claude/UserPromptSubmit")
        docs.send("claude/UserPromptSubmit")
        trip(sample, "docs")
        agent.ask()
        desk.reload()
    assert sessions(desk) == ["s", "docs", "other"]
    assert "STUCK Bash(make docs)" in desk.rows[1]


def test_a_subagent_is_under_its_parent_with_only_its_own_timeline(agent, other, desk):
    agent.send("claude/UserPromptSubmit", prompt="Delegate")
    other.send("claude/SessionStart")
    agent.send("claude/SubagentStart", agent_id="helper")
    agent.send("claude/PostToolBatch", agent_id="helper")
    desk.reload()
    assert sessions(desk) == ["s", "s", "other"]
    desk.go_to("↳ general-purpose")
    assert ("echo hello" in desk.detail, "Delegate" in desk.detail) == (True, False)


def test_an_agent_that_waits_for_its_subagent_is_at_work(agent, desk):
    agent.send("claude/SubagentStart", agent_id="helper")
    agent.send("claude/Stop")
    desk.reload()
    assert "working" in desk.rows[0]


def test_two_agents_of_one_project_and_branch_are_told_apart(desk, sample):
    with fake_agent(sample, "0199-aaaa") as one, fake_agent(sample, "0199-bbbb") as two:
        one.send("claude/SessionStart")
        two.send("claude/SessionStart")
        desk.reload()
    narrow = [plain_text([desk.view.row(key, 30)]) for key in desk.view.rows.keys]
    assert ("#aaaa" in narrow[0], "#bbbb" in narrow[1]) == (True, True)


def test_an_ended_agent_folds_away_until_it_is_asked_for(agent, desk):
    agent.send("claude/UserPromptSubmit", prompt="Add refunds")
    agent.kill()
    desk.reload()
    assert (desk.rows, desk.view.has_content()) == ([], False)
    desk.do("agents.ended")
    assert desk.rows[0] == "Ended"
    assert "its process has gone" in desk.detail
    desk.do("agents.ended")
    assert desk.rows == []


def test_the_filter_finds_an_ended_agent_by_its_prompt(agent, other, desk):
    agent.send("claude/UserPromptSubmit", prompt="Add refunds")
    agent.send("claude/SessionEnd")
    other.send("claude/SessionStart")
    desk.view.set_filter("REFUNDS")
    assert desk.view.rows.selected == ("s", "")
    desk.view.set_filter("")
    assert sessions(desk) == ["other"]


def test_ended_agents_are_not_read_until_they_are_asked_for(agent, sample, monkeypatch):
    agent.send("claude/SessionEnd")
    monkeypatch.setattr(Sessions, "all", None)
    monkeypatch.setattr(Sessions, "latest", None)
    monkeypatch.setattr(Agents, "ended", None)
    assert Desk(AgentsView, sample).rows == []


def test_rows_keep_their_order_while_the_operator_moves_among_them(agent, other, desk, monkeypatch):
    monkeypatch.setattr(listing, "STILL_SECONDS", 600)
    agent.send("claude/UserPromptSubmit")
    other.send("claude/SessionStart")
    desk.reload()
    desk.go_to("api")
    other.ask()
    desk.reload()
    assert sessions(desk) == ["s", "other"]
    monkeypatch.setattr(listing, "STILL_SECONDS", 0)
    desk.view.tick()
    assert (sessions(desk), desk.view.rows.selected) == (["other", "s"], ("other", ""))


def test_a_key_meant_for_an_agent_that_has_just_ended_stops_no_other(agent, other, desk, monkeypatch):
    monkeypatch.setattr("console.views.guard.PAUSE_SECONDS", 600)
    agent.send("claude/UserPromptSubmit")
    other.send("claude/UserPromptSubmit")
    desk.reload()
    desk.go_to("api")
    other.kill()
    desk.reload()
    desk.do("agents.stop")
    assert desk.question is None


def test_until_the_operator_comes_the_detail_follows_the_most_urgent_agent(agent, other, desk):
    desk.is_focused = False
    agent.send("claude/UserPromptSubmit")
    desk.reload()
    other.ask()
    desk.reload()
    assert desk.view.rows.selected == ("other", "")


def test_a_long_message_keeps_its_question_and_can_be_read_whole(agent, sample):
    agent.send("claude/Stop", last_assistant_message=f"{'Step. ' * 200}Middle. {'Step. ' * 200}Open the PR?")
    desk = Desk(AgentsView, sample)
    assert ("Open the PR?" in desk.detail, "Middle" in desk.detail) == (True, False)
    desk.do("agents.read")
    assert "Middle" in desk.reading


def test_the_detail_has_what_is_left_to_do(agent, sample):
    todos = [{"content": "Migrate", "status": "completed"}, {"content": "Test", "status": "in_progress"}]
    agent.send(
        "claude/PostToolBatch", tool_calls=[{"tool_name": "TodoWrite", "tool_input": {"todos": todos}}]
    )
    assert "To do 1 of 2 done\n      ▸ Test" in Desk(AgentsView, sample).detail


def test_a_message_goes_to_the_agent_for_which_it_was_begun(agent, other, sample):
    agent.send("claude/UserPromptSubmit")
    desk = Desk(AgentsView, sample)
    desk.do("agents.message")
    other.ask()
    agent.kill()
    desk.reload()
    desk.submit(text="Use tabs")
    assert (len(Questions(sample).due("s")), Questions(sample).due("other")) == (1, [])
    assert "has ended" in desk.flashed


def test_stopping_asks_first(agent, sample):
    agent.send("claude/UserPromptSubmit")
    desk = Desk(AgentsView, sample)
    desk.do("agents.stop")
    assert not Agents(sample).get("s").record.stop_asked
    desk.agree()
    assert agent.send("claude/PostToolBatch")["continue"] is False


def test_an_idle_agent_says_why_it_cannot_be_stopped(agent, sample):
    agent.send("claude/SessionStart")
    desk = Desk(AgentsView, sample)
    desk.do("agents.stop")
    assert desk.flashed.endswith("has no turn to stop.")


def test_enter_goes_to_the_wait_of_a_blocked_agent(agent, sample):
    agent.ask()
    desk = Desk(AgentsView, sample)
    desk.do("agents.open")
    assert desk.jumped == ("questions", "s", "")


def test_enter_shows_the_packet_of_a_stuck_agent(agent, sample):
    agent.send("claude/UserPromptSubmit")
    trip(sample, "s")
    desk = Desk(AgentsView, sample)
    desk.do("agents.open")
    assert desk.reading.startswith("Packet of")
    assert "no theme" in desk.reading


def test_outside_tmux_the_terminal_key_copies_the_resume_command(agent, sample):
    agent.send("claude/SessionStart")
    desk = Desk(AgentsView, sample)
    desk.do("agents.visit")
    assert desk.clipboard.endswith("claude --resume s")


def test_sealing_opens_a_form_with_what_the_agent_was_asked(agent, sample):
    agent.send("claude/UserPromptSubmit", prompt="Add refunds")
    desk = Desk(AgentsView, sample)
    desk.do("agents.seal")
    assert desk.draft.values["goal"] == "Add refunds"
