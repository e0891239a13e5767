"""Reading a transcript of Copilot CLI: ~/.copilot/session-state/SESSION/events.jsonl."""

from collections.abc import Iterable, Iterator

from cells.agent.clients.copilot.results import HOOK_NAMES, read_result
from cells.agent.clients.copilot.transcript import ENDED, ERROR, MESSAGE, PROMPT
from cells.agent.clients.shared.transcripts import Row, as_object, objects_in
from cells.governor import Event, Prompt, ProviderError, ToolResult


class TranscriptReader:
    clues: tuple[bytes, ...] = tuple(f'"{kind}"'.encode() for kind in (PROMPT, MESSAGE, ENDED, ERROR))

    def __init__(self, name: str):
        self._name = name
        self._calls: dict[str, tuple[Row, Row]] = {}  # each that has not ended, with the reply that made it

    def recognises(self, row: Row) -> bool:
        return row.get("type") == "session.start"

    def events(self, first: Row, rest: Iterable[Row]) -> Iterator[tuple[str, Event]]:
        session = str(as_object(first.get("data")).get("sessionId") or self._name)
        for row in rest:
            name = f"{session}/{row['agentId']}" if row.get("agentId") else session
            kind, data = row.get("type"), as_object(row.get("data"))
            if kind == PROMPT and not data.get("source"):
                yield name, Prompt(str(data.get("content") or ""))
            elif kind == MESSAGE:
                calls = objects_in(data.get("toolRequests"))
                self._calls |= {str(call.get("toolCallId")): (call, data) for call in calls}
            elif kind == ENDED:
                yield name, self._result_of(data)
            elif kind == ERROR:
                yield name, ProviderError()

    def _result_of(self, ending: Row) -> ToolResult:
        call, reply = self._calls.pop(str(ending.get("toolCallId")), ({}, {}))
        tool, failed = str(call.get("name", "")), not ending.get("success")
        error = as_object(ending.get("error")).get("message")
        content = as_object(ending.get("result")).get("content") or error
        result = read_result(HOOK_NAMES.get(tool, tool), call.get("arguments"), content, failed=failed)
        size = len(objects_in(reply.get("toolRequests")))
        return result._replace(round=str(reply.get("messageId") or ""), round_size=size)
