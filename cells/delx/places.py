"""Whose a capsule is. The worktrees and branches of one project each have a task of their own."""

import os
from collections.abc import Sequence
from enum import IntEnum
from pathlib import Path

from cells.delx.capsules import RECEIVED, Kept, Origin, Remembered

Placed = Origin | Kept | Remembered


class Closeness(IntEnum):
    """A task follows its branch, so the branch counts for more than the folder."""

    ELSEWHERE = 0
    UNKNOWN = 1
    SAME_WORKTREE = 2
    SAME_BRANCH = 3
    SAME_PLACE = 4


def worktree_of(folder: str | os.PathLike[str]) -> str:
    """The top of the git checkout that holds the folder, else the folder itself."""
    real = Path(os.path.realpath(folder))
    for candidate in (real, *real.parents):
        if os.path.exists(candidate / ".git"):
            return str(candidate)
    return str(real)


def place_of(placed: Placed) -> tuple[str, str]:
    return placed.worktree, placed.branch


def closeness(placed: Placed, here: Origin) -> Closeness:
    """Compare only what both sides know. Something is from elsewhere only if it is known to be."""
    knows_branch = bool(placed.branch and here.branch)
    knows_worktree = bool(placed.worktree and here.worktree)
    same_branch = knows_branch and placed.branch == here.branch
    same_worktree = knows_worktree and placed.worktree == here.worktree
    if same_branch and same_worktree:
        return Closeness.SAME_PLACE
    if same_branch:
        return Closeness.SAME_BRANCH
    if same_worktree:
        return Closeness.SAME_WORKTREE
    if knows_branch or knows_worktree:
        return Closeness.ELSEWHERE
    return Closeness.UNKNOWN


def own_capsules(capsules: Sequence[Kept], here: Origin) -> list[Kept]:
    """Those of a project's capsules that may be this place's: the closest first, and then the latest.

    `capsules` are latest first. One that was fetched from the service is nobody's own.
    """
    sealed_here = [kept for kept in capsules if kept.state != RECEIVED and closeness(kept, here)]
    return sorted(sealed_here, key=lambda kept: closeness(kept, here), reverse=True)


def latest_of_each_place(capsules: Sequence[Kept]) -> list[Kept]:
    """`capsules` are one project's, latest first, and so is the result."""
    latest: dict[tuple[str, str], Kept] = {}
    for kept in capsules:
        if kept.state != RECEIVED:
            latest.setdefault(place_of(kept), kept)
    return list(latest.values())


def closest_lines(lines: Sequence[Remembered], here: Origin) -> list[Remembered]:
    """One line for each key: this place's own if it has one, else the latest. `lines` are oldest first."""
    chosen: dict[str, Remembered] = {}
    for line in lines:
        rival = chosen.get(line.key)
        if rival is None or closeness(line, here) >= closeness(rival, here):
            chosen[line.key] = line
    return list(chosen.values())
