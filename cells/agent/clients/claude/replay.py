"""Reading a transcript of Claude Code: ~/.claude/projects/PROJECT/SESSION.jsonl."""

import itertools
from collections import defaultdict
from collections.abc import Iterable, Iterator

from cells.agent.clients.claude.results import read_result
from cells.agent.clients.shared.transcripts import Row, as_object, objects_in, text_of
from cells.governor import Event, Prompt, ProviderError, ToolResult


class TranscriptReader:
    clues: tuple[bytes, ...] = (b'"message"',)

    def __init__(self, name: str):
        self._name = name

    def recognises(self, row: Row) -> bool:
        if row.get("type") in ("summary", "file-history-snapshot"):
            return True
        if "provenance" in row or "parts" in as_object(row.get("message")):
            return False  # Qwen Code's rows are much like these
        return "type" in row and ("sessionId" in row or isinstance(row.get("message"), dict))

    def events(self, first: Row, rest: Iterable[Row]) -> Iterator[tuple[str, Event]]:
        threads: dict[str, _Thread] = defaultdict(_Thread)
        for row in itertools.chain([first], rest):
            if isinstance(row.get("message"), dict):
                name = self._name_of(row)
                for event in threads[name].read(row):
                    yield name, event
        for name, thread in threads.items():
            for event in thread.end_round():
                yield name, event

    def _name_of(self, row: Row) -> str:
        name = str(row.get("sessionId") or self._name)
        if row.get("isSidechain"):
            return f"{name}/{row.get('agentId') or 'subagent'}"
        return name


class _Thread:
    """One agent's messages. A reply is written a block a line, and results may come between its lines."""

    def __init__(self) -> None:
        self._reply = ""
        self._rounds = 0
        self._calls: dict[str, Row] = {}
        self._results: list[ToolResult] = []

    def read(self, row: Row) -> list[Event]:
        content = row["message"].get("content")
        if row.get("isApiErrorMessage"):
            return [*self.end_round(), ProviderError()]
        if row.get("type") == "assistant":
            return self._read_reply(str(row["message"].get("id") or ""), objects_in(content))
        blocks = [block for block in objects_in(content) if block.get("type") == "tool_result"]
        self._results += map(self._result_of, blocks)
        if blocks or not _is_from_the_user(row):
            return []
        return [*self.end_round(), Prompt(text_of(content))]

    def end_round(self) -> list[Event]:
        results, self._results = self._results, []
        self._rounds += 1
        return [result._replace(round=str(self._rounds), round_size=len(results)) for result in results]

    def _read_reply(self, reply: str, blocks: list[Row]) -> list[Event]:
        self._calls |= {str(block.get("id")): block for block in blocks if block.get("type") == "tool_use"}
        if reply and reply == self._reply:
            return []
        self._reply = reply
        return self.end_round()

    def _result_of(self, block: Row) -> ToolResult:
        call = self._calls.pop(str(block.get("tool_use_id")), {})
        tool, failed = str(call.get("name", "")), bool(block.get("is_error"))
        return read_result(tool, call.get("input"), block.get("content"), failed=failed)


def _is_from_the_user(row: Row) -> bool:
    if row.get("type") != "user" or row.get("isMeta") or row.get("isCompactSummary"):
        return False
    return not text_of(as_object(row["message"]).get("content")).startswith("<task-notification>")
