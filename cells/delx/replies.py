"""Reading what the service answers, including the replies that look like success and stored nothing."""

from collections import deque
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import httpx
from httpx_sse import EventSource
from pydantic import BaseModel, Field, ValidationError

from cells.home.errors import Refusal, ServiceError
from cells.home.jsontext import parse_json
from cells.home.text import one_line

META = "DELX_META:"
SESSION_CLOSED = "DELX-1010"
# The credential travels in headers, and the server lists it as ignored on every call.
HARMLESSLY_IGNORED = {"agent_token"}


class SessionGone(ServiceError):
    """The service's session is closed, expired or unknown."""


class _Block(BaseModel):
    text: str = ""


class _Result(BaseModel):
    content: list[_Block] = []
    structured: dict[str, Any] | None = Field(None, alias="structuredContent")
    is_error: bool | None = Field(None, alias="isError")


class _Envelope(BaseModel):
    result: _Result | None = None
    error: Any = None


@dataclass(frozen=True)
class Reply:
    """`message` is for people; `data` is the structured content and the metadata after the message."""

    message: str
    data: list[Any]

    def find(self, name: str) -> Any:
        """The shallowest non-empty member of that name: the service's nesting is not documented."""
        level = deque(self.data)
        while level:
            if isinstance(value := level.popleft(), dict):
                if value.get(name):
                    return value[name]
                level.extend(value.values())
            elif isinstance(value, list):
                level.extend(value)
        return None


def read_reply(response: httpx.Response, needed: set[str]) -> Reply:
    """A tool's result, or `ServiceError`. `needed` are the arguments without which nothing was stored."""
    try:
        envelope = _Envelope.model_validate(read_body(response))
    except ValidationError:
        raise ServiceError("the reply is not a JSON-RPC result") from None
    if envelope.error or not (result := envelope.result):
        raise _failure(envelope.error or "the reply holds no result")
    message, _, after = "\n".join(block.text for block in result.content).partition(META)
    structured, meta = (
        result.structured or {},
        _json_object(after.strip().partition("\n")[0]) or _json_object(after),
    )
    if error := structured.get("error") or meta.get("error"):
        raise _failure(error, message if isinstance(error, str) else "")
    if result.is_error:
        raise _failure(_json_object(message).get("error") or _json_object(message) or message or "it failed")
    if not (message.strip() or structured or meta):
        raise ServiceError("the reply is empty, so nothing shows that the call took effect")
    warnings = structured.get("warnings")
    for warning in warnings if isinstance(warnings, list) else ():
        ignored = warning.get("ignored_args") if isinstance(warning, dict) else None
        if isinstance(ignored, list) and (
            lost := needed.intersection(map(str, ignored)) - HARMLESSLY_IGNORED
        ):
            raise ServiceError(f"the service ignored {', '.join(sorted(lost))}, so nothing was stored")
    return Reply(message.strip(), [structured, meta, _json_object(message)])


def read_body(response: httpx.Response) -> Any:
    """JSON, or the last answering frame of an event stream. Any status but success is a `ServiceError`."""
    if not response.is_success:
        body = _json_object(response.text)
        failure = _failure(
            body.get("error") or body.get("detail") or body.get("message") or response.reason_phrase
        )
        moved = "; a redirect is never followed" if 300 <= response.status_code < 400 else ""
        raise type(failure)(f"HTTP {response.status_code}: {failure}{moved}")
    if "text/event-stream" not in response.headers.get("content-type", ""):
        return parse_json(response.content, "the reply")
    ended = httpx.Response(
        200, headers={"content-type": "text/event-stream"}, content=response.content + b"\n\n"
    )
    frames = [_json_object(event.data) for event in EventSource(ended).iter_sse()]
    return next((frame for frame in reversed(frames) if "result" in frame or "error" in frame), {})


def _failure(error: Any, context: str = "") -> ServiceError:
    code = text = str(error)
    if isinstance(error, dict):
        code = f"{error.get('code')} {error.get('data')}"
        text = " ".join(str(error[name]) for name in ("message", "hint") if error.get(name)) or str(
            error.get("code")
        )
    gone = SESSION_CLOSED in code or "session_not_found" in code
    return (SessionGone if gone else ServiceError)(one_line(f"{text} {context}".partition(META)[0], 400))


def _json_object(text: str) -> dict[str, Any]:
    with suppress(Refusal):
        if isinstance(value := parse_json(text.strip(), "the reply"), dict):
            return value
    return {}
