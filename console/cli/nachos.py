"""`celldeck nachos`."""

import sys
from collections.abc import Iterable
from dataclasses import asdict

import click

from cells.home import BOM, Home, Refusal, Sessions, abbreviate, decode, duration, one_line, plural
from cells.nachos import (
    ENTRY_LIMIT,
    MANUAL,
    SEARCH_RESULTS,
    EditConflict,
    Memory,
    Note,
    Notebook,
    Ranker,
    Shelf,
    nodecode_uses,
    nodecode_would_drop,
    too_large,
)
from console.cli.nachos_output import (
    entry_members,
    match_members,
    match_row,
    say_entries,
    say_versions,
    say_written,
)
from console.cli.nachos_sources import share, sources, unshare
from console.cli.options import Verbs, json_option, pass_home
from console.cli.output import agrees, progress, say, say_json, say_table
from console.views.memory.notes import open_sources

READING, WRITING = "Reading the memory", "Writing the memory"

nachos = Verbs("nachos", help=MANUAL, short_help="Read and change the memory.")
project_option = click.option("--project", metavar="NAME", help="As a session of this project would.")
file_option = click.option("--file", metavar="PATH", help="A notes file of `sources`, in place of the store.")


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
        whose = Sessions(home).known(last.session).label
        keys = ", ".join(last.keys) or "nothing"
        say(f"Last prefetch, {duration(home.clock() - last.at)} ago, for {whose}: {keys}")
    else:
        say("No prefetch yet.")
    if at_risk and nodecode_uses(home):
        places = plural(at_risk, "place")
        say(f"Nodecode's next write would drop text in {places}: the Memory pane marks each.")
    if nodecode_uses(home):
        for version in memory.dropped(shelf):
            say(f"Nodecode dropped {one_line(version.title)}: `nachos restore {version.key}` brings it back.")
    if overwritten:
        say(f"Another program replaced {plural(len(overwritten), 'version')} today: see nachos history.")


@nachos.command("list")
@file_option
@project_option
@json_option
@pass_home
@progress(READING)
def list_(home: Home, file: str | None, project: str | None, as_json: bool) -> None:
    """Every entry."""
    shelf = _notebook(home, file, project).shelf()
    say_entries([entry_members(shelf, entry) for entry in shelf.entries], as_json, "No entries.")


@nachos.command()
@project_option
@json_option
@pass_home
@progress(READING)
def manifest(home: Home, project: str | None, as_json: bool) -> None:
    """The manifest, as an agent gets it."""
    memory = Memory(home, project).with_shared_notes()
    text = memory.manifest()
    if as_json:
        return say_json({"manifest": text, "chars": len(text), "budget": memory.settings.manifest_chars})
    say(text or "No entries.")


@nachos.command()
@click.argument("key")
@file_option
@project_option
@json_option
@pass_home
@progress(READING)
def recall(home: Home, key: str, file: str | None, project: str | None, as_json: bool) -> None:
    """One entry, by its key or title."""
    notebook = _notebook(home, file, project)
    if isinstance(notebook, Memory):
        notebook = notebook.with_shared_notes()
    shelf = notebook.shelf()
    entry = shelf.find(key)
    if as_json:
        return say_json(entry_members(shelf, entry))
    say(entry.note.markdown().rstrip())


@nachos.command()
@click.argument("text")
@project_option
@json_option
@pass_home
@progress(READING)
def search(home: Home, text: str, project: str | None, as_json: bool) -> None:
    """Up to ten entries that hold some text: the store's, then those of the projects' notes."""
    shelf = Memory(home, project).shelf()
    rows = [entry_members(shelf, entry) for entry in shelf.search(text)]
    for file, entry in open_sources(home).search(text, project, SEARCH_RESULTS - len(rows)):
        rows.append({**entry_members(Shelf(file.peek(), None), entry), "path": str(file.path)})
    say_entries(rows, as_json, "No entry holds that.")


@nachos.command()
@click.argument("text")
@click.option("--ranker", type=click.Choice(["bm25", "tfidf"]), help="Default: celldeck.ranker.")
@project_option
@json_option
@pass_home
def rank(home: Home, text: str, ranker: Ranker | None, project: str | None, as_json: bool) -> None:
    """What a prompt would get inlined, and why. With -, one prompt a line."""
    memory = Memory(home, project).with_shared_notes()
    prompts: Iterable[str] = [text]
    if text == "-":
        prompts = (
            decode(line, "standard input").removeprefix(BOM).rstrip("\r\n") for line in sys.stdin.buffer
        )
    for prompt in prompts:
        with progress("Indexing the memory"):
            ranked, shelf = memory.rank(prompt, ranker).ranked, memory.shelf()
        if as_json:
            say_json({"query": prompt, "entries": [match_members(shelf, match) for match in ranked]})
        elif ranked:
            say_table(map(match_row, ranked))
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
    say_written(memory, change, as_json, "Replaced" if change.old else "Added")


@nachos.command()
@click.argument("key")
@file_option
@pass_home
def edit(home: Home, key: str, file: str | None) -> None:
    """Edit an entry in $EDITOR."""
    from console.views.memory.external_editor import draft_file, read_note, run_editor

    memory = _notebook(home, file)
    opened = memory.recall(key).note
    base: Note | None = opened
    draft = read_note(run_editor(opened.markdown()), opened)
    while draft != opened:
        try:
            return say_written(memory, memory.edit(base, draft), False, "Saved")
        except Refusal as refusal:
            if isinstance(refusal, EditConflict):
                base, draft = refusal.base, refusal.draft
            if not sys.stdin.isatty() or not agrees(f"{refusal}. Edit again?", default=True):
                raise Refusal(f"{refusal}; the draft is in {draft_file(draft.markdown())}") from None
            draft = read_note(run_editor(draft.markdown()), draft)
    say("Nothing changed.")


@nachos.command()
@click.argument("key")
@file_option
@project_option
@json_option
@pass_home
@progress(WRITING)
def remove(home: Home, key: str, file: str | None, project: str | None, as_json: bool) -> None:
    """Remove an entry. It stays in the history."""
    removed = _notebook(home, file, project).remove(key).old
    assert removed
    if as_json:
        return say_json({"removed": removed.slug})
    say(f"Removed {removed.title}. `nachos restore` brings it back.")


@nachos.command()
@click.argument("key", required=False)
@file_option
@json_option
@pass_home
@progress(READING)
def history(home: Home, key: str | None, file: str | None, as_json: bool) -> None:
    """Earlier versions, latest first: one entry's, or all."""
    say_versions(_notebook(home, file).history(key), key, as_json, home.clock())


@nachos.command()
@click.argument("key")
@click.argument("version", type=int, default=1)
@file_option
@json_option
@pass_home
@progress(WRITING)
def restore(home: Home, key: str, version: int, file: str | None, as_json: bool) -> None:
    """Bring back a version from the history; 1 is the latest."""
    memory = _notebook(home, file)
    say_written(memory, memory.restore(key, version), as_json, "Restored")


for command in (sources, share, unshare):
    nachos.add_command(command)


def _notebook(home: Home, file: str | None, project: str | None = None) -> Notebook:
    if file:
        return open_sources(home).file(file)
    return Memory(home, project)
