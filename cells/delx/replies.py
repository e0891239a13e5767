"""Reading what the service answers, including the replies that look like success and stored nothing."""

import re
from collections import deque
from dataclasses import dataclass
from typing import Any

import httpx
from pydantic import BaseModel, Field, ValidationError

from cells.home.errors import ServiceError
from cells.home.jsontext import json_object, parse_json
from cells.home.text import one_line

META = "DELX_META:"
SESSION_CLOSED = "DELX-1010"
SESSION_UNKNOWN = "session_not_found"
# If the service ignores one of these arguments, it has stored nothing.
CONTENT_ARGUMENTS = {"capsule", "key", "value", "rating"}

LINE_STORED = "CONTEXT MEMORY STORED"
# Delx has not published how it confirms a capsule, so any plain word or flag for it counts.
CONFIRMING_WORD = re.compile(r"\b(stored|sealed|saved|recorded|closed|left)\b", re.IGNORECASE)
DENYING_WORD = re.compile(r"\b(not|nothing|never|cannot|unable|failed)\b|n['’]t\b", re.IGNORECASE)
CONFIRMING_FLAGS = ("ok", "success", "stored", "sealed")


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
    data: list[dict[str, Any]]

    def find(self, name: str) -> Any:
        """The shallowest non-empty member of that name: the service's nesting is not documented."""
        waiting: deque[Any] = deque(self.data)
        while waiting:
            value = waiting.popleft()
            if isinstance(value, dict):
                if value.get(name):
                    return value[name]
                waiting.extend(value.values())
            elif isinstance(value, list):
                waiting.extend(value)
        return None


def is_answer(event_data: str) -> bool:
    """Whether an event of a stream answers the request, rather than reporting progress."""
    frame = json_object(event_data)
    return "result" in frame or "error" in frame


def read_body(response: httpx.Response) -> Any:
    """The JSON. Any status but success is a `ServiceError`."""
    if response.is_success:
        return parse_json(response.content, "the reply")
    body = json_object(response.text)
    failure = _failure(
        body.get("error") or body.get("detail") or body.get("message") or response.reason_phrase
    )
    message = f"HTTP {response.status_code}: {failure}"
    if 300 <= response.status_code < 400:
        message += "; a redirect is never followed"
    raise type(failure)(message)


def read_reply(response: httpx.Response) -> Reply:
    """A tool's result. A failure is a `ServiceError`, wherever in the reply the service has put it."""
    result = _result_of(response)
    text = "\n".join(block.text for block in result.content)
    message, _, after_message = text.partition(META)
    structured = result.structured or {}
    meta = json_object(after_message.strip().partition("\n")[0]) or json_object(after_message)
    message_as_json = json_object(message)

    error = structured.get("error") or meta.get("error")
    if isinstance(error, str) and error:
        raise _failure(error, message)
    if error:
        raise _failure(error)
    if result.is_error:
        raise _failure(message_as_json.get("error") or message_as_json or message or "it failed")
    if not (message.strip() or structured or meta):
        raise ServiceError("the reply is empty, so nothing shows that the call took effect")
    return Reply(message.strip(), [structured, meta, message_as_json])


def require_stored(reply: Reply, arguments: dict[str, Any]) -> None:
    """Raise unless the reply confirms the write. The service refuses some in prose, with no error flag."""
    lost = _ignored_arguments(reply) & CONTENT_ARGUMENTS & arguments.keys()
    if lost:
        raise ServiceError(f"the service ignored {', '.join(sorted(lost))}, so nothing was stored")
    confirmed = True  # a rating is answered with thanks in many wordings, and nothing rests on it
    if "value" in arguments:
        confirmed = LINE_STORED in reply.message
    elif "capsule" in arguments:
        confirmed = _confirms_a_capsule(reply)
    if not confirmed:
        raise ServiceError(
            f"the service did not confirm storing it, and said: {one_line(reply.message, 300)}"
        )


def _confirms_a_capsule(reply: Reply) -> bool:
    flags = [part[name] for part in reply.data for name in CONFIRMING_FLAGS if name in part]
    if False in flags:
        return False
    first_line = reply.message.partition("\n")[0]
    says_so = CONFIRMING_WORD.search(first_line) and not DENYING_WORD.search(first_line)
    return bool(says_so) or True in flags


def _ignored_arguments(reply: Reply) -> set[str]:
    warnings = reply.data[0].get("warnings")
    if not isinstance(warnings, list):
        return set()
    ignored: set[str] = set()
    for warning in warnings:
        if isinstance(warning, dict) and isinstance(warning.get("ignored_args"), list):
            ignored.update(map(str, warning["ignored_args"]))
    return ignored


def _result_of(response: httpx.Response) -> _Result:
    try:
        envelope = _Envelope.model_validate(read_body(response))
    except ValidationError:
        raise ServiceError("the reply is not a JSON-RPC result") from None
    if envelope.error or not envelope.result:
        raise _failure(envelope.error or "the reply holds no result")
    return envelope.result


def _failure(error: Any, context: str = "") -> ServiceError:
    code = text = str(error)
    if isinstance(error, dict):
        code = f"{error.get('code')} {error.get('data')}"
        sentences = [str(error[name]) for name in ("message", "hint") if error.get(name)]
        text = " ".join(sentences) or str(error.get("code"))
    message = one_line(f"{text} {context}".partition(META)[0], 400)
    if SESSION_CLOSED in code or SESSION_UNKNOWN in code:
        return SessionGone(message)
    return ServiceError(message)
