"""Printing. Everything that a verb shows goes through here, so agents' text stays text."""

import json
import re
import sys
import threading
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import click

from cells.home import UNSAFE, harmless, one_line

_progress_due: set[threading.Timer] = set()


def say(text: str = "") -> None:
    _write(harmless(text))


def warn(text: str) -> None:
    """One line on standard error."""
    sys.stderr.write(f"{harmless(one_line(text))}\n")


def agrees(question: str, *, default: bool = False) -> bool:
    """Ask yes or no on standard error."""
    return click.confirm(harmless(one_line(question)), default, err=True)


@contextmanager
def progress(doing: str, *, streaming: bool = False) -> Iterator[None]:
    """At a terminal, say what is going on once it has taken a second. Output ends that, unless `streaming`."""
    timer = threading.Timer(1, warn, [f"{doing}…"])
    if sys.stderr.isatty():
        timer.start()
    if not streaming:
        _progress_due.add(timer)
    try:
        yield
    finally:
        _progress_due.discard(timer)
        timer.cancel()


def say_json(value: Any) -> None:
    """One line of JSON with the exact values: what a terminal would obey is escaped, not replaced."""
    _write(re.sub(UNSAFE, lambda match: f"\\u{ord(match[0]):04x}", json.dumps(value, ensure_ascii=False)))


def say_table(rows: Iterable[Sequence[str]]) -> None:
    """Columns that line up, wide characters included. The last column is not padded."""
    cells = [[harmless(one_line(cell)) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    lines = (
        "  ".join(
            cell + " " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True) if width
        )
        for row in cells
    )
    if cells:
        _write("\n".join(line.rstrip() for line in lines))


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    shown = (c for c in text if unicodedata.category(c) not in ("Mn", "Me", "Cf"))
    return sum(2 if unicodedata.east_asian_width(c) in "WF" else 1 for c in shown)


def _write(text: str) -> None:
    for timer in _progress_due:  # from here on, any wait is for the reader, such as a pager
        timer.cancel()
    sys.stdout.write(f"{text}\n")
    sys.stdout.flush()
