"""`celldeck nachos`."""

import sys
from dataclasses import asdict
from typing import Any

import click

from cells.home import BOM, Home, Refusal, Sessions, abbreviate, decode, duration, one_line, plural
from cells.nachos import (
    ENTRY_LIMIT,
    MANUAL,
    EditConflict,
    Entry,
    Memory,
    Note,
    Ranker,
    Shelf,
    Splice,
    nodecode_would_drop,
    too_large,
)
from console.cli.options import Verbs, json_option, pass_home
from console.cli.output import progress, say, say_json, say_table

READING, WRITING = "Reading the memory", "Writing the memory"

nachos = Verbs("nachos", help=MANUAL, short_help="Read and change the memory.")
project_option = click.option("--project", metavar="NAME", help="As a session of this project would.")


@nachos.command()
@json_option
@pass_home
@progress(READING)
def status(home: Home, as_json: bool) -> None:
    """Where the store is, what it holds, and the last prefetch."""
    memory = Memory(home)
    shelf, last, overwritten = memory.shelf(), memory.last_prefetch(), memory.overwritten()
    at_risk = len(nodecode_would_drop(shelf.document))
    if as_json:
        facts = {"path": str(memory.path), "entries": len(shelf.entries), "nodecode_would_drop": at_risk}
        return say_json({**facts, "overwritten": len(overwritten), "last_prefetch": last and asdict(last)})
    say(f"{abbreviate(memory.path)}: {plural(len(shelf.entries), 'entry', 'entries')}")
    if last:
        whose = Sessions(home).of([last.session])[last.session].label
        say(
            f"Last prefetch, {duration(home.clock() - last.at)} ago, for {whose}: {', '.join(last.keys) or 'nothing'}"
        )
    else:
        say("No prefetch yet.")
    if at_risk:
        say(
            f"Nodecode's next write would drop text in {plural(at_risk, 'place')}: the Memory pane marks each."
        )
    if overwritten:
        say(f"Another program replaced {plural(len(overwritten), 'version')} today: see nachos history.")


@nachos.command("list")
@project_option
@json_option
@pass_home
@progress(READING)
def list_(home: Home, project: str | None, as_json: bool) -> None:
    """Every entry."""
    shelf = Memory(home, project).shelf()
    _say_entries(shelf, shelf.entries, as_json, "No entries.")


@nachos.command()
@project_option
@json_option
@pass_home
@progress(READING)
def manifest(home: Home, project: str | None, as_json: bool) -> None:
    """The manifest, as an agent gets it."""
    memory = Memory(home, project)
    text = memory.manifest()
    if as_json:
        return say_json({"manifest": text, "chars": len(text), "budget": memory.settings.manifest_chars})
    say(text or "No entries.")


@nachos.command()
@click.argument("key")
@project_option
@json_option
@pass_home
@progress(READING)
def recall(home: Home, key: str, project: str | None, as_json: bool) -> None:
    """One entry, by its key or title."""
    shelf = Memory(home, project).shelf()
    entry = shelf.find(key)
    if as_json:
        return say_json(_members(shelf, entry))
    say(entry.note.markdown().rstrip())


@nachos.command()
@click.argument("text")
@project_option
@json_option
@pass_home
@progress(READING)
def search(home: Home, text: str, project: str | None, as_json: bool) -> None:
    """Up to ten entries that hold some text."""
    shelf = Memory(home, project).shelf()
    _say_entries(shelf, shelf.search(text), as_json, "No entry holds that.")


@nachos.command()
@click.argument("text")
@click.option("--ranker", type=click.Choice(["bm25", "tfidf"]), help="Default: celldeck.ranker.")
@project_option
@json_option
@pass_home
def rank(home: Home, text: str, ranker: Ranker | None, project: str | None, as_json: bool) -> None:
    """What a prompt would get inlined. With -, one prompt a line."""
    memory = Memory(home, project)
    lines = (decode(line, "standard input").removeprefix(BOM).rstrip("\r\n") for line in sys.stdin.buffer)
    for query in lines if text == "-" else [text]:
        with progress("Indexing the memory"):
            ranked, shelf = memory.rank(query, ranker).ranked, memory.shelf()
        if as_json:
            entries = [
                {"key": shelf.key(r.entry), "title": r.entry.title, "score": r.score, "inlined": r.inlined}
                for r in ranked
            ]
            say_json({"query": query, "entries": entries})
        elif ranked:
            say_table(
                ("►" if r.inlined else "-", f"{r.score:.3f}", r.entry.title, " ".join(r.words))
                for r in ranked
            )
        else:
            say("Nothing matches.")


