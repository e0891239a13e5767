"""Joining an edit with what changed on disk meanwhile. No I/O."""

import itertools
import operator
from dataclasses import dataclass, field
from typing import NamedTuple

from cells.home.errors import BadInput, Conflict
from cells.nachos.entries import Note

MINE, DIVIDER, THEIRS = "<<<<<<< yours", "=======", ">>>>>>> on disk"


class EditConflict(Conflict):
    """`draft` holds both versions. Once it is settled, save it against `base`, which is on disk now."""

    def __init__(self, message: str, draft: Note, base: Note | None):
        super().__init__(message)
        self.draft = draft
        self.base = base


class _Hunk(NamedTuple):
    """One side puts `lines` in the place of the base's lines from `start` up to `end`."""

    start: int
    end: int
    is_theirs: bool
    lines: list[str]


@dataclass
class _Cluster:
    """Hunks that touch the same lines of the base, or insert at the same place."""

    start: int
    end: int
    hunks: list[_Hunk] = field(default_factory=list)

    def takes(self, hunk: _Hunk) -> bool:
        return hunk.start < self.end or (hunk.start, hunk.end) == (self.start, self.end)

    def version(self, base: list[str], *, theirs: bool) -> list[str] | None:
        """These lines as one side has them. None if that side did not touch them."""
        hunks = [hunk for hunk in self.hunks if hunk.is_theirs == theirs]
        if not hunks:
            return None
        lines: list[str] = []
        done = self.start
        for hunk in hunks:
            lines += base[done : hunk.start] + hunk.lines
            done = hunk.end
        return lines + base[done : self.end]


def merged(base: Note, mine: Note, theirs: Note) -> Note:
    """Both sides' changes to `base`.

    No line that either side added is lost. It is in the result or, where the two changed the same lines
    differently, in the draft of an `EditConflict`, between markers.
    """
    if MINE in mine.body and THEIRS in mine.body and MINE not in base.body:
        raise BadInput("the draft still shows both versions: keep one, and delete the marker lines")
    lines, is_clean = _merge_lines(base.body.split("\n"), mine.body.split("\n"), theirs.body.split("\n"))
    title = _changed(base.title, mine.title, theirs.title)
    category = _changed(base.category, mine.category, theirs.category)
    draft = Note(title, category, "\n".join(lines))
    if not is_clean:
        raise EditConflict("the same lines changed on disk: both versions are shown, keep one", draft, theirs)
    if theirs.category not in (base.category, category):
        raise EditConflict(f"it moved to {theirs.category} on disk: save again to move it", draft, theirs)
    return draft


def _changed(base: str, mine: str, theirs: str) -> str:
    if mine == base:
        return theirs
    return mine


def _merge_lines(base: list[str], mine: list[str], theirs: list[str]) -> tuple[list[str], bool]:
    """The merged lines, and whether they are free of markers."""
    if mine == base:
        return theirs, True
    if theirs in (base, mine):
        return mine, True
    lines: list[str] = []
    done = 0
    is_clean = True
    for cluster in _clusters(_hunks(base, mine, is_theirs=False) + _hunks(base, theirs, is_theirs=True)):
        lines += base[done : cluster.start]
        done = cluster.end
        ours = cluster.version(base, theirs=False)
        others = cluster.version(base, theirs=True)
        if ours is None or others is None or ours == others:
            lines += ours or others or []
        else:
            lines += [MINE, *ours, DIVIDER, *others, THEIRS]
            is_clean = False
    return lines + base[done:], is_clean


def _hunks(base: list[str], changed: list[str], *, is_theirs: bool) -> list[_Hunk]:
    from difflib import SequenceMatcher

    # The matcher is slow on long texts, so it is spared the lines that agree at the start.
    same = len(list(itertools.takewhile(bool, map(operator.eq, base, changed))))
    rest = changed[same:]
    return [
        _Hunk(start + same, end + same, is_theirs, rest[new_start:new_end])
        for tag, start, end, new_start, new_end in SequenceMatcher(None, base[same:], rest).get_opcodes()
        if tag != "equal"
    ]


def _clusters(hunks: list[_Hunk]) -> list[_Cluster]:
    clusters: list[_Cluster] = []
    for hunk in sorted(hunks):
        if not clusters or not clusters[-1].takes(hunk):
            clusters.append(_Cluster(hunk.start, hunk.end))
        cluster = clusters[-1]
        cluster.hunks.append(hunk)
        cluster.end = max(cluster.end, hunk.end)
    return clusters
