"""A tap on the phone reaches a real client, through the real ntfy if CELLDECK_NTFY names its folder."""

import os

import pytest

from tests.clients.marks import needs, only
from tests.clients.model import PATIENCE
from tests.clients.steps import Ours, Say, Shell, Subagent
from tests.support import eventually
from tests.support.ntfy import Phone, RealNtfy, StandIn, labels

pytestmark = pytest.mark.clients


@pytest.fixture
def server(tmp_path):
    server = RealNtfy(tmp_path) if "CELLDECK_NTFY" in os.environ else StandIn()
    yield server.start()
    server.stop()


def set_up(rig, server, *flags):
    rig.celldeck("config", "set", "celldeck.phone_after_seconds", "0")
    return Phone(rig.json("phone", "setup", "--server", server.url, *flags)["url"])


@needs("answer")
def test_a_tap_denies_and_with_allow_it_allows(agent, rig, server):
    phone = set_up(rig, server)
    rig.console()
    agent.prompt("Make a file", Shell("touch refused", asks=True))
    notice = phone.showing("touch refused", PATIENCE)
    assert labels(notice) == ["Deny"]
    phone.tap(notice, "Deny")
    phone.showing("You chose: Deny")
    session = rig.wait_for_state("idle")["id"]

    set_up(rig, server, "--allow")
    agent.prompt("Make another", Shell("touch made", asks=True))
    phone.tap(phone.showing("touch made", PATIENCE), "Allow once")
    eventually((agent.project / "made").exists, PATIENCE)
    assert not (agent.project / "refused").exists()
    assert "from the phone, you denied: Run touch refused" in rig.celldeck("sessions", "show", session)


@needs("wake")
def test_a_tap_on_a_deferred_question_wakes_the_agent(agent, rig, server):
    phone = set_up(rig, server)
    ask = Ours(
        "deferred_questions", {"action": "request", "question": "Which day?", "options": ["Friday", "Monday"]}
    )
    script = agent.prompt("Ask me", ask, Say("I asked."))
    rig.wait_for("finished")
    rig.tmux.open(["sh", "-c", rig.command_line("phone", "run")], rig.user, rig.environment)
    phone.tap(phone.showing("Which day?", PATIENCE), "Monday")
    script.hears("The operator answered: Monday")


@only("claude")
def test_a_tap_still_counts_once_a_hidden_dialog_has_passed_to_the_terminal(agent, rig, server):
    phone = set_up(rig, server, "--allow")
    rig.console()
    agent.prompt("Delegate", Subagent("Make the part", [Shell("touch part", asks=True)]))
    notice = phone.showing("touch part", PATIENCE)
    agent.wait_for_dialog()
    phone.tap(notice, "Allow once")
    eventually((agent.project / "part").exists, PATIENCE)
