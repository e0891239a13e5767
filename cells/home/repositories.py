"""The git repository that a folder is in, read from its files: starting git would double a hook's time."""

import os
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from cells.home.disk import read_bytes
from cells.home.errors import Refusal
from cells.home.text import digest

SAME_FOLDER, SAME_HISTORY = "folder", "history"


class Repository(NamedTuple):
    """A folder that is in no repository stands for itself, with no `git`."""

    root: Path  # the main checkout, which all worktrees have in common
    checkout: Path  # the top of this worktree
    branch: str = ""
    git: Path | None = None  # git's own folder, which all worktrees have in common

    def lineage(self) -> "list[Repository]":
        """This repository, then the one that holds it as a submodule, and so on."""
        if self.git is None or self.checkout.parent == self.checkout:
            return [self]
        is_absorbed = "modules" in self.git.parts and not self.git.is_relative_to(self.root)
        outer = find_repository(self.checkout.parent)
        if outer.git and (is_absorbed or outer._lists_submodule(self.checkout)):
            return [self, *outer.lineage()]
        return [self]

    def marks(self) -> dict[str, str]:
        """What stays the same when the repository is moved or renamed.

        `SAME_FOLDER` holds within one file system, and no copy has it. `SAME_HISTORY` holds anywhere, and
        a copy has it too.
        """
        marks: dict[str, str] = {}
        if self.git is None:
            return marks
        with suppress(OSError, ValueError), os.scandir(self.git) as children:
            # An inode's number is soon used again, so it takes the time of `git init` to make it unique.
            made = min(child.stat(follow_symlinks=False).st_mtime_ns for child in children)
            marks[SAME_FOLDER] = f"{self.git.stat().st_ino}-{made}"
        with (
            suppress(OSError),
            open(os.open(self.git / "logs/HEAD", os.O_RDONLY | os.O_NONBLOCK), "rb") as log,
        ):
            first_move = log.readline(1000)
            if first_move:
                marks[SAME_HISTORY] = digest(first_move)
        return marks

    def _lists_submodule(self, checkout: Path) -> bool:
        lines = _text(self.checkout / ".gitmodules").splitlines()
        wanted = ["path", str(checkout.relative_to(self.checkout))]
        return any([part.strip() for part in line.split("=", 1)] == wanted for line in lines)


def find_repository(folder: Path) -> Repository:
    """`folder` must have no link in it."""
    for checkout in (folder, *folder.parents):
        git = checkout / ".git"
        if not os.path.lexists(git):
            continue
        if os.path.isfile(git):
            git = Path(os.path.realpath(checkout / _text(git).removeprefix("gitdir:").strip()))
        head = _text(git / "HEAD")
        if not head:
            continue
        branch = head[:8]
        if head.startswith("ref:"):
            branch = head.removeprefix("ref: refs/heads/")
        common = _text(git / "commondir")
        if not common:
            return Repository(checkout, checkout, branch, git)
        git = Path(os.path.realpath(git / common))
        is_bare = not git.name.startswith(".")
        return Repository(git if is_bare else git.parent, checkout, branch, git)
    return Repository(folder, folder)


def _text(path: Path) -> str:
    with suppress(Refusal, UnicodeError):
        return (read_bytes(path, 1 << 20) or b"").decode().strip().replace("\0", "")
    return ""
