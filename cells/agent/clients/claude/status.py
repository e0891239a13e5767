"""The file in which a running Claude Code says whether it is busy, idle or waiting. It is not documented."""

import json
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cells.home.agents import AgentRecord


class Status(NamedTuple):
    status: str = ""  # "busy", "idle" or "waiting"; "" when it cannot be read
    since: float = 0.0
    waits_for: str = ""


class StatusFile:
    def __init__(self, agent: AgentRecord):
        self._session = agent.id
        # A transcript is at CONFIG/projects/PROJECT/SESSION.jsonl.
        self._path = Path(agent.transcript).parent.parent.parent / "sessions" / f"{agent.pid}.json"

    def read(self) -> Status:
        with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
            members = json.loads(self._path.read_bytes())
            if members.get("sessionId", self._session) == self._session:
                since = members.get("statusUpdatedAt", 0) / 1000 or self._path.stat().st_mtime
                return Status(str(members["status"]), since, str(members.get("waitingFor") or ""))
        return Status()
