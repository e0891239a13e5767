"""Joining an edit with what changed on disk meanwhile. No I/O."""

import itertools
import operator
from collections.abc import Iterator, Sequence

from cells.home.errors import BadInput, Conflict
from cells.nachos.entries import Note

MINE, DIVIDER, THEIRS = "<<<<<<< yours", "=======", ">>>>>>> on disk"

Hunk = tuple[int, int, Sequence[str]]  # lines of the base from, to, and what replaces them


class EditConflict(Conflict):
    """`draft` holds both versions. Once it is settled, save it against `base`, which is on disk now."""

    def __init__(self, message: str, draft: Note, base: Note | None):
        super().__init__(message)
        self.draft = draft
        self.base = base


def merged(base: Note, mine: Note, theirs: Note) -> Note:
    """Both sides' changes, or `EditConflict` where they overlap."""
    if MINE in mine.body and THEIRS in mine.body and MINE not in base.body:
        raise BadInput("the draft still shows both versions: keep one, and delete the marker lines")
    body, clean = _merge_lines(*(note.body.split("\n") for note in (base, mine, theirs)))
    title = theirs.title if mine.title == base.title else mine.title
    category = theirs.category if mine.category == base.category else mine.category
    draft = Note(title, category, "\n".join(body))
    if not clean:
        raise EditConflict("the same lines changed on disk: both versions are shown, keep one", draft, theirs)
    if theirs.category not in (base.category, category):
        raise EditConflict(f"it moved to {theirs.category} on disk: save again to move it", draft, theirs)
    return draft


def _merge_lines(base: list[str], mine: list[str], theirs: list[str]) -> tuple[list[str], bool]:
    if base in (mine, theirs) or mine == theirs:
        return (theirs if mine == base else mine), True
    lines: list[str] = []
    done, clean = 0, True
    for start, end, sides in _clusters(list(_hunks(base, mine)), list(_hunks(base, theirs))):
        ours, others = (_apply(base, start, end, hunks) for hunks in sides)
        lines += base[done:start]
        if all(sides) and ours != others:
            lines += [MINE, *ours, DIVIDER, *others, THEIRS]
            clean = False
        else:
            lines += ours if sides[0] else others
        done = end
    return lines + base[done:], clean


def _hunks(base: list[str], changed: list[str]) -> Iterator[Hunk]:
    from difflib import SequenceMatcher

    skip = len(list(itertools.takewhile(bool, map(operator.eq, base, changed))))
    for tag, start, end, new_start, new_end in SequenceMatcher(
        None, base[skip:], changed[skip:]
    ).get_opcodes():
        if tag != "equal":
            yield start + skip, end + skip, changed[new_start + skip : new_end + skip]


def _clusters(*sides: list[Hunk]) -> list[tuple[int, int, tuple[list[Hunk], list[Hunk]]]]:
    """Runs of hunks that touch the same lines, or insert at the same place."""
    clusters: list[tuple[int, int, tuple[list[Hunk], list[Hunk]]]] = []
    for start, end, side, hunk in sorted(
        (*h[:2], side, h) for side, hunks in enumerate(sides) for h in hunks
    ):
        if clusters and (start < clusters[-1][1] or clusters[-1][:2] == (start, end)):
            clusters[-1] = (clusters[-1][0], max(end, clusters[-1][1]), clusters[-1][2])
        else:
            clusters.append((start, end, ([], [])))
        clusters[-1][2][side].append(hunk)
    return clusters


def _apply(base: list[str], start: int, end: int, hunks: list[Hunk]) -> list[str]:
    lines: list[str] = []
    for begin, stop, replacement in hunks:
        lines += [*base[start:begin], *replacement]
        start = stop
    return lines + base[start:end]
