"""A task moves between real agents, and the Delx tools run unasked in local mode."""

import pytest

from cells.agent import Agents
from cells.delx import Capsule, Delx, Origin
from tests.clients.marks import needs
from tests.clients.steps import Fail, Ours, Say

pytestmark = pytest.mark.clients


def session_of(rig, client):
    agents = rig.until(Agents(rig.home).live, lambda agents: client in [one.record.client for one in agents])
    return next(one.id for one in agents if one.record.client == client)


@needs("interactive")
def test_the_tools_run_without_a_prompt_in_local_mode(agent):
    seal = Ours("delx_seal", {"goal": "Refunds", "done": "The model", "next": "The form"})
    script = agent.prompt("Seal it", seal, Ours("delx_resume", {}), Say())
    assert "> next: The form" in script.request(2)


@needs("wake")
def test_a_handed_capsule_wakes_an_idle_agent(agent, rig):
    script = agent.prompt("Wait for work", Say("Waiting."), Say("Taking over."))
    agent.shows("Waiting.")
    kept = Delx(rig.home, Origin("shop")).keep(Capsule("Refunds", "The model", "The form"))
    rig.celldeck("delx", "hand", kept.id, session_of(rig, agent.name))
    assert "next: The form" in script.request(1)
    agent.shows("Taking over.")


def test_a_task_moves_from_claude_code_to_codex_when_its_provider_fails(rig):
    first, second = rig.agent("claude"), rig.agent("codex")
    for agent in (first, second):
        agent.connect()
        agent.start()
    taker = second.prompt("Wait for work", Say("Waiting."), Say("Taking over."))
    first.prompt("Add refunds", Say("The model is written."))
    first.shows("The model is written.")
    first.prompt("Now the form", Fail())
    first.shows("out of order")
    sealed = rig.json("delx", "seal", "--from", session_of(rig, "claude"))
    rig.celldeck("delx", "hand", sealed["id"], session_of(rig, "codex"))
    heard = taker.hears("Please take over")
    for part in ("Add refunds", "The model is written.", "Now the form"):
        assert part in heard
