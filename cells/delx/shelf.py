"""Capsules and remembered lines in the home: one file a project, oldest first."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

from cells.delx.capsules import SENT, UNSENT, Kept, Origin, Remembered
from cells.delx.places import latest_of_each_place, place_of
from cells.delx.resuming import Left
from cells.home import BadInput, DamagedFile, Home, NotFound, Refusal
from cells.home.documents import Document, Folder, Members, file_name
from cells.home.records import revive
from cells.home.text import one_line

KEPT_CAPSULES = 20
KEPT_PLACES = 30
LOCK = "capsules"

Row = dict[str, Any]


class CapsuleShelf:
    """Within a project, "latest" goes by the order of sealing, which a clock that steps back cannot change."""

    def __init__(self, home: Home):
        self._home = home
        self.path = home.own("capsules")
        self._folder = Folder(self.path, ".json", self._load, home=home)

    def all(self) -> tuple[list[Kept], list[Refusal]]:
        """Every project's capsules, latest first, and why any file could not be read."""
        projects, damaged = self._projects()
        capsules = [kept for project in projects for kept in project]
        return sorted(capsules, key=lambda kept: kept.at, reverse=True), damaged

    def left(self, project: str, here: Origin) -> Left:
        """One project's capsules and lines, as seen from `here`."""
        document = self._document(project)
        members = document.load()
        lines = [revive(Remembered, row, document.path) for row in _rows(members, "lines", document.path)]
        return Left(here, self._home.clock(), _capsules(members, document.path), lines)

    def find(self, prefix: str) -> Kept:
        """The one capsule, of any project, whose id is or starts with `prefix`."""
        prefix = prefix.strip().lower()
        capsules, damaged = self.all()
        matches = {kept.id: kept for kept in capsules if prefix and kept.id.startswith(prefix)}
        if len(matches) > 1:
            raise BadInput(f"{prefix!r} could be {' or '.join(sorted(matches)[:4])}: give more of the id")
        if matches:
            return matches.popitem()[1]
        if damaged:
            raise NotFound(f"no readable capsule has the id {one_line(prefix, 40)!r}, and {damaged[0]}")
        raise NotFound(f"no capsule has the id {one_line(prefix, 40)!r}: see celldeck delx list")

    def unsent(self) -> list[Kept]:
        """Oldest first. One is left out as stale once a later capsule from the same place has been sent."""
        waiting = []
        for project in self._projects()[0]:
            overtaken = set()
            for kept in project:
                if kept.state == SENT:
                    overtaken.add(place_of(kept))
                elif kept.state == UNSENT and place_of(kept) not in overtaken:
                    waiting.append(kept)
        waiting.reverse()  # so that those of one second stay in the order of sealing
        return sorted(waiting, key=lambda kept: kept.at)

    def add(self, kept: Kept) -> None:
        """Make it the project's latest capsule."""
        document = self._document(kept.project)

        def change(members: Members) -> None:
            rows = [*_without(kept, members, document.path), asdict(kept)]
            members["capsules"] = _worth_keeping(rows, document.path)

        document.edit(change)

    def mark(self, kept: Kept, state: str, error: str = "") -> None:
        """Record how sending it went. One that was discarded meanwhile stays discarded."""
        document = self._document(kept.project)

        def change(members: Members) -> None:
            for row in _rows(members, "capsules", document.path):
                if revive(Kept, row, document.path).id == kept.id:
                    row.update(state=state, error=error)

        document.edit(change)

    def drop(self, kept: Kept) -> None:
        document = self._document(kept.project)
        document.edit(lambda members: members.update(capsules=_without(kept, members, document.path)))

    def remember(self, origin: Origin, key: str, value: str) -> None:
        """Replace the line with that key from the same place. Other worktrees keep theirs."""
        document = self._document(origin.project)
        new = Remembered(key, value, *origin, at=int(self._home.clock()))

        def is_replaced(row: Row) -> bool:
            line = revive(Remembered, row, document.path)
            return line.key == key and place_of(line) == place_of(new)

        def change(members: Members) -> None:
            others = [row for row in _rows(members, "lines", document.path) if not is_replaced(row)]
            members["lines"] = [*others, asdict(new)]

        document.edit(change)

    def _projects(self) -> tuple[list[list[Kept]], list[Refusal]]:
        files = self._folder.read().values()
        projects = [found for found in files if isinstance(found, list)]
        damaged = [found for found in files if isinstance(found, Refusal)]
        return projects, damaged

    def _document(self, project: str) -> Document:
        name = file_name(project.casefold() or "_")
        return Document(self._home, self.path / f"{name}.json", LOCK)

    def _load(self, path: Path) -> list[Kept]:
        return _capsules(Document(self._home, path, LOCK).load(), path)


def _capsules(members: Members, path: Path) -> list[Kept]:
    """Latest first."""
    return [revive(Kept, row, path) for row in reversed(_rows(members, "capsules", path))]


def _without(kept: Kept, members: Members, path: Path) -> list[Row]:
    return [row for row in _rows(members, "capsules", path) if revive(Kept, row, path).id != kept.id]


def _worth_keeping(rows: list[Row], path: Path) -> list[Row]:
    """The latest few, every unsent one, and each place's last, so a busy worktree cannot push out a quiet one."""
    capsules = [revive(Kept, row, path) for row in rows]
    latest_first = capsules[::-1]
    wanted = {*latest_first[:KEPT_CAPSULES], *latest_of_each_place(latest_first)[:KEPT_PLACES]}
    return [row for row, kept in zip(rows, capsules, strict=True) if kept in wanted or kept.state == UNSENT]


def _rows(members: Members, name: str, path: Path) -> list[Row]:
    rows = members.get(name) or []
    if not (isinstance(rows, list) and all(isinstance(row, dict) for row in rows)):
        raise DamagedFile(f"{path}: {name} is not a list of objects: mend the file or move it away")
    return rows
