"""Running the governor over recorded runs, to choose thresholds. Writes nothing."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, NamedTuple

from cells.governor.claude_output import claude_result, text_of
from cells.governor.events import Event, Prompt, ProviderError, Round, ToolResult
from cells.governor.settings import Limits
from cells.governor.state import State
from cells.governor.step import TRIPPED, step
from cells.home.disk import FILE_LIMIT
from cells.home.errors import BadInput, storage_errors
from cells.home.jsontext import parse_json


class Replayed(NamedTuple):
    """`at` is the number of the call, from 1, at which the run first trips."""

    id: Any
    tripped: bool
    at: int | None
    reason: str | None
    hint: str = ""


def replay(path: Path, limits: Limits) -> Iterator[Replayed]:
    """A file holds runs, `{id, calls}` a line, or one Claude Code transcript."""
    transcripts: dict[str, _Transcript] = {}
    for where, row in _rows(path):
        if "calls" in row or "type" not in row:
            if "id" not in row or not isinstance(row.get("calls"), list):
                raise BadInput(
                    f"{where} is neither a run with id and calls nor part of a Claude Code transcript"
                )
            yield first_trip(row["id"], _run_events(row["calls"], where), limits)
        elif isinstance(row.get("message"), dict):
            name = str(row.get("sessionId") or path.stem)
            name += f"/{row.get('agentId') or 'subagent'}" if row.get("isSidechain") else ""
            transcripts.setdefault(name, _Transcript()).add(row)
    for name, transcript in transcripts.items():
        yield first_trip(name, transcript.events, limits)


def first_trip(run: Any, events: Iterable[Event], limits: Limits) -> Replayed:
    state, calls = State(), 0
    for event in events:
        calls += isinstance(event, ToolResult)
        verdict = step(state, event, limits)
        state = verdict.state
        if verdict.change == TRIPPED:
            return Replayed(run, True, calls, state.reason, state.attempts[-1].hint if state.attempts else "")
    return Replayed(run, False, None, None)


def _rows(path: Path) -> Iterator[tuple[str, dict[str, Any]]]:
    with storage_errors("read", path), path.open("rb") as file:
        for number, line in enumerate(iter(lambda: file.readline(FILE_LIMIT + 1), b""), 1):
            where = f"line {number} of {path}"
            if len(line) > FILE_LIMIT:
                raise BadInput(f"{where} is over the limit of 64 MB")
            if line.removeprefix(b"\xef\xbb\xbf").strip():
                if not isinstance(row := parse_json(line, where), dict):
                    raise BadInput(f"{where} is not a JSON object")
                yield where, row


def _run_events(calls: list[Any], where: str) -> Iterator[Event]:
    for call in calls:
        if not isinstance(call, dict):
            raise BadInput(f"{where} has a call that is not an object")
        exit_code = call["exit_code"] if type(call.get("exit_code")) is int else None
        failed = bool(exit_code) if call.get("failed") is None else bool(call["failed"])
        yield Round()
        yield ToolResult(
            str(call.get("tool", "")), call.get("arguments"), text_of(call.get("result")), failed, exit_code
        )


class _Transcript:
    def __init__(self) -> None:
        self.events: list[Event] = []
        self._calls: dict[str, dict[str, Any]] = {}
        self._message = ""

    def add(self, row: dict[str, Any]) -> None:
        content = row["message"].get("content")
        blocks = [block for block in content if isinstance(block, dict)] if isinstance(content, list) else []
        results = [block for block in blocks if block.get("type") == "tool_result"]
        if row.get("isApiErrorMessage"):
            self.events.append(ProviderError())
        elif row["type"] == "assistant":
            # One reply is written as several lines, a block each.
            if (message := str(row["message"].get("id") or len(self.events))) != self._message:
                self._message = message
                self.events.append(Round())
            self._calls |= {
                str(block.get("id")): block for block in blocks if block.get("type") == "tool_use"
            }
        elif not (results or row.get("isMeta") or row.get("isCompactSummary")):
            self.events.append(Prompt(text_of(content)))
        for block in results:
            call = self._calls.pop(str(block.get("tool_use_id")), {})
            text, failed = text_of(block.get("content")), bool(block.get("is_error"))
            self.events.append(
                claude_result(str(call.get("name", "")), call.get("input"), text, failed=failed)
            )
