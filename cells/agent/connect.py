"""Setting a client up, and taking that back."""

import shlex
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cells.agent.clients import client_named
from cells.agent.clients.setup import Commands, SettingsFile
from cells.fleet import Fleet
from cells.home import Home, Refusal
from cells.home.disk import read_bytes
from cells.home.documents import Document, Members
from cells.home.files import StoredFile
from cells.home.programs import installed_command

PASSED_ON = ["SSL_CERT_FILE", "XDG_CACHE_HOME", "HTTPS_PROXY", "NO_PROXY"]


class FileChange(NamedTuple):
    path: Path
    before: bytes
    after: bytes


class Connection:
    """One client's settings: the user's, or with `project` that folder's."""

    def __init__(self, home: Home, client: str, project: Path | None = None):
        self.home, self.client, self.project = home, client, project
        self.adapter = client_named(client)

    def connect(self, *, dry_run: bool = False) -> list[FileChange]:
        files = self._files()
        changes = _planned(files, SettingsFile.connected)
        if not dry_run:
            theirs = {str(file.path): file.inventory(read_bytes(file.path)) for file in files}
            _receipts(self.home).edit(lambda members: _stored(members).setdefault(self._name, theirs))
            for file in files:
                self._rewrite(file, SettingsFile.connected)
        return changes

    def disconnect(self, *, dry_run: bool = False) -> list[FileChange]:
        theirs = _stored(_receipts(self.home).load()).get(self._name, {})

        def without_us(file: SettingsFile, data: bytes) -> bytes:
            return file.disconnected(data, theirs.get(str(file.path), ()))

        files = self._files()
        changes = _planned(files, without_us)
        if dry_run or not (changes or theirs):
            return changes
        for file in files:
            left = self._rewrite(file, without_us)
            if theirs.get(str(file.path)) == [] and left.strip() in (b"", b"{}"):  # we made the file
                StoredFile(self.home, file.path, "connect").remove()
        _receipts(self.home).edit(lambda members: _stored(members).pop(self._name, None))
        return changes

    @property
    def _name(self) -> str:
        return f"{self.client} {self.project or ''}".strip()

    def _files(self) -> list[SettingsFile]:
        root, variables = str(self.home.root), list(PASSED_ON)
        with suppress(Refusal):
            fleet = Fleet(self.home)
            variables += sorted(
                {fleet.settings.token_env, *(watch.token_env for watch in fleet.watches())} - {""}
            )
        hook = shlex.join([installed_command("celldeck-hook"), self.client, "--home", root])
        server = {"command": installed_command("celldeck"), "args": ["--home", root, "mcp", "--hooked"]}
        files: list[SettingsFile] = self.adapter.part("install").settings(
            Commands(hook, server, variables), self.project
        )
        return files

    def _rewrite(self, file: SettingsFile, edit: Callable[[SettingsFile, bytes], bytes]) -> bytes:
        def change(data: bytes | None) -> tuple[bytes | None, bytes]:
            edited = edit(file, data or b"")
            return (None if edited == (data or b"") else edited), edited

        return StoredFile(self.home, file.path, "connect", shared=True).update(change)


def connections(home: Home) -> list[Connection]:
    """Every connection that was made from this home."""
    names = (name.partition(" ") for name in _stored(_receipts(home).load()))
    return [Connection(home, client, Path(project) if project else None) for client, _, project in names]


def _planned(files: list[SettingsFile], edit: Callable[[SettingsFile, bytes], bytes]) -> list[FileChange]:
    """Worked out for every file before any is written, so one that cannot be parsed stops them all."""
    changes = (
        FileChange(file.path, data := read_bytes(file.path) or b"", edit(file, data)) for file in files
    )
    return [change for change in changes if change.before != change.after]


def _receipts(home: Home) -> Document:
    """By connection and file, what was there before we came."""
    return Document(home, home.own("connections.json"), "connect")


def _stored(members: Members) -> dict[str, dict[str, list[str]]]:
    stored: dict[str, dict[str, list[str]]] = members.setdefault("connections", {})
    return stored
