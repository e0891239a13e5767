"""What the tests of the memory have in common."""

import subprocess
from pathlib import Path
from typing import NamedTuple

from cells.home.agents import AgentRecords

NOTES = {"claude": ("CLAUDE.md",), "codex": ("AGENTS.md",), "gemini": ("GEMINI.md",)}


def titles(prefetch):
    return [ranked.entry.title for ranked in prefetch.ranked]


def edit_by_hand(memory, old, new):
    memory.path.write_text(memory.path.read_text().replace(old, new))


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def note_file(name, description, text):
    """One note, as Claude Code writes it."""
    return f"---\nname: {name}\ndescription: {description}\ntype: feedback\n---\n\n{text}\n"


def has_worked(home, client, folder, notes_folder="", session="", project=""):
    """Put an agent on record. Gives its session's id."""
    facts = {"client": client, "folder": str(folder), "notes_folder": str(notes_folder), "project": project}
    AgentRecords(home).record(session or client, state="idle", notes=NOTES[client], **facts)
    return session or client


def git(folder, *commands):
    folder.mkdir(parents=True, exist_ok=True)
    settings = ["-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "protocol.file.allow=always"]
    for command in commands:
        subprocess.run(["git", "-C", folder, *settings, *command.split()], check=True, capture_output=True)
    return folder


class Shop(NamedTuple):
    root: Path
    learned: Path  # Claude Code's memory folder


def shop_with_notes(home, folder):
    """A project in which Claude Code and Codex have worked, under those session ids."""
    root, learned = folder / "shop", folder / "transcripts/memory"
    write(root / "CLAUDE.md", "Be brief.\n\n## Linting\nRun ruff before a commit.\n")
    write(root / "AGENTS.md", "# Shop\n\n## Fixtures\nSeed them with make seed.\n")
    write(learned / "MEMORY.md", "- [Refund rounding](refunds.md) — half to even\n")
    write(learned / "refunds.md", note_file("Refund rounding", "Round refunds half to even", "Auditors ask."))
    has_worked(home, "claude", root, learned, project="shop")
    has_worked(home, "codex", root, project="shop")
    return Shop(root, learned)
