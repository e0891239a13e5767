"""Where a Copilot CLI keeps its files, and what it says there of a session."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from cells.agent.clients.shared.transcripts import time_of
from cells.home.agents import AgentRecord


def users_folder(environment: Mapping[str, str]) -> Path:
    return Path(environment.get("COPILOT_HOME") or Path.home() / ".copilot")


def transcript_of(session: str, environment: Mapping[str, str]) -> str:
    return str(users_folder(environment) / "session-state" / Path(session).name / "events.jsonl")


def resting_since(agent: AgentRecord) -> float:
    """When it last said that the session does no work; 0 if it works, or does not say. This is not documented."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        listed = json.loads((Path(agent.transcript).parents[2] / "open-sessions-state.json").read_bytes())
        if listed[agent.id]["working"] is False:
            return time_of({"timestamp": listed[agent.id]["refreshedAt"]})
    return 0.0
