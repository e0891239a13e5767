import os
import subprocess
import sys

import pytest

from cells.agent import Agents, Waits
from cells.home import Conflict, Refusal
from cells.questions import Questions
from cells.requests import ALLOW, DENY, Decision, send_to_holder
from tests.support import configure, eventually, tree
from tests.support.agents import fake_agent


def test_the_most_urgent_come_first(agent, sample):
    with fake_agent(sample, "done") as done, fake_agent(sample, "broken") as broken:
        done.send("claude/Stop", last_assistant_message="All green.\nShall I open the PR?")
        broken.send("claude/StopFailure")
        agent.ask()
        waits = Waits(sample).all()
    assert list(dict.fromkeys(wait.kind for wait in waits)) == [
        "permission",
        "failed",
        "deferred",
        "finished",
    ]
    assert waits[-1].text == "Shall I open the PR?"


def test_a_decision_counts_once(agent, sample):
    wait, reply = agent.ask()
    Waits(sample).decide(wait, Decision(DENY))
    with pytest.raises(Conflict, match="answered already"):
        Waits(sample).decide(wait, Decision(ALLOW))
    assert reply()["hookSpecificOutput"]["decision"]["behavior"] == "deny"
    assert Agents(sample).detail("s").timeline[0].text == "you denied: Run touch a.txt"


def test_a_decision_on_other_content_is_refused(agent, sample):
    wait, _ = agent.ask()
    with pytest.raises(Conflict, match="not what you were shown"):
        send_to_holder(sample, wait.request._replace(body="ls"), Decision(ALLOW))
    assert Waits(sample).of_agents() == [wait]


def test_a_requests_text_is_not_kept_in_the_home(agent, sample):
    wait, reply = agent.ask(tool_input={"command": "touch unmistakable"})
    Waits(sample).decide(wait, Decision(ALLOW))
    reply()
    assert not any(b"unmistakable" in (data or b"") for data in tree(sample.root).values())


def test_a_killed_agents_request_goes_and_gets_no_decision(agent, sample):
    _, reply = agent.ask()
    agent.kill()
    assert Waits(sample).of_agents() == []
    assert reply() == {}
    assert Agents(sample).get("s").state == "ended"


def test_nothing_is_decided_beneath_an_agent(agent, sample):
    wait, _ = agent.ask()
    with fake_agent(sample, "above") as above:
        above.environment["CLAUDE_PID"] = str(os.getpid())
        above.send("claude/SessionStart")
    script = (
        "import sys; from cells.agent import Waits; from cells.home import Home;"
        "from cells.requests import Decision; waits = Waits(Home.find(sys.argv[1]));"
        "waits.decide(waits.get(sys.argv[2]), Decision('allow'))"
    )
    ran = subprocess.run([sys.executable, "-c", script, sample.root, wait.id], capture_output=True, text=True)
    assert "only the operator may decide" in ran.stderr
    assert Waits(sample).of_agents() == [wait]


def test_a_finished_turn_goes_at_a_reply_a_dismissal_or_a_prompt(agent, sample):
    waits = Waits(sample)
    for settle in (
        lambda wait: waits.dismiss(wait),
        lambda wait: agent.send("claude/UserPromptSubmit"),
        lambda wait: waits.reply(wait, "Open it"),
    ):
        agent.send("claude/Stop")
        (wait,) = waits.of_agents()
        settle(wait)
        assert waits.of_agents() == []
    assert [item.answer for item in Questions(sample).due("s")] == ["Open it"]


def test_a_reply_to_an_earlier_turn_is_refused(agent, sample, clock):
    agent.send("claude/Stop")
    (wait,) = Waits(sample).of_agents()
    clock.now += 1
    agent.send("claude/Stop")
    with pytest.raises(Conflict, match="moved on"):
        Waits(sample).reply(wait, "Yes")


def test_notify_command_runs_for_a_blocked_agent_and_not_for_a_finished_turn(agent, sample, tmp_path):
    log = tmp_path / "notices"
    configure(sample, {"celldeck": {"notify_command": ["sh", "-c", 'cat >> "$0"', str(log)]}})
    agent.send("claude/Stop")
    agent.ask()
    assert eventually(lambda: log.exists() and log.read_text()) == "project needs you: Run touch a.txt\n"


def test_a_finished_turn_is_announced_once_the_operator_asks_for_that(agent, sample, tmp_path):
    log = tmp_path / "notices"
    command = ["sh", "-c", 'cat >> "$0"', str(log)]
    configure(sample, {"celldeck": {"notify_command": command, "announce_finished": True}})
    agent.send("claude/Stop", last_assistant_message="It is fixed.")
    eventually(lambda: log.exists() and "has finished: It is fixed." in log.read_text())


def test_nothing_of_a_request_or_its_denial_is_kept_in_the_home(agent, sample):
    configure(sample, {"celldeck": {"notify_command": ["true"]}})
    edit = {"file_path": "/shop/quokka.py", "old_string": "quokka", "new_string": "quokka = 1"}
    for tool, arguments in [("Bash", {"command": "deploy quokka"}), ("Edit", edit)]:
        wait, reply = agent.ask(tool_name=tool, tool_input=arguments)
        assert "quokka" in wait.text
        while_open = tree(sample.root)
        Waits(sample).decide(wait, Decision(DENY, "not the quokka"))
        assert "not the quokka" in str(reply())
        assert "quokka" not in str([while_open, tree(sample.root)])


def test_nothing_is_decided_in_a_nodecode_agents_session(agent, sample, monkeypatch):
    wait, _ = agent.ask()
    monkeypatch.setenv("NODECODE_SESSION_ID", "s-K3F9Q2ZA")
    with pytest.raises(Refusal, match="Nodecode agent's session"):
        Waits(sample).decide(wait, Decision(ALLOW))
