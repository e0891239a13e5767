"""Telling the operator from an agent that runs our commands."""

import os

from cells.home.agents import AgentRecord, AgentRecords
from cells.home.errors import Refusal
from cells.home.location import Home
from cells.home.processes import ancestors, exists


def require_operator(home: Home) -> None:
    """Refuse if this process runs beneath an agent: only the operator may decide for one."""
    if os.environ.get("NODECODE_SESSION_ID", "").strip():
        raise Refusal("this runs in a Nodecode agent's session: run it in a terminal of your own")
    agent = _agent_above(home)
    if agent:
        raise Refusal(
            f"this runs beneath the {agent.client} agent with process id {agent.pid}, "
            "and only the operator may decide: run it in a terminal of your own"
        )


def _agent_above(home: Home) -> AgentRecord | None:
    """The agent on record, in this home or another, that this process descends from.

    Only a client's own process counts. A shell in which somebody tried the hook does not, and nor does a
    Python program that holds a `Session`, which may well be the operator's own supervisor.
    """
    records = AgentRecords(home).live_in_any_home()
    running = [record for record in records if record.is_client and exists(record.pid)]
    if not running:
        return None
    above = set(ancestors(os.getpid()))
    for record in running:
        if record.pid in above and record.process.is_running():
            return record
    return None
