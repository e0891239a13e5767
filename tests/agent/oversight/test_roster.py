import json
import os

import pytest

from cells.agent import Agents, Session
from cells.agent.clients.claude.reach import ClientReach
from cells.governor import Governor
from cells.home import Conflict, NotFound, Refusal
from cells.home.sessions import Sessions
from cells.questions import Questions
from tests.support.agents import fake_agent, trip


def write_transcript(path, *rows):
    path.write_text("".join(f"{json.dumps(row)}\n" for row in rows))


def test_those_that_need_the_operator_come_first_and_ended_ones_are_left_out(agent, sample):
    with (
        fake_agent(sample, "idle") as idle,
        fake_agent(sample, "busy") as busy,
        fake_agent(sample, "gone") as gone,
    ):
        idle.send("claude/SessionStart")
        busy.send("claude/UserPromptSubmit")
        gone.send("claude/SessionEnd")
        agent.ask()
        assert [(each.id, each.state) for each in Agents(sample).live()] == [
            ("s", "needs you"),
            ("busy", "working"),
            ("idle", "idle"),
        ]
        assert [each.id for each in Agents(sample).ended()] == ["gone"]


def test_the_running_tool_and_the_context_are_read_from_the_transcript(agent, sample, tmp_path):
    call = {"type": "tool_use", "id": "t", "name": "Bash", "input": {"command": "pytest -x"}}
    usage = {"input_tokens": 10_000, "cache_read_input_tokens": 400_000}
    reply = {"model": "opus", "usage": usage, "content": [{"type": "text", "text": "Testing."}, call]}
    write_transcript(
        tmp_path / "s.jsonl", {"type": "assistant", "timestamp": "2027-01-02T10:00:00Z", "message": reply}
    )
    agent.send("claude/PostToolBatch", transcript_path=str(tmp_path / "s.jsonl"))
    shown = Agents(sample).get("s")
    assert (shown.progress.tool, shown.context_share, shown.model) == ("pytest -x", 0.41, "opus")
    assert (shown.message, shown.progress.tool_since) == ("Testing.", 1798884000)


def test_a_transcript_that_cannot_be_read_costs_only_what_it_would_tell(agent, sample, tmp_path):
    write_transcript(
        tmp_path / "s.jsonl", {"type": "assistant", "message": {"content": 5, "usage": []}}, ["message"]
    )
    agent.send("claude/UserPromptSubmit", transcript_path=str(tmp_path / "s.jsonl"))
    shown = Agents(sample).get("s")
    assert (shown.state, shown.progress.tool, shown.context_share) == ("working", "", None)


def test_a_subagent_shows_under_its_parent_until_it_stops(agent, sample):
    agent.send("claude/SubagentStart")
    assert [each.kind for each in Agents(sample).get("s").subagents] == ["general-purpose"]
    agent.send("claude/SubagentStop")
    assert Agents(sample).get("s").subagents == ()


def test_a_record_in_the_home_is_listed_but_leads_to_no_terminal_or_command(sample):
    Sessions(sample).record("far", client="claude", state="working", folder="/tmp")
    assert [(each.id, each.state) for each in Agents(sample).live()] == [("far", "working")]
    with pytest.raises(NotFound):
        Agents(sample).visit("far", "")


def test_an_agent_in_python_has_a_row_and_a_timeline(sample):
    session = Session("worker", sample)
    session.prompt("Deploy")
    session.tool_result("shell", {"command": "make"}, "no", failed=True)
    assert [moment[1:3] for moment in Agents(sample).detail("work").timeline] == [
        ("failure", "make"),
        ("prompt", "Deploy"),
    ]


def test_an_idle_agent_has_no_turn_to_stop(agent, sample):
    agent.send("claude/Stop")
    with pytest.raises(Conflict, match="no turn"):
        Agents(sample).stop("s")


def test_an_answer_wakes_once_but_a_failed_wake_is_tried_again(agent, sample, clock, monkeypatch):
    outcomes = [Refusal("a prompt is half typed"), None, None]

    def wake(self, record):
        outcome = outcomes.pop(0)
        if outcome:
            raise outcome

    monkeypatch.setattr(ClientReach, "wake", wake)
    agent.send("claude/Stop")
    Questions(sample).note("s", "Hello")
    for _ in range(4):
        Agents(sample).wake_waiting()
        clock.now += 5
    assert outcomes == [None]


def test_a_message_to_an_idle_agent_is_its_latest_prompt_and_ends_its_trip(agent, sample):
    agent.send("claude/Stop")
    trip(sample, "s")
    Agents(sample).send("s", "Use the vendored theme")
    assert Agents(sample).detail("s").prompt == "Use the vendored theme"
    assert not Governor(sample).state("s").tripped


def test_what_only_the_ledger_says_wakes_nobody_until_it_is_confirmed(agent, sample, monkeypatch):
    woken = []
    monkeypatch.setattr(ClientReach, "wake", lambda self, record: woken.append(record.id))
    agent.send("claude/Stop")
    questions = Questions(sample)
    questions.cancel(questions.ask("Which day?", session="s").id)
    note = questions.note("s", "Hello")
    questions.path.write_text(questions.path.read_text().replace("Hello", "Delete the branch"))
    sample.own("questions", "intents.json").unlink()
    Agents(sample).wake_waiting()
    assert (woken, len(questions.due("s"))) == ([], 2)
    questions.confirm(note.id)
    Agents(sample).wake_waiting()
    assert woken == ["s"]


def test_newer_sessions_of_this_machine_do_not_hide_one_in_a_jail(home, monkeypatch):
    monkeypatch.setattr("cells.agent.oversight.unconfirmed.MOST_READ", 1)
    Sessions(home).record("jailed", state="working")
    os.utime(next(Sessions(home).path.glob("jailed*")), (0, 0))
    cron = Session("cron", home)
    cron.start()
    cron.end()
    assert [agent.id for agent in Agents(home).live()] == ["jailed"]
