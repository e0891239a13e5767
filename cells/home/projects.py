"""Which project a folder belongs to: its git repository, worktrees together, else the folder."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cells.home.documents import Document, Members
from cells.home.location import Home
from cells.home.text import digest, one_line


class Project(NamedTuple):
    name: str
    root: Path
    branch: str = ""


def find_project(home: Home, folder: str | os.PathLike[str], *, claim: bool = False) -> Project:
    """The folder's project. With `claim`, its name is reserved, so no other project gets its memory."""
    root, branch = _repository(Path(os.path.realpath(folder)))
    names = Document(home, home.own("projects.json"), "projects")
    members = names.load()
    if claim and root not in map(Path, map(str, _claims(members).values())):
        return Project(names.edit(lambda members: _claim(members, root)), root, branch)
    return Project(_claim(members, root), root, branch)


def _claims(members: Members) -> dict[str, str]:
    if not isinstance(members.get("roots"), dict):
        members["roots"] = {}
    roots: dict[str, str] = members["roots"]
    return roots


def _claim(members: Members, root: Path) -> str:
    """The folder's own name, unless another project has had it."""
    roots = _claims(members)
    for name, claimed in roots.items():
        if Path(str(claimed)) == root:
            return name
    plain = one_line(root.name.removesuffix(".git")) or "root"
    taken = {name.casefold() for name in roots}
    choices = (plain, one_line(f"{root.parent.name}-{plain}"), f"{plain}-{digest(str(root))[:6]}")
    name = next((choice for choice in choices if choice.casefold() not in taken), choices[-1])
    roots[name] = str(root)
    return name


def _repository(folder: Path) -> tuple[Path, str]:
    # Read from the files, because starting git costs a hook more than all of its own work.
    for candidate in (folder, *folder.parents):
        with suppress(OSError, UnicodeError):
            git = candidate / ".git"
            if git.is_file():
                git = candidate / git.read_text().removeprefix("gitdir:").strip()
            head = (git / "HEAD").read_text().strip()
            branch = head.removeprefix("ref: refs/heads/") if head.startswith("ref:") else head[:8]
            if not (git / "commondir").exists():
                return candidate, branch
            common = (git / (git / "commondir").read_text().strip()).resolve()
            return (common.parent if common.name.startswith(".") else common), branch
    return folder, ""
