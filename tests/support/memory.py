"""What the tests of the memory have in common."""

import subprocess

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


def has_worked(home, client, folder, notes_folder="", session=""):
    """Put an agent on record. Gives its session's id."""
    facts = {"client": client, "folder": str(folder), "notes_folder": str(notes_folder)}
    AgentRecords(home).record(session or client, state="idle", notes=NOTES[client], **facts)
    return session or client


def git(folder, *commands):
    folder.mkdir(parents=True, exist_ok=True)
    settings = ["-c", "user.name=t", "-c", "user.email=t@example.com", "-c", "protocol.file.allow=always"]
    for command in commands:
        subprocess.run(["git", "-C", folder, *settings, *command.split()], check=True, capture_output=True)
    return folder
