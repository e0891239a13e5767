"""What the clients' results and transcripts have in common. No format is stable, so nothing here raises."""

import itertools
import json
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

from cells.governor import Event
from cells.home.disk import MEGABYTE
from cells.home.errors import Refusal
from cells.home.tail import lines_before, opened

Row = dict[str, Any]

BYTES_READ = 32 * MEGABYTE  # a few screenshots' worth


class Reader(Protocol):
    """A client's `replay.TranscriptReader`. It is made with a name for a run whose transcript has none."""

    clues: tuple[bytes, ...]  # every line that it needs holds one of these

    def recognises(self, row: Row) -> bool:
        """Whether a file that starts with this row is the client's transcript."""

    def events(self, first: Row, rest: Iterable[Row]) -> Iterator[tuple[str, Event]]:
        """What the client's hooks would have reported, each with the name of its session or subagent."""


def as_object(value: Any) -> Row:
    if isinstance(value, dict):
        return value
    return {}


def objects_in(value: Any) -> list[Row]:
    if isinstance(value, list):
        return [member for member in value if isinstance(member, dict)]
    return []


def texts_in(value: Any) -> tuple[str, ...]:
    if isinstance(value, list):
        return tuple(map(str, value))
    return ()


def count_in(value: Any) -> int:
    if type(value) is int:
        return value
    return 0


def text_of(content: Any) -> str:
    """The text of a message or a result, which is a string, a block or a list of blocks."""
    if content is None:
        return ""
    if isinstance(content, list):
        return "\n".join(text_of(block) for block in content)
    if isinstance(content, dict):
        return str(content.get("text") or content)
    return str(content)


def time_of(row: Row) -> float:
    """When the row was written, in Unix seconds; 0 if it does not say."""
    from datetime import datetime

    with suppress(ValueError):
        return datetime.fromisoformat(str(row.get("timestamp"))).timestamp()
    return 0.0


def latest_rows(path: object, clues: tuple[bytes, ...], most_lines: int) -> Iterator[Row]:
    """The rows at the end of a transcript that hold one of `clues`, latest first. An event's `path` may be anything."""
    if not isinstance(path, str):
        return
    with suppress(Refusal, OSError, ValueError):
        if not Path(path).is_file():
            return
        with opened(Path(path)) as file:
            for line in itertools.islice(lines_before(file, most_bytes=BYTES_READ), most_lines):
                if line.data and any(clue in line.data for clue in clues):
                    yield as_object(parsed(line.data))


def parsed(text: Any) -> Any:
    """The value that JSON text holds. Anything else comes back as it is."""
    with suppress(ValueError, TypeError, RecursionError):
        return json.loads(text)
    return text


def todos_in(listed: Any, words_member: str) -> dict[str, tuple[str, str]]:
    """A whole to-do list, as `Activity.set_todos` takes it."""
    return {
        str(number): (str(todo.get("status")), str(todo.get(words_member)))
        for number, todo in enumerate(objects_in(listed))
    }
