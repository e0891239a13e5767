"""Reading a transcript of Gemini CLI: ~/.gemini/tmp/PROJECT/chats/session-*.jsonl."""

import itertools
from collections.abc import Iterable, Iterator

from cells.agent.clients.gemini.results import read_result
from cells.agent.clients.shared.transcripts import Row, as_object, objects_in, text_of
from cells.governor import Event, Prompt, ToolResult

ENDED = ("success", "error", "cancelled")


class TranscriptReader:
    clues: tuple[bytes, ...] = (b'"toolCalls"', b'"user"')

    def __init__(self, name: str):
        self._name = name
        self._read: set[str] = set()  # a message is written again, whole, each time that it changes

    def recognises(self, row: Row) -> bool:
        return "sessionId" in row and "projectHash" in row

    def events(self, first: Row, rest: Iterable[Row]) -> Iterator[tuple[str, Event]]:
        name = str(first["sessionId"] or self._name)
        # Older versions wrote one object, with the messages in it.
        for message in itertools.chain(objects_in(first.get("messages")), rest):
            for event in self._events_of(message):
                yield name, event

    def _events_of(self, message: Row) -> Iterator[Event]:
        content = message.get("content")
        is_result = any("functionResponse" in part for part in objects_in(content))
        if message.get("type") == "user" and not is_result and self._is_new(message.get("id")):
            yield Prompt(text_of(content))
        calls = objects_in(message.get("toolCalls"))
        for call in calls:
            if call.get("status") in ENDED and self._is_new((message.get("id"), call.get("id"))):
                yield _result(call)._replace(round=str(message.get("id")), round_size=len(calls))

    def _is_new(self, identity: object) -> bool:
        is_new = str(identity) not in self._read
        self._read.add(str(identity))
        return is_new


def _result(call: Row) -> ToolResult:
    response: Row = {}
    for part in objects_in(call.get("result")):
        response |= as_object(as_object(part.get("functionResponse")).get("response"))
    error = text_of(response.get("error"))
    if call["status"] == "error":
        error = error or "failed"
    result = read_result(str(call.get("name") or ""), call.get("args"), response.get("output"), error)
    return result._replace(stopped=result.stopped or call["status"] == "cancelled")
