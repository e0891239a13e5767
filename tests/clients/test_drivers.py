"""Each driver can work its client as a person would. A failure here is the rig's, or a change in the client."""

import pytest

from tests.clients.marks import needs
from tests.clients.steps import Ask, Edit, Fail, Plan, Question, Shell, Subagent, Todo
from tests.support import eventually

pytestmark = pytest.mark.clients


@needs("interactive", "permission")
def test_a_dialog_can_be_answered_and_the_client_left(agent):
    script = agent.prompt("Make a file", Shell("touch made", asks=True))
    agent.allow()
    script.request(1)
    assert (agent.project / "made").exists()
    agent.shows("Done.")
    agent.exit()


@needs("edit", "todo")
def test_an_edit_asks_and_a_list_does_not(agent):
    path = agent.guarded_file("notes.txt")
    script = agent.prompt("Write notes", Todo(["Write them"]), Edit(path, "hello\n"))
    script.request(1)
    agent.allow()
    script.request(2)
    assert path.read_text() == "hello\n"


@needs("subagent")
def test_a_subagent_follows_a_script_of_its_own(agent):
    agent.prompt("Delegate", Subagent("Make the part", [Shell("touch part", asks=True)]))
    agent.allow()
    eventually((agent.project / "part").exists, 60)


@needs("question")
def test_a_native_question_shows(agent):
    agent.enter_question_mode()
    agent.prompt("Ask me", Ask([Question("Which day?", ("Friday", "Monday"))]))
    agent.shows("Monday")


@needs("plan")
def test_a_plan_shows(agent):
    agent.enter_plan_mode()
    agent.prompt("Plan it", Plan("# Refunds\n1. Ship the refunds"))
    agent.shows("Ship the refunds")


@needs("failure")
def test_a_failure_shows_and_the_client_can_be_killed(agent):
    agent.prompt("Try it", Fail())
    agent.shows("out of order")
    agent.kill()
