"""Nodecode's gateway, on 127.0.0.1 only. Everything here is an extra: any of it may raise `ServiceError`."""

import os
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from cells.home import Home, Refusal, ServiceError
from cells.home.disk import read_bytes
from cells.home.jsontext import parse_json
from cells.home.masking import excerpt
from cells.home.projects import find_project
from cells.home.secrets import read_token
from cells.home.sessions import SessionRecord
from cells.home.settings import read_config
from cells.home.text import one_line

CLIENT = "nodecode"
SECONDS = 3.0
SESSIONS_ASKED = 200

# What Nodecode calls each cell, by the cell's section of the config.
CELL_NAMES = {
    "deferred-questions": "nodecode-deferred-questions",
    "nachos": "nodecode-nachos",
    "escalation-governor": "nodecode-escalation-governor",
    "fleet-policy": "nodecode-fleet-policy",
    "delx": "nodecode-delx-recovery",
}
_COUNTERS = (
    r"\s+(\S+): (\d{1,12}) calls?, (\d{1,12}) failed, (\d{1,12}) rounds?, (\d{1,12}) escalations?, "
    r"(tripped|clear)(?: \((.*?)\))?(?: · goal: (.*?))?\s*"
)


@dataclass(frozen=True)
class LiveCounters:
    session: str
    calls: int
    failed: int
    rounds: int
    escalations: int
    tripped: bool
    reason: str
    goal: str


def _counters(match: re.Match[str]) -> LiveCounters:
    session, calls, failed, rounds, trips, state, reason, goal = match.groups("")
    counts = int(calls), int(failed), int(rounds), int(trips)
    return LiveCounters(session, *counts, state == "tripped", reason, excerpt(goal, 600))


class Gateway:
    def __init__(self, home: Home, seconds: float = SECONDS):
        self._home = home
        self._seconds = seconds

    async def sessions(self) -> list[SessionRecord]:
        rows = await self._call(f"sessions?limit={SESSIONS_ASKED}")
        if not isinstance(rows, list):
            raise ServiceError("Nodecode's gateway did not list its sessions")
        return [self._record(row) for row in rows if isinstance(row, dict) and row.get("id")]

    async def counters(self) -> list[LiveCounters]:
        """What Nodecode's own governor has counted."""
        lines = (await self._slash("", expected="")).splitlines()
        matches = (re.fullmatch(_COUNTERS, line[:2000]) for line in lines)
        return [_counters(match) for match in matches if match]

    async def set_goal(self, session: str, goal: str) -> None:
        self._home.require_writable()
        await self._slash(f" goal {one_line(goal, 2000)}", "escalation governor: the packet of", session)

    async def reset(self) -> None:
        """Makes Nodecode's governor forget every session."""
        self._home.require_writable()
        await self._slash(" reset", "escalation governor: forgot")

    async def restart(self, section: str) -> None:
        """Make a cell read its settings again. Restarting the governor erases its counters."""
        self._home.require_writable()
        await self._call("cells", {"name": CELL_NAMES[section]})

    async def _slash(self, rest: str, expected: str, session: str = "") -> str:
        """Run the governor's slash command with `rest` after it. Its answer must start with `expected`."""
        body = {"line": f"/escalation-governor{rest}"}
        if session:
            body["session_id"] = session
        reply = await self._call("slash", body)
        text = ""
        if isinstance(reply, dict):
            text = str(reply.get("text", ""))
        if text.startswith("unknown command"):
            raise ServiceError("Nodecode is not running its escalation governor")
        if not text.startswith(expected):  # a refusal is a 200 too
            raise ServiceError(f"Nodecode refused: {one_line(text, 200)}")
        return text

    async def _call(self, path: str, body: dict[str, str] | None = None) -> Any:
        base, token = f"http://127.0.0.1:{self._port()}", self._token()
        # The owner file outlives a crash, and its port may be anybody's by now: no token before this.
        health = await self._fetch(f"{base}/healthz", None, {})
        if not (
            isinstance(health, dict) and health.get("ok") is True and health.get("component") == "gateway"
        ):
            raise ServiceError("what listens on Nodecode's port is not its gateway")
        return await self._fetch(f"{base}/api/gateway/{path}", body, {"authorization": f"Bearer {token}"})

    async def _fetch(self, url: str, body: Any, headers: dict[str, str]) -> Any:
        from cells.home.http import exchange

        reply = await exchange(url, body, headers, self._seconds, through_proxy=False)
        if reply.status_code in (401, 403):
            raise ServiceError("Nodecode's gateway refused: it does not take our token")
        if reply.status_code != 200:
            raise ServiceError(f"Nodecode's gateway refused: HTTP {reply.status_code}")
        try:
            return parse_json(reply.content, "the reply of Nodecode's gateway")
        except Refusal as refusal:
            raise ServiceError(str(refusal)) from None

    def _port(self) -> int:
        if not self._home.nodecode_is_running():
            raise ServiceError("no Nodecode is running in this home")
        with suppress(Refusal):
            data = read_bytes(self._home.root / "history.db.owner", home=self._home)
            match parse_json(data or b"", "history.db.owner"):
                case {"port": int(port)} if 0 < port < 65536:
                    return port
        raise ServiceError("history.db.owner names no port of a gateway")

    def _token(self) -> str:
        for name in ("NODECODE_GATEWAY_OPERATOR_TOKEN", "NODECODE_OPERATOR_TOKEN"):
            token = os.environ.get(name, "").strip()
            if token:
                return token
        with suppress(Refusal):
            return read_token(self._home.root / "operator-token", home=self._home)
        with suppress(Refusal):
            section = read_config(self._home).get("gateway")
            if isinstance(section, dict) and section.get("operator_token"):
                return str(section["operator_token"]).strip()
        raise ServiceError("no operator token for Nodecode's gateway was found")

    def _record(self, row: dict[str, Any]) -> SessionRecord:
        folder, project = str(row.get("working_directory") or ""), ""
        with suppress(Refusal, ValueError):
            if folder:
                project = find_project(self._home, folder).name
        return SessionRecord(str(row["id"]), CLIENT, project, title=excerpt(str(row.get("title") or ""), 80))
