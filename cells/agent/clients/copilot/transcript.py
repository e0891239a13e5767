"""What the end of a Copilot CLI transcript tells. Subagents' rows are in their parent's, under `agentId`."""

from collections.abc import Iterator

from cells.agent.calls import call_words
from cells.agent.clients.reach import Progress
from cells.agent.clients.shared.looking import looks_within
from cells.agent.clients.shared.transcripts import Row, as_object, latest_rows, time_of

LINES_READ = 400
WRITTEN_WITHIN = 1.0
MESSAGE, PROMPT, USAGE = "assistant.message", "user.message", "session.usage_record"
STARTED, ENDED = "tool.execution_start", "tool.execution_complete"
ASKED, DECIDED = "permission.requested", "permission.completed"
COMPACTED, ERROR, ABORTED = "session.compaction_complete", "session.error", "abort"


def rows(path: str, *kinds: str) -> Iterator[tuple[Row, Row]]:
    """The latest rows of these types, latest first, each with its data."""
    clues = tuple(f'"type":"{kind}"'.encode() for kind in kinds)
    for row in latest_rows(path, clues, LINES_READ):
        if row.get("type") in kinds:
            yield row, as_object(row.get("data"))


def own_rows(path: str, subagent: str, *kinds: str) -> Iterator[tuple[Row, Row]]:
    return ((row, data) for row, data in rows(path, *kinds) if row.get("agentId", "") == subagent)


def read_progress(path: str, subagent: str = "") -> Progress:
    progress, ended, is_in_latest_reply = Progress(), set(), True
    for row, data in own_rows(path, subagent, MESSAGE, PROMPT, USAGE, STARTED, ENDED, COMPACTED, ABORTED):
        kind = row["type"]
        if kind == ENDED:
            ended.add(str(data.get("toolCallId")))
        elif kind == STARTED:
            if is_in_latest_reply and str(data.get("toolCallId")) not in ended:
                words = call_words(str(data.get("toolName")), data.get("arguments"))
                progress = progress._replace(tool=words, tool_since=time_of(row))
        elif kind in (USAGE, COMPACTED):
            progress = _with_usage(progress, data)
        else:
            is_in_latest_reply = False
            if kind == MESSAGE and not progress.message:
                progress = progress._replace(message=str(data.get("content") or ""))
        if progress.message and progress.model:
            break
    return progress


def final_message(path: str, after: float) -> str:
    """The reply with which the turn that began then is ending. It may take a moment to be written."""
    for _ in until_written():
        for row, data in own_rows(path, "", MESSAGE):
            if time_of(row) >= after and not data.get("toolRequests"):
                return str(data.get("content") or "")
            break
    return ""


def until_written() -> Iterator[None]:
    """One turn of a loop for each look at a transcript that lags behind an event."""
    return looks_within(WRITTEN_WITHIN)


def open_permissions(path: str) -> list[Row]:
    """The rows of the permission dialogs that wait for a person, oldest first."""
    decided, waiting = set(), []
    for row, data in rows(path, ASKED, DECIDED, ABORTED, "session.resume"):
        if row["type"] == DECIDED:
            decided.add(str(data.get("requestId")))
        elif row["type"] != ASKED:
            break
        elif str(data.get("requestId")) not in decided and not data.get("resolvedByHook"):
            waiting.append(row)
    return waiting[::-1]


def decided_permissions(path: str) -> set[str]:
    return {str(data.get("requestId")) for _, data in rows(path, DECIDED)}


def failure_after(path: str, after: float) -> str:
    """The error in which its turn ended, if it did."""
    for row, data in own_rows(path, "", ERROR, MESSAGE, PROMPT):
        if row["type"] == ERROR and time_of(row) > after:
            return str(data.get("message") or "an error")
        break
    return ""


def was_compacted(path: str, after: float) -> bool:
    return any(data.get("success") and time_of(row) > after for row, data in own_rows(path, "", COMPACTED))


def _with_usage(progress: Progress, data: Row) -> Progress:
    usage = as_object(data.get("usage"))
    of_the_reply = _number(usage, "inputTokens") + _number(usage, "outputTokens")
    tokens = _number(data, "postCompactionTokens") or of_the_reply
    return progress._replace(
        model=progress.model or str(usage.get("model") or ""),
        tokens=progress.tokens or tokens,
        context_size=progress.context_size or _number(usage, "maxPromptTokens"),
    )


def _number(members: Row, name: str) -> int:
    value = members.get(name)
    return int(value) if isinstance(value, int | float) else 0
