"""How `celldeck nachos` prints entries and matches."""

from pathlib import Path
from typing import Any

from cells.home import Refusal, abbreviate, one_line
from cells.nachos import Entry, Match, Notebook, Shelf, Splice
from console.cli.output import say, say_json, say_table


def entry_members(shelf: Shelf, entry: Entry) -> dict[str, str]:
    names = {"key": shelf.key(entry), "title": entry.title, "category": entry.category}
    return {**names, "summary": entry.summary, "body": entry.body}


def say_entries(entries: list[dict[str, str]], as_json: bool, none: str) -> None:
    if as_json:
        return say_json(entries)
    if not entries:
        say(none)
    say_table(
        (_place(entry), entry["key"], entry["title"], one_line(entry["summary"], 80)) for entry in entries
    )


def say_written(notebook: Notebook, change: Splice, as_json: bool, done: str) -> None:
    assert change.new
    shelf = notebook.shelf()
    entry = shelf.successor(change.new)
    if entry is None:
        raise Refusal("another program has just overwritten the entry: it is in the history")
    if as_json:
        return say_json(entry_members(shelf, entry))
    say(f"{done} {shelf.key(entry)} in {entry.category}.")


def match_members(shelf: Shelf, match: Match) -> dict[str, Any]:
    names = {"key": shelf.key(match.entry), "title": match.entry.title}
    return {**names, "score": match.score, "inlined": match.inlined, "why": match.why}


def match_row(match: Match) -> tuple[str, ...]:
    mark = "►" if match.inlined else "-"
    return mark, f"{match.score:.3f}", match.entry.title, match.why, " ".join(match.words)


def _place(entry: dict[str, str]) -> str:
    if "path" in entry:
        return abbreviate(Path(entry["path"]))
    return entry["category"]
