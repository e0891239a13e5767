"""What the operator gave a watch. It is kept in the private folder, because any agent can write the home."""

from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from cells.fleet.definition import Definition
from cells.fleet.pins import Pin, Place
from cells.fleet.watches import Watch
from cells.home import DamagedFile, Home, Refusal
from cells.home.documents import Document, Folder, private_document
from cells.home.records import revive

# The call belongs to the grant: a token that was given for one call must not serve another.
_GRANTED = ("tool", "arguments", "server", "token_env", "token_file", "source", "preview_seconds")

NEVER_CONFIRMED = "its server, token and trust are only on record in the home, which agents can write"


class Grants:
    def __init__(self, home: Home):
        self._home = home
        self.folder = Folder(home.private("watches"), ".json", self._load)

    def get(self, name: str) -> Watch | None:
        path = self._file(name).path
        if not path.exists():
            return None
        return self._load(path)

    def give(self, watch: Watch) -> None:
        members = {name: getattr(watch, name) for name in _GRANTED}
        members["definition"] = watch.definition and asdict(watch.definition)
        members["pin"] = watch.pin and asdict(watch.pin)
        self._file(watch.name).edit(lambda stored: stored.update(members))

    def remove(self, name: str) -> None:
        file = self._file(name)
        if file.path.exists():
            file.remove()

    def _file(self, name: str) -> Document:
        return private_document(self._home, "watches", f"{name}.json")

    def _load(self, path: Path) -> Watch:
        members = self._file(path.stem).load()
        grant = revive(Watch, {name: members.get(name) for name in _GRANTED} | {"name": path.stem}, path)
        try:
            if members.get("definition"):
                grant = replace(grant, definition=revive(Definition, members["definition"], path))
            if members.get("pin"):
                grant = replace(grant, pin=_pin(members["pin"]))
        except (TypeError, ValueError, KeyError, AttributeError):
            raise DamagedFile(f"{path} is not a watch: forget the watch, and add it again") from None
        return grant


def granted(record: Watch, grant: Watch | None) -> Watch:
    """The watch as it may be used: wherever the record claims the operator's word, the grant replaces it.

    A claim with no grant behind it is kept for the operator to see, and is marked `unconfirmed`.
    """
    if not (record.added or record.has_own_access or record.preview_seconds):
        return record
    if grant is None:
        return replace(record, unconfirmed=NEVER_CONFIRMED)
    given = {name: getattr(grant, name) for name in (*_GRANTED, "definition", "pin")}
    return replace(record, added=True, unconfirmed=_change_since(grant.pin), **given)


def _change_since(pin: Pin | None) -> str:
    if pin is None:
        return ""
    try:
        if pin.holds():
            return ""
    except Refusal as refusal:
        return f"the definition of {pin.source} cannot be checked: {refusal}"
    return f"the definition of {pin.source} has changed since you confirmed it"


def _pin(members: dict[str, Any]) -> Pin:
    places = tuple(Place(file, tuple(keys), folder) for file, keys, folder in members["places"])
    return Pin(**{**members, "places": places, "members": tuple(members["members"])})
