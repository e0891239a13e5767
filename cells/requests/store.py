"""The open requests: a file each, in the private folder, for as long as the agent waits."""

import os
from contextlib import suppress
from pathlib import Path

from cells.home.disk import read_bytes
from cells.home.documents import FORMAT_VERSION, Folder, file_name, parse_document
from cells.home.errors import DamagedFile, storage_errors
from cells.home.folders import make_folder
from cells.home.jsontext import dump_json
from cells.home.location import Home
from cells.home.locks import PRIVATE, locked
from cells.home.processes import exists
from cells.home.records import revive
from cells.requests.request import PERMISSION, PLAN, QUESTION, Request

LOCK = f"{PRIVATE}requests"


class Requests:
    """Keep this object to read only the changed files next time."""

    def __init__(self, home: Home):
        self._home = home
        self.path = home.private("requests")
        self._folder = Folder(self.path, ".json", _load)

    def all(self) -> list[Request]:
        """Oldest first. One whose holder has died is left out."""
        found = [request for request in self._folder.read().values() if isinstance(request, Request)]
        waiting = [request for request in found if not request.holder or exists(request.holder)]
        return sorted(waiting, key=lambda request: request.created)

    def of(self, session: str) -> list[Request]:
        return [request for request in self.all() if request.session == session]

    def is_open(self, request: Request) -> bool:
        return self._file(request).exists()

    def named(self, request: Request) -> Request:
        """The request with an id that was never used before, and the time."""
        return request._replace(id=f"r{os.urandom(4).hex()[:7]}", created=self._home.clock())

    def put(self, request: Request) -> None:
        """List a request that has been `named`, or replace what is listed under its id."""
        self._home.require_writable()
        file = self._file(request)
        staged = file.with_suffix(f".{os.getpid()}")
        with storage_errors("write", file):
            make_folder(self.path)
            staged.touch(0o600)
            staged.write_bytes(dump_json({"version": FORMAT_VERSION, **request._asdict()}))
            staged.replace(file)

    def revise(self, request: Request) -> None:
        """Replace what is listed under its id, unless that has been closed."""
        with locked(self._home, LOCK):
            if self.is_open(request):
                self.put(request)

    def close(self, request: Request) -> bool:
        """Take it off the list. Of several callers, only the one that did so gets True."""
        with locked(self._home, LOCK), storage_errors("write in", self.path):
            try:
                self._file(request).unlink()
            except FileNotFoundError:
                return False
        return True

    def sweep(self, ended_sessions: set[str]) -> None:
        """Delete what killed holders and ended agents left behind."""
        for request in self._folder.read().values():
            if not isinstance(request, Request):
                continue
            if request.session in ended_sessions or (request.holder and not exists(request.holder)):
                self.close(request)
                with suppress(OSError):
                    socket_of(self._home, request).unlink()

    def _file(self, request: Request) -> Path:
        return self.path / f"{file_name(request.id)}.json"


def socket_of(home: Home, request: Request) -> Path:
    return home.private("sockets", file_name(request.id))


def _load(path: Path) -> Request:
    members = parse_document(read_bytes(path) or b"", path)
    request = revive(Request, members, path)
    if request.kind not in (PERMISSION, QUESTION, PLAN) or members.get("created") is None:
        raise DamagedFile(f"{path} is not a request")
    return request
