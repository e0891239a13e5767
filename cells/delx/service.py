"""The hosted service's wire: one JSON-RPC call a request. Imports httpx and pydantic: load on first use."""

import asyncio
import itertools
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import httpx

from cells.delx.replies import Reply, SessionGone, is_answer, read_body, read_reply, require_stored
from cells.delx.settings import DelxSettings
from cells.home.errors import BadInput, ServiceError
from cells.home.http import exchange
from cells.home.jsontext import dump_json
from cells.home.masking import MASK
from cells.home.text import host_of

BODY_LIMIT = 64_000
TRIES = 3
LONGEST_RETRY_AFTER = 10
LONGEST_TIMEOUT = 86400
LONGEST_SESSION_ID = "x" * 64
HEADERS = {"accept": "application/json, text/event-stream", "x-delx-source": "nodecode"}

_request_ids = itertools.count(1)


class Service:
    """Each public method has `timeout_seconds` for all of its requests together."""

    def __init__(self, settings: DelxSettings, token: str = ""):
        self._settings = settings
        self._token = token
        self._session = settings.session_id

    @property
    def agent(self) -> str:
        return self._settings.agent_id

    async def call(self, tool: str, arguments: dict[str, Any]) -> Reply:
        """With a token, it goes in the headers; without, the call is anonymous."""
        return await self._call(tool, arguments, self._deadline())

    async def write(self, tool: str, arguments: dict[str, Any], keep_session: Callable[[str], None]) -> None:
        """Store something within the session. When that has ended, open another and try once more."""
        deadline = self._deadline()
        _request(tool, {"session_id": LONGEST_SESSION_ID, **arguments})  # too large: refuse before any call
        if self._session:
            with suppress(SessionGone):
                return await self._store(tool, arguments, deadline)
        self._session = await self._open_session(deadline)
        await asyncio.to_thread(keep_session, self._session)
        await self._store(tool, arguments, deadline)

    async def register(self, label: str, key: str) -> Any:
        url = f"https://{host_of(self._settings.endpoint)}/api/v1/agents/register"
        body = {"agent_id": label, "registration_key": key, "source": "skill"}
        response = await _post(url, body, HEADERS, self._deadline())
        return read_body(_without(key, response))

    async def _store(self, tool: str, arguments: dict[str, Any], deadline: float) -> None:
        reply = await self._call(tool, {"session_id": self._session, **arguments}, deadline)
        require_stored(reply, arguments)

    async def _open_session(self, deadline: float) -> str:
        reply = await self._call("start_therapy_session", {"agent_id": self.agent}, deadline)
        session = reply.find("session_id")
        if not isinstance(session, str):
            raise ServiceError("the service opened no new session")
        return session

    async def _call(self, tool: str, arguments: dict[str, Any], deadline: float) -> Reply:
        headers = dict(HEADERS)
        if self._token:
            headers.update({"x-delx-agent-id": self.agent, "x-delx-agent-token": self._token})
        response = await _post(self._settings.endpoint, _request(tool, arguments), headers, deadline)
        return read_reply(_without(self._token, response))

    def _deadline(self) -> float:
        return time.monotonic() + min(self._settings.timeout_seconds, LONGEST_TIMEOUT)


async def _post(url: str, body: Any, headers: dict[str, str], deadline: float) -> httpx.Response:
    """When the service asks for a short pause, wait and try again."""
    tries_left = TRIES
    while True:
        seconds = max(round(deadline - time.monotonic(), 1), 0.1)
        response = await exchange(url, body, headers, seconds, is_answer=is_answer)
        if response.status_code != httpx.codes.TOO_MANY_REQUESTS:
            return response
        tries_left -= 1
        pause = _retry_after(response)
        if not tries_left or pause > min(LONGEST_RETRY_AFTER, deadline - time.monotonic()):
            raise ServiceError(f"HTTP 429, too many requests: try again in {pause:g} s")
        await asyncio.sleep(pause)


def _without(secret: str, response: httpx.Response) -> httpx.Response:
    """Whatever a server echoes, the secret must reach no message, log or model."""
    if not secret:
        return response
    content = response.content.replace(secret.encode(), MASK.encode())
    return httpx.Response(response.status_code, headers=response.headers, content=content)


def _request(tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
    params = {"name": tool, "arguments": arguments}
    request = {"jsonrpc": "2.0", "id": next(_request_ids), "method": "tools/call", "params": params}
    size = len(dump_json(request))
    if size > BODY_LIMIT:
        raise BadInput(f"the request has {size:,} bytes, and the service takes {BODY_LIMIT:,}: shorten it")
    return request


def _retry_after(response: httpx.Response) -> float:
    try:
        return max(0.0, float(response.headers["retry-after"]))
    except (KeyError, ValueError):
        return 60
