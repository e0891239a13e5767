"""Reading a transcript of Qwen Code: ~/.qwen/projects/PROJECT/chats/SESSION.jsonl."""

from collections.abc import Iterable, Iterator
from itertools import chain

from cells.agent.clients.qwen.results import read_result
from cells.agent.clients.qwen.transcript import calls_in, parts_in, words_in
from cells.agent.clients.shared.transcripts import Row, as_object
from cells.governor import Event, Prompt


class TranscriptReader:
    clues: tuple[bytes, ...] = (b'"parts"',)

    def __init__(self, name: str):
        self._name = name

    def recognises(self, row: Row) -> bool:
        return "sessionId" in row and ("provenance" in row or bool(parts_in(row)))

    def events(self, first: Row, rest: Iterable[Row]) -> Iterator[tuple[str, Event]]:
        name = str(first["sessionId"] or self._name)
        if first.get("isSidechain"):
            name += f"/{first.get('agentId')}"
        calls: dict[str, Row] = {}  # those of the latest reply, by id
        reply = ""
        for row in chain([first], rest):
            if row.get("type") == "user" and row.get("provenance", "real_user") == "real_user":
                yield name, Prompt(words_in(row))
            elif calls_in(row):
                calls, reply = {str(call.get("id")): call for call in calls_in(row)}, str(row.get("uuid"))
            elif row.get("type") == "tool_result":
                ending = as_object(row.get("toolCallResult"))
                call = calls.get(str(ending.get("callId")), {})
                result = read_result(
                    str(call.get("name", "")), call.get("args"), parts_in(row), ending.get("status")
                )
                yield name, result._replace(round=reply, round_size=len(calls))
