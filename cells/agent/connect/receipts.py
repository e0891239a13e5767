"""Which connections were made, and what each file held before, so that `disconnect` removes only ours."""

from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from cells.agent.clients import CLIENTS
from cells.home import Home, Refusal
from cells.home.documents import Document, Members, private_document
from cells.home.errors import DamagedFile

FILE_NAME = "connections.json"

Receipt = dict[str, list[str]]  # each file's inventory, by its path


class Target(NamedTuple):
    """Whose settings: a client's for the user, or for one project."""

    client: str
    project: Path | None

    @property
    def key(self) -> str:
        if self.project is None:
            return self.client
        return f"{self.client} {self.project}"


class Receipts:
    """The receipts are in the private folder, because they choose files to read and entries to keep.

    0.1.0 kept them in the home, which any agent can write. From there we take only the names, for `doctor`.
    """

    def __init__(self, home: Home):
        self._private = private_document(home, FILE_NAME)
        self._in_home = Document(home, home.own(FILE_NAME), "connect")

    def targets(self) -> list[Target]:
        return _targets(self._private)

    def unconfirmed_targets(self) -> list[Target]:
        return _targets(self._in_home)

    def get(self, target: Target) -> Receipt:
        return _receipts(self._private.load(), self._private.path).get(target.key, {})

    def put(self, target: Target, receipt: Receipt) -> None:
        self._private.edit(
            lambda members: _receipts(members, self._private.path).update({target.key: receipt})
        )

    def remove(self, target: Target) -> None:
        _remove(self._private, target)

    def remove_unconfirmed(self, target: Target) -> None:
        with suppress(Refusal):  # nothing in the home may stop `connect`
            _remove(self._in_home, target)


def _targets(document: Document) -> list[Target]:
    targets = []
    for key in _receipts(document.load(), document.path):
        client, _, project = key.partition(" ")
        if client not in CLIENTS:
            continue
        if project:
            targets.append(Target(client, Path(project)))
        else:
            targets.append(Target(client, None))
    return targets


def _remove(document: Document, target: Target) -> None:
    if target in _targets(document):
        document.edit(lambda members: _receipts(members, document.path).pop(target.key, None))


def _receipts(members: Members, path: Path) -> dict[str, Receipt]:
    receipts = members.setdefault("connections", {})
    if not isinstance(receipts, dict) or not all(map(_is_receipt, receipts.values())):
        raise DamagedFile(f"{path} does not hold a list of connections: delete it, and run connect again")
    return receipts


def _is_receipt(value: Any) -> bool:
    return isinstance(value, dict) and all(isinstance(inventory, list) for inventory in value.values())
