"""An answer to a deferred question reaches an idle agent, and nothing of ours outlives the agent."""

import pytest

from cells.questions import Questions
from tests.clients.marks import needs
from tests.clients.steps import Ours, Say
from tests.support import eventually

pytestmark = pytest.mark.clients

ASK = Ours(
    "deferred_questions", {"action": "request", "question": "Which day?", "options": ["Friday", "Monday"]}
)
ANSWERED = "The operator answered: Monday"


@needs("wake")
def test_an_answer_wakes_an_idle_agent_once(agent, rig):
    script = agent.prompt("Plan it", ASK, Say("Asked."), Say("Monday it is."))
    agent.shows("Asked.")
    rig.wait_for_state("idle", "finished")
    Questions(rig.home).answer(1, "2")
    assert script.request(2).count(ANSWERED) == 1
    agent.shows("Monday it is.")
    rig.wait_for_state("idle", "finished")
    assert len(script.requests) == 3


@needs("interactive")
@pytest.mark.parametrize("leaving", ["exit", "kill"])
def test_nothing_of_ours_outlives_the_agent(agent, rig, leaving):
    agent.prompt("Plan it", ASK, Say("Asked."))
    agent.shows("Asked.")
    rig.wait_for_state("idle", "finished")
    getattr(agent, leaving)()
    eventually(lambda: not rig.our_processes(), 20 + agent.lingers)
