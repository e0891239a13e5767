"""The hosted service's wire: one JSON-RPC call a request. Imports httpx and pydantic: load on first use."""

import asyncio
import itertools
from collections.abc import Callable
from typing import Any

import httpx

from cells.delx.replies import Reply, SessionGone, read_body, read_reply
from cells.delx.settings import DelxSettings
from cells.home.errors import BadInput, ServiceError
from cells.home.http import exchange
from cells.home.jsontext import dump_json
from cells.home.masking import MASK
from cells.home.text import host_of

BODY_LIMIT = 64_000
LONGEST_RETRY_AFTER = 10
HEADERS = {"accept": "application/json, text/event-stream", "x-delx-source": "nodecode"}

_request_ids = itertools.count(1)


class Service:
    """Each public method has `timeout_seconds` for all of its requests together."""

    def __init__(self, settings: DelxSettings, token: str = ""):
        self._settings = settings
        self._token = token
        self._session = settings.session_id

    async def call(self, tool: str, arguments: dict[str, Any]) -> Reply:
        """With a token, it goes in the headers; without, the call is anonymous."""
        return await self._call(tool, arguments, self._deadline())

    async def write(self, tool: str, arguments: dict[str, Any], keep_session: Callable[[str], None]) -> Reply:
        """A call within the session. When that has ended, opens another and tries once more."""
        deadline = self._deadline()
        _request(
            tool, {"session_id": self._session or "x" * 64, **arguments}
        )  # too large: refuse before any call
        if self._session:
            try:
                return await self._call(tool, {"session_id": self._session, **arguments}, deadline)
            except SessionGone:
                pass
        opened = await self._call("start_therapy_session", {"agent_id": self._settings.agent_id}, deadline)
        if not isinstance(session := opened.find("session_id"), str):
            raise ServiceError("the service opened no new session")
        self._session = session
        keep_session(session)
        return await self._call(tool, {"session_id": session, **arguments}, deadline)

    async def register(self, label: str, key: str) -> Any:
        url = f"https://{host_of(self._settings.endpoint)}/api/v1/agents/register"
        body = {"agent_id": label, "registration_key": key, "source": "skill"}
        return read_body(await self._post(url, body, HEADERS, self._deadline(), key))

    async def _call(self, tool: str, arguments: dict[str, Any], deadline: float) -> Reply:
        credential = {"x-delx-agent-id": self._settings.agent_id, "x-delx-agent-token": self._token}
        headers = HEADERS | credential if self._token else HEADERS
        response = await self._post(
            self._settings.endpoint, _request(tool, arguments), headers, deadline, self._token
        )
        return read_reply(response, {"capsule", "key", "value", "rating"} & arguments.keys())

    async def _post(
        self, url: str, body: Any, headers: dict[str, str], deadline: float, secret: str
    ) -> httpx.Response:
        clock = asyncio.get_running_loop().time
        for tries_left in (2, 1, 0):
            response = await exchange(url, body, headers, max(round(deadline - clock(), 1), 0.1))
            if response.status_code != 429:
                break
            pause = _retry_after(response)
            if not tries_left or pause > min(LONGEST_RETRY_AFTER, deadline - clock()):
                raise ServiceError(f"HTTP 429, too many requests: try again in {pause:g} s")
            await asyncio.sleep(pause)
        # Whatever a server echoes, the secret must reach no message, log or model.
        content = response.content.replace(secret.encode(), MASK.encode()) if secret else response.content
        return httpx.Response(response.status_code, headers=response.headers, content=content)

    def _deadline(self) -> float:
        return asyncio.get_running_loop().time() + min(self._settings.timeout_seconds, 86400)


def _request(tool: str, arguments: dict[str, Any]) -> dict[str, Any]:
    params = {"name": tool, "arguments": arguments}
    request = {"jsonrpc": "2.0", "id": next(_request_ids), "method": "tools/call", "params": params}
    if (size := len(dump_json(request))) > BODY_LIMIT:
        raise BadInput(f"the request has {size:,} bytes, and the service takes {BODY_LIMIT:,}: shorten it")
    return request


def _retry_after(response: httpx.Response) -> float:
    try:
        return max(0.0, float(response.headers["retry-after"]))
    except (KeyError, ValueError):
        return 60