@nachos.command()
@click.argument("title")
@click.option("--body", help="Default: standard input.")
@click.option("--summary", default="", help="Default: the body's first line.")
@click.option("--category", default="", help="Default: the entry's own, else general.")
@project_option
@json_option
@pass_home
def put(
    home: Home, title: str, body: str | None, summary: str, category: str, project: str | None, as_json: bool
) -> None:
    """Add an entry, or replace the one with this title."""
    if body is None:
        data = sys.stdin.buffer.read(ENTRY_LIMIT + 1)
        if len(data) > ENTRY_LIMIT:
            raise too_large()
        body = decode(data, "standard input").removeprefix(BOM)
    memory = Memory(home, project)
    with progress(WRITING):
        change = memory.put(title, body, summary=summary, category=category)
    _say_written(memory, change, as_json, "Replaced" if change.old else "Added")


@nachos.command()
@click.argument("key")
@pass_home
def edit(home: Home, key: str) -> None:
    """Edit an entry in $EDITOR."""
    from console.views.memory.external_editor import draft_file, read_note, run_editor

    memory = Memory(home)
    opened = memory.recall(key).note
    base: Note | None = opened
    draft = read_note(run_editor(opened.markdown()), opened)
    while draft != opened:
        try:
            return _say_written(memory, memory.edit(base, draft), False, "Saved")
        except Refusal as refusal:
            if isinstance(refusal, EditConflict):
                base, draft = refusal.base, refusal.draft
            if not (
                sys.stdin.isatty() and click.confirm(f"{one_line(str(refusal))}. Edit again?", True, err=True)
            ):
                raise Refusal(f"{refusal}; the draft is in {draft_file(draft.markdown())}") from None
            draft = read_note(run_editor(draft.markdown()), draft)
    say("Nothing changed.")


@nachos.command()
@click.argument("key")
@project_option
@json_option
@pass_home
@progress(WRITING)
def remove(home: Home, key: str, project: str | None, as_json: bool) -> None:
    """Remove an entry. It stays in the history."""
    removed = Memory(home, project).remove(key).old
    assert removed
    if as_json:
        return say_json({"removed": removed.slug})
    say(f"Removed {removed.title}. `nachos restore` brings it back.")


@nachos.command()
@click.argument("key", required=False)
@json_option
@pass_home
@progress(READING)
def history(home: Home, key: str | None, as_json: bool) -> None:
    """Earlier versions, latest first: one entry's, or all."""
    seen: dict[str, int] = {}
    rows: list[dict[str, Any]] = []
    for version in Memory(home).history(key):
        seen[key or version.key] = number = seen.get(key or version.key, 0) + 1
        rows.append(
            {
                "key": version.key,
                "version": number,
                **version.note._asdict(),
                "at": version.at,
                "by": version.by,
            }
        )
    if as_json:
        return say_json(rows)
    if not rows:
        say("No earlier versions.")
    say_table(
        (
            row["key"],
            str(row["version"]),
            f"until {duration(home.clock() - row['at'])} ago",
            "replaced by another program" if row["by"] == "other" else "",
            one_line(row["body"], 80),
        )
        for row in rows
    )


@nachos.command()
@click.argument("key")
@click.argument("version", type=int, default=1)
@json_option
@pass_home
@progress(WRITING)
def restore(home: Home, key: str, version: int, as_json: bool) -> None:
    """Bring back a version from the history; 1 is the latest."""
    memory = Memory(home)
    _say_written(memory, memory.restore(key, version), as_json, "Restored")


def _members(shelf: Shelf, entry: Entry) -> dict[str, str]:
    names = {"key": shelf.key(entry), "title": entry.title, "category": entry.category}
    return {**names, "summary": entry.summary, "body": entry.body}


def _say_entries(shelf: Shelf, entries: list[Entry], as_json: bool, none: str) -> None:
    if as_json:
        return say_json([_members(shelf, entry) for entry in entries])
    if not entries:
        say(none)
    say_table(
        (entry.category, shelf.key(entry), entry.title, one_line(entry.summary, 80)) for entry in entries
    )


def _say_written(memory: Memory, change: Splice, as_json: bool, done: str) -> None:
    shelf = memory.shelf()
    if not (change.new and (entry := shelf.successor(change.new))):
        raise Refusal("another program has just overwritten the entry: it is in the history")
    if as_json:
        return say_json(_members(shelf, entry))
    say(f"{done} {shelf.key(entry)} in {entry.category}.")
