"""How `celldeck nachos` prints entries and matches."""

from collections import Counter
from pathlib import Path
from typing import Any

from cells.home import Refusal, abbreviate, duration, one_line
from cells.nachos import OTHER, Entry, Match, Notebook, Shelf, Splice, Version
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


def say_versions(versions: list[Version], key: str | None, as_json: bool, now: float) -> None:
    """Each has the number that `restore` takes. With a `key`, all are one entry's, whatever it was called."""
    counts: Counter[str] = Counter()
    numbered = []
    for version in versions:
        counts[key or version.key] += 1
        numbered.append((counts[key or version.key], version))
    if as_json:
        say_json([_version_members(number, version) for number, version in numbered])
    elif numbered:
        say_table(_version_row(number, version, now) for number, version in numbered)
    else:
        say("No earlier versions.")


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


def _version_members(number: int, version: Version) -> dict[str, Any]:
    return {
        "key": version.key,
        "version": number,
        **version.note._asdict(),
        "at": version.at,
        "by": version.by,
    }


def _version_row(number: int, version: Version, now: float) -> tuple[str, ...]:
    by = "replaced by another program" if version.by == OTHER else ""
    return version.key, str(number), f"until {duration(now - version.at)} ago", by, one_line(version.body, 80)
