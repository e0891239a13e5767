"""What the end of a Codex transcript tells of a running agent."""

import re
from collections.abc import Iterator

from cells.agent.calls import call_words
from cells.agent.clients.codex.results import CALLS, OUTPUTS, read_call
from cells.agent.clients.codex.scripts import script_of
from cells.agent.clients.reach import Progress
from cells.agent.clients.shared.transcripts import (
    Row,
    as_object,
    count_in,
    latest_rows,
    parsed,
    text_of,
    time_of,
)

LINES_READ = 200
TURN_ENDS = ("task_complete", "turn_aborted")
TURN_EDGES = ("task_started", *TURN_ENDS)

_SESSION_IN_A_SCRIPT = r"""session_id["']?\s*:\s*(\d+)"""
_CLUES = (
    b'"call_id"',
    b'"token_count"',
    b'"token_usage_record"',
    b'"AgentMessage"',
    b'"task_',
    b'"turn_aborted"',
)


def read_progress(path: str) -> Progress:
    rows = list(_rows(path, _CLUES))
    progress = Progress()
    for payload, _ in reversed(rows):
        progress = _after(payload, progress)
    call, since = _running_call(rows)
    if not call:
        return progress
    return progress._replace(tool=call_words(*read_call(call)), tool_since=since)


def turn_ended_at(path: str) -> float:
    """When the latest turn ended, or 0 if it has not."""
    for payload, time in _rows(path, (b'"task_', b'"turn_aborted"')):
        if payload.get("type") in TURN_ENDS:
            return time
        if payload.get("type") == "task_started":
            break
    return 0.0


def proposed_plan(path: str, turn: str) -> str:
    """The plan with which that turn ends, if it has one."""
    for payload, _ in _rows(path, (b'"Plan"', b'"task_started"')):
        item = as_object(payload.get("item"))
        if payload.get("type") == "task_started":
            break
        if item.get("type") == "Plan" and payload.get("turn_id") == turn:
            return str(item.get("text") or "")
    return ""


def _after(payload: Row, progress: Progress) -> Progress:
    item, usage = as_object(payload.get("item")), as_object(payload.get("info"))
    if item.get("type") == "AgentMessage":
        return progress._replace(message=text_of(item.get("content")))
    if "usage" in payload:
        tokens = count_in(as_object(payload["usage"]).get("total_tokens"))
        return progress._replace(model=str(payload.get("model") or ""), tokens=tokens)
    if usage:
        tokens = count_in(as_object(usage.get("last_token_usage")).get("total_tokens"))
        size = count_in(usage.get("model_context_window")) or progress.context_size
        return progress._replace(tokens=tokens, context_size=size)
    if payload.get("type") == "task_started":
        return progress._replace(context_size=count_in(payload.get("model_context_window")))
    return progress


def _running_call(rows: list[tuple[Row, float]]) -> tuple[Row, float]:
    """The turn's first call that has no output yet. `rows` are latest first.

    A long command or script returns a number, by which the model then waits on it. That wait counts as the
    command itself.
    """
    outputs: dict[object, str] = {}
    running: tuple[Row, float] = ({}, 0.0)
    for payload, time in rows:
        kind, call_id = payload.get("type"), str(payload.get("call_id"))
        if kind in TURN_EDGES:
            break
        if kind in OUTPUTS:
            outputs[call_id] = text_of(payload.get("output"))
        elif kind in CALLS and (call_id not in outputs or _waits_on(running[0], outputs[call_id])):
            running = payload, time
    return running


def _waits_on(call: Row, earlier_output: str) -> bool:
    return not _awaited_by(call).isdisjoint(_left_running(earlier_output))


def _awaited_by(call: Row) -> set[str]:
    arguments = as_object(parsed(call.get("arguments")))
    if call.get("name") == "wait":
        return {f"cell {arguments.get('cell_id')}"}
    if call.get("name") == "write_stdin":
        return {f"session {arguments.get('session_id')}"}
    return {f"session {number}" for number in re.findall(_SESSION_IN_A_SCRIPT, script_of(call))}


def _left_running(output: str) -> set[str]:
    start = output[:400]
    found = re.findall(r"running with (session|cell) ID (\w+)", start)
    found += [("session", number) for number in re.findall(_SESSION_IN_A_SCRIPT, start)]
    return {f"{kind} {number}" for kind, number in found}


def _rows(path: str, clues: tuple[bytes, ...]) -> Iterator[tuple[Row, float]]:
    for row in latest_rows(path, clues, LINES_READ):
        yield as_object(row.get("payload")), time_of(row)
