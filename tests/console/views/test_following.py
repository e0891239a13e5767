import threading
from contextlib import contextmanager

import pytest

from cells.agent import Agents
from cells.questions import Questions
from cells.requests import is_console_open
from console.views import following
from console.views.following import AgentFollower
from console.views.questions.view import QuestionsView
from console.views.workspace import Workspace
from tests.support import eventually
from tests.support.desk import Desk


@contextmanager
def followed(home, changed=lambda path: None, can_answer=True):
    follower = AgentFollower(Workspace(home), changed, can_answer=can_answer)
    thread = threading.Thread(target=follower.run)
    thread.start()
    try:
        yield follower
    finally:
        follower.stop()
        thread.join()


@pytest.fixture
def woken(agent, monkeypatch):
    """The sessions that were woken. `agent` is idle."""
    agent.send("claude/Stop")
    sessions = []
    reach = Agents(agent.home).lookout.reach(Agents(agent.home).get("s").record)
    monkeypatch.setattr(type(reach), "wake", lambda self, record: sessions.append(record.id))
    return sessions


def test_a_console_that_can_answer_says_so_while_it_is_open(sample):
    with followed(sample):
        eventually(lambda: is_console_open(sample))
    assert not is_console_open(sample)


def test_a_kill_is_noticed_though_no_file_changes(agent, sample, monkeypatch):
    monkeypatch.setattr(following, "LOOK_SECONDS", 0.01)
    agent.send("claude/UserPromptSubmit")
    changes = []
    with followed(sample, changes.append, can_answer=False):
        eventually(lambda: len(changes) == 2)  # the agents, and the sessions
        assert not is_console_open(sample)
        agent.kill()
        eventually(lambda: changes.count(sample.private("agents")) == 2)


def test_an_answer_from_anywhere_wakes_its_idle_agent(woken, sample):
    with followed(sample) as follower:
        Questions(sample).note("s", "Go on")
        follower.ledger_changed()
        assert eventually(lambda: woken) == ["s"]


def test_a_note_wakes_its_agent(woken, sample):
    desk = Desk(QuestionsView, sample)
    desk.go_to("✓")
    desk.do("questions.note")
    desk.submit(text="Go on")
    assert woken == ["s"]


@pytest.mark.parametrize("words", [("answer", "8", "Friday"), ("note", "s", "Go on"), ("forward", "7", "s")])
def test_dq_wakes_the_agent_with_no_console_open(woken, sample, cli, words):
    Questions(sample).ask("Which day?", session="s")
    Questions(sample).confirm(7)
    assert cli(sample, "dq", *words).exit_code == 0
    assert woken == ["s"]
