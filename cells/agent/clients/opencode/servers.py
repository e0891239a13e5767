"""Where OpenCode keeps its MCP servers, and how it writes them."""

from pathlib import Path

from cells.agent.clients.opencode.install import CONFIG_NAMES, users_folder
from cells.agent.clients.shared.entries import table_of, text_of, words_of
from cells.fleet import Definition, Entry, Place, with_references
from cells.home import BadInput

MEMBERS = ("type", "command", "environment", "cwd", "url", "headers")
VARIABLE = r"\{env:(?P<name>\w+)\}"


def places(folders: list[Path]) -> list[Place]:
    project = [
        Place(str(folder / within / name), ("mcp",), str(folder))
        for within in (".opencode", ".")
        for folder in folders
        for name in CONFIG_NAMES
    ]
    return [*project, *(Place(str(users_folder() / name), ("mcp",)) for name in CONFIG_NAMES)]


def definition(entries: list[Entry]) -> Definition:
    """OpenCode merges its files, so a project's entry may only change a part of the user's."""
    command: tuple[str, ...] = ()
    variables: dict[str, str] = {}
    headers: dict[str, str] = {}
    folder = url = ""
    for entry in reversed(entries):
        if "command" in entry or "url" in entry:
            command, url = words_of(entry, "command"), text_of(entry, "url")
        folder = text_of(entry, "cwd") or folder
        variables |= table_of(entry, "environment")
        headers |= table_of(entry, "headers")
    written = Definition(command=command, variables=variables, folder=folder, url=url, headers=headers)
    return written.rewritten(_with_references)


def _with_references(text: str) -> str:
    if "{file:" in text:
        raise BadInput("it reads a value with {file:...}: use --stdio, or --server with --token-file")
    return with_references(text, VARIABLE)
