"""Capsules and remembered lines in the home: one file a project."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from cells.delx.capsules import UNSENT, Kept, Origin
from cells.home import DamagedFile, Home, Refusal
from cells.home.documents import Document, Folder, Members, file_name, revive

KEPT_CAPSULES = 20
LOCK = "capsules"


class CapsuleShelf:
    def __init__(self, home: Home):
        self._home = home
        self.path = home.own("capsules")
        self._folder = Folder(self.path, ".json", self._load)

    def all(self) -> tuple[list[Kept], list[Refusal]]:
        """Every project's capsules, latest first, and why any file could not be read."""
        found = self._folder.read().values()
        capsules = [kept for group in found if isinstance(group, list) for kept in reversed(group)]
        return sorted(capsules, key=lambda kept: -kept.at), [
            part for part in found if isinstance(part, Refusal)
        ]

    def last(self, project: str) -> Kept | None:
        return next(reversed(self._load(self._document(project).path)), None)

    def keep(self, kept: Kept) -> None:
        """Add it, or update the one that says the same. An unsent one is never pushed out."""
        self._replace(kept, [kept])

    def drop(self, kept: Kept) -> None:
        self._replace(kept, [])

    def lines(self, project: str) -> dict[str, str]:
        document = self._document(project)
        rows = _rows(document.load(), "lines", document.path)
        return {str(row.get("key")): str(row.get("value")) for row in rows}

    def remember(self, origin: Origin, key: str, value: str) -> None:
        document = self._document(origin.project)

        def change(members: Members) -> None:
            others = [row for row in _rows(members, "lines", document.path) if row.get("key") != key]
            members["lines"] = [
                *others,
                {"key": key, "value": value, **origin._asdict(), "at": int(self._home.clock())},
            ]

        document.edit(change)

    def _replace(self, kept: Kept, new: list[Kept]) -> None:
        document = self._document(kept.project)

        def change(members: Members) -> None:
            rows = _rows(members, "capsules", document.path)
            rows = [
                *(row for row in rows if revive(Kept, row, document.path).id != kept.id),
                *map(asdict, new),
            ]
            rows.sort(key=lambda row: row.get("at") or 0)
            older, latest = rows[:-KEPT_CAPSULES], rows[-KEPT_CAPSULES:]
            members["capsules"] = [row for row in older if row.get("state") == UNSENT] + latest

        document.edit(change)

    def _document(self, project: str) -> Document:
        return Document(self._home, self.path / f"{file_name(project.casefold() or '_')}.json", LOCK)

    def _load(self, path: Path) -> list[Kept]:
        return [
            revive(Kept, row, path)
            for row in _rows(Document(self._home, path, LOCK).load(), "capsules", path)
        ]


def _rows(members: Members, name: str, path: Path) -> list[dict[str, Any]]:
    rows = members.get(name) or []
    if not (isinstance(rows, list) and all(isinstance(row, dict) for row in rows)):
        raise DamagedFile(f"{path}: {name} is not a list of objects: mend the file or move it away")
    return rows
