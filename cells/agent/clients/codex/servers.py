"""Where Codex keeps its MCP servers, and how it writes them."""

import os
from dataclasses import replace
from pathlib import Path

from cells.agent.clients.shared.entries import command_of, table_of, text_of, words_of
from cells.fleet import Definition, Entry, Place, literal, reference

MEMBERS = (
    "command",
    "args",
    "env",
    "env_vars",
    "cwd",
    "url",
    "bearer_token_env_var",
    "http_headers",
    "env_http_headers",
)


def places(folders: list[Path]) -> list[Place]:
    user = Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    project = [Place(str(folder / ".codex/config.toml"), ("mcp_servers",), str(folder)) for folder in folders]
    return [*project, Place(str(user / "config.toml"), ("mcp_servers",))]


def definition(entries: list[Entry]) -> Definition:
    """Codex expands nothing in a text. It names the variables that it passes on, in members of their own."""
    entry = _merged(entries)
    written = Definition(
        command=command_of(entry),
        variables=table_of(entry, "env"),
        folder=text_of(entry, "cwd"),
        url=text_of(entry, "url"),
        headers=table_of(entry, "http_headers"),
    ).rewritten(literal)
    passed_on = {name: reference(name) for name in words_of(entry, "env_vars")}
    headers = {name: reference(variable) for name, variable in table_of(entry, "env_http_headers").items()}
    if "bearer_token_env_var" in entry:
        headers["Authorization"] = f"Bearer {reference(text_of(entry, 'bearer_token_env_var'))}"
    return replace(written, variables=passed_on | written.variables, headers=written.headers | headers)


def _merged(entries: list[Entry]) -> Entry:
    """A project's entry changes only the members, and the names in a table, that it gives."""
    merged: Entry = {}
    for entry in reversed(entries):
        for member, value in entry.items():
            if isinstance(value, dict) and isinstance(merged.get(member), dict):
                value = merged[member] | value
            merged[member] = value
    return merged
