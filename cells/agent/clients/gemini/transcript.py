"""What the end of a Gemini CLI transcript tells of a running agent."""

from collections.abc import Iterator

from cells.agent.calls import call_words
from cells.agent.clients.reach import Progress
from cells.agent.clients.shared.transcripts import (
    Row,
    as_object,
    count_in,
    latest_rows,
    objects_in,
    text_of,
    time_of,
)

LINES_READ = 60
RUNNING = ("scheduled", "validating", "awaiting_approval", "executing")


def read_progress(path: str) -> Progress:
    """A reply is written again whenever one of its calls moves on, so its latest row is the true one."""
    progress = Progress()
    for position, row in enumerate(_rows(path)):
        if row.get("type") != "gemini":
            continue
        if not progress.model:
            tokens = as_object(row.get("tokens")).get("total")
            progress = Progress(model=str(row.get("model") or ""), tokens=count_in(tokens))
        running = [call for call in objects_in(row.get("toolCalls")) if call.get("status") in RUNNING]
        if running and position == 0:
            words = call_words(str(running[0].get("name")), running[0].get("args"))
            progress = progress._replace(tool=words, tool_since=time_of(running[0]))
        if text_of(row.get("content")).strip():
            return progress._replace(message=text_of(row.get("content")))
    return progress


def latest_notice(path: str, after: float) -> tuple[str, str]:
    """If the transcript ends in Gemini's own notices from after that time: the type and words of one.

    That is the error among them, which a line of advice follows, or else the last.
    """
    notices = []
    for row in _rows(path):
        if row.get("type") not in ("info", "error") or time_of(row) <= after:
            break
        notices.append((row["type"], text_of(row.get("content"))))
    errors = [notice for notice in notices if notice[0] == "error"]
    return next(iter(errors + notices), ("", ""))


def _rows(path: str) -> Iterator[Row]:
    rows = latest_rows(path, (b'"type"',), LINES_READ)
    return (row for row in rows if "type" in row)
