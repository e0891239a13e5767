"""Reading a session of OpenCode, as `opencode export SESSION` prints it."""

from collections.abc import Iterable, Iterator

from cells.agent.clients.opencode.results import results_of, typed_in
from cells.agent.clients.shared.transcripts import Row, as_object, objects_in
from cells.governor import Event, Prompt

ENDED = ("completed", "error")


class TranscriptReader:
    clues: tuple[bytes, ...] = (b'"messages"',)

    def __init__(self, name: str):
        self._name = name

    def recognises(self, row: Row) -> bool:
        return "messages" in row and "projectID" in as_object(row.get("info"))

    def events(self, first: Row, rest: Iterable[Row]) -> Iterator[tuple[str, Event]]:
        name = str(first["info"].get("id") or self._name)
        for message in objects_in(first["messages"]):
            parts = objects_in(message.get("parts"))
            if as_object(message.get("info")).get("role") == "user" and typed_in(parts):
                yield name, Prompt(typed_in(parts))
            calls = [part for part in parts if as_object(part.get("state")).get("status") in ENDED]
            for _, result in results_of({"calls": calls}):
                yield name, result
