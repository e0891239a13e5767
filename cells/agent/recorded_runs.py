"""Our own format for a recorded run: `{"id", "calls": [...]}` on one line."""

import itertools
from collections.abc import Iterator

from cells.agent.clients.claude.results import CANCELLED, ERROR_START
from cells.agent.clients.shared.transcripts import Row, text_of
from cells.governor import Event, Prompt, ToolResult
from cells.home.errors import BadInput


def events_of_run(run: Row, where: str) -> Iterator[Event]:
    """`where` names the run's line in a refusal."""
    calls = run.get("calls")
    if "id" not in run or not isinstance(calls, list):
        raise BadInput(f"{where} is neither a run with id and calls nor part of a transcript")
    if not all(isinstance(call, dict) for call in calls):
        raise BadInput(f"{where} has a call that is not an object")
    for number, reply in enumerate(_replies(calls)):
        if reply[0].get("after_prompt"):
            yield Prompt("")
        for call in reply:
            yield _result(call, reply, str(number))


def _replies(calls: list[Row]) -> Iterator[list[Row]]:
    """Neighbours with the same `round` are one reply. A call with none, or after a prompt, begins one."""
    reply = calls[:1]
    for earlier, call in itertools.pairwise(calls):
        if call.get("round") is None or call["round"] != earlier.get("round") or call.get("after_prompt"):
            yield reply
            reply = []
        reply.append(call)
    if reply:
        yield reply


def _result(call: Row, reply: list[Row], round_id: str) -> ToolResult:
    exit_code = None
    if type(call.get("exit_code")) is int:
        exit_code = call["exit_code"]
    output = text_of(call.get("result"))
    was_cancelled = bool(call.get("not_run")) and _was_cancelled(output, reply)
    tool, arguments = str(call.get("tool", "")), call.get("arguments")
    return ToolResult(
        tool, arguments, output, _has_failed(call), exit_code, False, round_id, was_cancelled, len(reply)
    )


def _has_failed(call: Row) -> bool:
    if call.get("failed") is None:
        return bool(call.get("exit_code"))
    return bool(call["failed"])


def _was_cancelled(output: str, reply: list[Row]) -> bool:
    """A call that was not run for a sibling's sake. One that was refused for its own is an error."""
    if output.removeprefix(ERROR_START).startswith(CANCELLED):
        return True
    return any(_has_failed(sibling) and not sibling.get("not_run") for sibling in reply)
