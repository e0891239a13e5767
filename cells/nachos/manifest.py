"""One line an entry, so that an agent always knows what exists. No I/O."""

import itertools
from collections import Counter
from collections.abc import Collection, Sequence

from cells.home.text import clip, plural
from cells.nachos.entries import Entry, project_of

SUMMARY_CUTS = (None, 120, 90, 60, 40, 24, 0)
NAMED_CATEGORIES = 12


def manifest(
    entries: Sequence[Entry], budget: int, marked: Collection[Entry] = (), cap: int | None = None
) -> str:
    """Past `budget` characters, summaries shorten. Only past `cap` bytes are entries left out."""
    if not entries:
        return ""
    ordered, marked = sorted(entries, key=lambda e: (e.category.casefold(), e.title.casefold())), set(marked)
    heading = (
        f"[memory: {plural(len(entries), 'entry', 'entries')}; nachos_memory_recall gives any by its title]"
    )
    bare = _render(heading, ordered, marked, 0)
    longer = (_render(heading, ordered, marked, cut) for cut in SUMMARY_CUTS if len(bare) < budget)
    text = next((text for text in longer if len(text) <= budget and _fits(text, cap)), bare)
    return text if cap is None or _fits(text, cap) else _capped(heading, ordered, marked, cap)


def _render(heading: str, ordered: Sequence[Entry], marked: Collection[Entry], cut: int | None) -> str:
    lines = [heading]
    for _, group in itertools.groupby(ordered, lambda entry: entry.category.casefold()):
        entries = list(group)
        lines.append(f"{entries[0].category}:")
        for entry in entries:
            summary = "" if cut == 0 else entry.summary if cut is None else clip(entry.summary, cut)
            lines.append(
                f"{'►' if entry in marked else '-'} {entry.title}{' — ' if summary else ''}{summary}"
            )
    return "\n".join(lines)


def _capped(heading: str, ordered: Sequence[Entry], marked: Collection[Entry], cap: int) -> str:
    """As many titles as fit, the marked ones and the project's own first, and a count of the rest."""
    room = cap - len(f"{heading}\n{_left_out(ordered)}".encode()) - 16
    shown: set[Entry] = set()
    categories: set[str] = set()
    for entry in sorted(ordered, key=lambda e: (e not in marked, project_of(e.category) is None)):
        room -= len(entry.title.encode()) + (5 if entry in marked else 3)
        room -= 0 if entry.category in categories else len(entry.category.encode()) + 2
        if room < 0:
            break
        shown.add(entry)
        categories.add(entry.category)
    listed = _render(heading, [entry for entry in ordered if entry in shown], marked, 0)
    text = f"{listed}\n{_left_out([entry for entry in ordered if entry not in shown])}"
    return text if _fits(text, cap) else ""


def _left_out(entries: Sequence[Entry]) -> str:
    counts = Counter(entry.category for entry in entries)
    named = ", ".join(f"{clip(name, 40)} {count}" for name, count in counts.most_common(NAMED_CATEGORIES))
    more = f" and {len(counts) - NAMED_CATEGORIES} more categories" if len(counts) > NAMED_CATEGORIES else ""
    return (
        f"{len(entries)} more are left out for room ({named}{more}). "
        "nachos_memory_recall lists them when it is given a category, or no arguments."
    )


def _fits(text: str, cap: int | None) -> bool:
    return cap is None or len(text.encode()) <= cap
