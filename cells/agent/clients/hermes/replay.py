"""Reading sessions of Hermes, as `hermes sessions export FILE` writes them: one a line."""

import itertools
import json
from collections.abc import Iterable, Iterator

from cells.agent.clients.hermes.results import is_typed, result_of
from cells.agent.clients.shared.transcripts import Row, as_object, objects_in, parsed, text_of
from cells.governor import Event, Prompt


class TranscriptReader:
    clues: tuple[bytes, ...] = (b'"messages"',)

    def __init__(self, name: str):
        self._name = name

    def recognises(self, row: Row) -> bool:
        return {"messages", "source", "tool_call_count"} <= row.keys()

    def events(self, first: Row, rest: Iterable[Row]) -> Iterator[tuple[str, Event]]:
        for session in itertools.chain([first], rest):
            for event in _events_of(objects_in(session.get("messages"))):
                yield str(session.get("id") or self._name), event


def _events_of(messages: list[Row]) -> Iterator[Event]:
    calls: dict[str, Row] = {}
    reply = ""
    for position, message in enumerate(messages):
        role, text = message.get("role"), text_of(message.get("content"))
        if role == "user" and is_typed(text):
            yield Prompt(text)
        elif role == "assistant":
            made = objects_in(message.get("tool_calls"))
            reply = str(position)
            calls = {str(call.get("id")): as_object(call.get("function")) for call in made}
        elif role == "tool" and (call := calls.get(str(message.get("tool_call_id")))):
            event = {"tool_name": call.get("name"), "tool_input": parsed(call.get("arguments"))}
            result = result_of({**event, "result": _own_part(text)})
            yield result._replace(round=reply, round_size=len(calls))


def _own_part(text: str) -> str:
    """The tool's JSON, without our member and what Hermes has put around it."""
    try:
        start = text.index("{") if text.startswith("<untrusted_tool_result") else 0
        members, _ = json.JSONDecoder().raw_decode(text, start)
    except (ValueError, RecursionError):
        return text
    if not isinstance(members, dict):
        return text
    members.pop("celldeck", None)
    return json.dumps(members, ensure_ascii=False)
