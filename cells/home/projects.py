"""Which project a folder belongs to: its git repository, worktrees together, else the folder.

projects.json is in the home, which any agent can write. So it only gives names to roots that we have found
ourselves. No path in it is ever opened, and a name that we could not have given is ignored.
"""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from cells.home.documents import Document, Members
from cells.home.errors import Refusal
from cells.home.location import Home
from cells.home.repositories import SAME_FOLDER, SAME_HISTORY, Repository, find_repository
from cells.home.text import digest, one_line

NAME_CHARS = 300


class Project(NamedTuple):
    name: str
    root: Path
    branch: str = ""


def find_project(home: Home, folder: str | os.PathLike[str], *, claim: bool = False) -> Project:
    """The folder's project. With `claim`, its name is reserved, so no other project gets its memory."""
    repository = find_repository(Path(os.path.realpath(folder)))
    lineage = repository.lineage()
    document = _document(home)
    names = _Names(document.load())
    name = names.claim(lineage)
    if claim and names.has_changed:
        name = document.edit(lambda members: _Names(members).claim(lineage))
    return Project(name, repository.root, repository.branch)


def project_names(home: Home, roots: Iterable[Path]) -> dict[Path, str]:
    """The names that these projects have, or would get. Damaged names count as none."""
    members: Members = {}
    with suppress(Refusal):
        members = _document(home).load()
    names = _Names(members)
    return {root: names.claim([Repository(root, root)]) for root in sorted(roots)}


def parents_of(home: Home, project: str | None) -> list[str]:
    """The projects that hold this one as a submodule, nearest first."""
    if not project:
        return []
    with suppress(Refusal):
        parents = _Names(_document(home).load()).parents.get(project)
        if isinstance(parents, list):
            return [name for name in parents if _is_a_name(name)]
    return []


class _Names:
    """The members of projects.json. By name: the root, what outlasts a move of it, and its parents' names."""

    def __init__(self, members: Members):
        self.roots = _table(members, "roots")
        self.marks = _table(members, "marks")
        self.parents = _table(members, "parents")
        self.has_changed = False

    def claim(self, lineage: list[Repository]) -> str:
        """Name a repository, and those that hold it. Gives the first name."""
        names = [self._name(repository) for repository in lineage]
        for place, name in enumerate(names):
            self._set(self.parents, name, names[place + 1 :])
        return names[0]

    def _name(self, repository: Repository) -> str:
        root = str(repository.root)
        marks = repository.marks()
        name = self._named_before(root, marks) or self._unused_name(repository.root)
        self._set(self.roots, name, root)
        if marks:
            self._set(self.marks, name, marks)
        return name

    def _named_before(self, root: str, marks: dict[str, str]) -> str:
        """The name of this very folder, wherever it was; else that of its path; else that of its original."""
        # First, because after two repositories have changed places the path would give the other's name.
        same_folder = self._marked(SAME_FOLDER, marks)
        if same_folder:
            return same_folder[0]
        for name, claimed in self.roots.items():
            if os.path.normpath(str(claimed)) == root and _is_a_name(name):
                return name
        for name in self._marked(SAME_HISTORY, marks):
            if not os.path.lexists(f"{self.roots[name]}/.git"):
                return name
        return ""

    def _marked(self, kind: str, marks: dict[str, str]) -> list[str]:
        if kind not in marks:
            return []
        return [
            name
            for name, known in self.marks.items()
            if isinstance(known, dict) and known.get(kind) == marks[kind]
            if name in self.roots and _is_a_name(name)
        ]

    def _unused_name(self, root: Path) -> str:
        """The folder's own name, unless another project has had it."""
        plain = _as_name(root.name.removesuffix(".git")) or "root"
        taken = {name.casefold() for name in self.roots}
        for choice in (plain, _as_name(f"{root.parent.name}-{plain}")):
            if choice.casefold() not in taken:
                return choice
        return f"{plain}-{digest(str(root))[:6]}"

    def _set(self, table: dict[str, Any], name: str, value: object) -> None:
        if (table.get(name) or None) == (value or None):
            return
        table[name] = value
        self.has_changed = True


def _document(home: Home) -> Document:
    return Document(home, home.own("projects.json"), "projects")


def _table(members: Members, name: str) -> dict[str, Any]:
    if not isinstance(members.get(name), dict):
        members[name] = {}
    table: dict[str, Any] = members[name]
    return table


def _as_name(text: str) -> str:
    return one_line("".join(letter for letter in one_line(text) if letter.isprintable()), NAME_CHARS)


def _is_a_name(name: object) -> bool:
    """Whether it could be made of folders' names: one line, and no path."""
    return isinstance(name, str) and bool(name) and "/" not in name and _as_name(name) == name
