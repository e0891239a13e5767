"""Reading a transcript of Codex: ~/.codex/sessions/YEAR/MONTH/DAY/rollout-*.jsonl."""

import itertools
import re
from collections.abc import Iterable, Iterator

from cells.agent.clients.codex.results import (
    CALLS,
    OUTPUTS,
    REFUSALS,
    read_call,
    read_mcp_item,
    read_result,
    refusal_in,
)
from cells.agent.clients.codex.scripts import script_of
from cells.agent.clients.shared.transcripts import Row, as_object, parsed, text_of
from cells.governor import Event, Prompt, ToolResult

# The lines that Codex puts before a command's output, for the model.
_HEADER = r"(?:(?:Chunk ID|Wall time|Process|Original token|Exit code|Total output)[^\n]*\n)+Output:\n?"


class TranscriptReader:
    clues: tuple[bytes, ...] = (b'"call_id"', b'"item_completed"', b'"user_message"')

    def __init__(self, name: str):
        self._name = name
        self._calls: dict[str, Row] = {}
        self._items: dict[str, Row] = {}
        self._running: dict[str, Row] = {}  # calls that outlived their first wait, by the id that polls them
        self._results: list[ToolResult] = []
        self._rounds = 0

    def recognises(self, row: Row) -> bool:
        kinds = ("session_meta", "response_item", "event_msg", "turn_context")
        return row.get("type") in kinds and isinstance(row.get("payload"), dict)

    def events(self, first: Row, rest: Iterable[Row]) -> Iterator[tuple[str, Event]]:
        if first["type"] == "session_meta":
            self._name = str(first["payload"].get("id") or self._name)
        for row in itertools.chain([first], rest):
            for event in self._read(as_object(row.get("payload"))):
                yield self._name, event
        for event in self._end_round():
            yield self._name, event

    def _read(self, payload: Row) -> list[Event]:
        kind, item = payload.get("type"), as_object(payload.get("item"))
        if kind in CALLS:
            self._calls[str(payload.get("call_id"))] = payload
            return self._end_round()  # a reply's calls all come before its outputs
        if kind in OUTPUTS:
            self._read_output(str(payload.get("call_id")), text_of(payload.get("output")))
        elif kind == "user_message" or item.get("type") == "UserMessage":
            return [*self._end_round(), Prompt(text_of(payload.get("message") or item.get("content")))]
        elif item.get("type") in ("CommandExecution", "McpToolCall", "FileChange"):
            self._items[str(item.get("id"))] = item
        return []

    def _read_output(self, call_id: str, text: str) -> None:
        """A command counts once, when it has ended, as it does for the hook."""
        call = self._calls.pop(call_id, {})
        if script_of(call) or call.get("name") == "wait":
            self._read_script(call, text)
            return
        if call.get("name") == "write_stdin":
            polled = as_object(parsed(call.get("arguments"))).get("session_id")
            call = self._running.pop(str(polled), call)
        header = re.match(_HEADER, text)
        running = header and re.search(r"Process running with session ID (\d+)", header[0])
        if running:
            self._running[running[1]] = call
        else:
            self._results.append(_result(call, text, self._items.pop(str(call.get("call_id")), {})))

    def _read_script(self, call: Row, text: str) -> None:
        """A script's calls have no rows but their items."""
        items = [self._items.pop(name) for name in list(self._items) if name.startswith("exec-")]
        self._results += map(_result_in_a_script, items)
        refusal = refusal_in(text, items)
        if refusal:
            self._results.append(ToolResult(*read_call(call), refusal, failed=True))

    def _end_round(self) -> list[Event]:
        results, self._results = self._results, []
        self._rounds += 1
        return [result._replace(round=str(self._rounds), round_size=len(results)) for result in results]


def _result(call: Row, text: str, item: Row) -> ToolResult:
    """`item` says how the call ended. Older versions of Codex wrote none, and said it in the text."""
    if item.get("type") == "McpToolCall":
        return read_mcp_item(item)
    output, stated = _split_output(text)
    return read_result(*read_call(call), item.get("aggregated_output", output), item or stated)


def _result_in_a_script(item: Row) -> ToolResult:
    if item.get("type") == "McpToolCall":
        return read_mcp_item(item)
    if item.get("type") == "FileChange":
        changes = as_object(item.get("changes")).items()
        patch = "".join(f"*** Update File: {path}\n{text_of(change)}\n" for path, change in changes)
        return read_result("apply_patch", {"command": f"*** Begin Patch\n{patch}"}, item.get("stderr"), item)
    command = item.get("command")
    if isinstance(command, list) and command:
        command = command[-1]  # the rest starts the shell
    return read_result("Bash", {"command": command}, item.get("aggregated_output"), item)


def _split_output(text: str) -> tuple[str, Row]:
    """A call's own output, and what the text around it says of its end, in the form of an item."""
    if text.startswith(REFUSALS):
        return text, {"status": "failed"}
    if text.startswith(("aborted by user", "exec command rejected by user")):
        return text, {"status": "declined"}
    if text.startswith('{"output"'):
        wrapped = as_object(parsed(text))
        return text_of(wrapped.get("output")), as_object(wrapped.get("metadata"))
    header = re.match(_HEADER, text)
    if not header:
        return text, {}
    status = re.search(r"(?:exited with code|Exit code:) (-?\d{1,5})", header[0])
    if not status:
        return text[header.end() :], {}
    return text[header.end() :], {"exit_code": int(status[1])}
