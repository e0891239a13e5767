"""One line an entry, so that an agent always knows what exists. No I/O."""

import itertools
from collections import Counter
from collections.abc import Collection, Sequence
from operator import attrgetter

from cells.home.text import clip, plural
from cells.nachos.entries import Entry, project_of

WHOLE = 1 << 30
SUMMARY_CUTS = (WHOLE, 120, 90, 60, 40, 24, 0)
NAMED_CATEGORIES = 12


def manifest(
    entries: Sequence[Entry], budget: int, marked: Collection[Entry] = (), cap: int | None = None
) -> str:
    """Past `budget` characters, summaries shorten. Only past `cap` bytes are entries left out."""
    if not entries:
        return ""
    ordered = sorted(entries, key=lambda entry: (entry.category.casefold(), entry.title.casefold()))
    marked = set(marked)
    heading = heading_for(len(entries))
    titles_alone = _render(heading, ordered, marked, 0)
    if len(titles_alone) < budget:
        for cut in SUMMARY_CUTS:
            text = _render(heading, ordered, marked, cut)
            if len(text) <= budget and fits(text, cap):
                return text
    if cap is None or fits(titles_alone, cap):
        return titles_alone
    return _capped(heading, ordered, marked, cap)


def least_bytes(entries: Sequence[Entry]) -> dict[str, int]:
    """By category, the bytes that it takes in a manifest of titles alone."""
    sizes: dict[str, int] = {}
    for category, group in itertools.groupby(entries, attrgetter("category")):
        titles = "".join([f"\n- {entry.title}" for entry in group])
        sizes.setdefault(category, len(f"\n{category}:".encode()))
        sizes[category] += len(titles.encode())
    return sizes


def heading_for(count: int) -> str:
    return f"[memory: {plural(count, 'entry', 'entries')}; nachos_memory_recall gives any by its title]"


def fits(text: str, cap: int | None) -> bool:
    return cap is None or len(text.encode()) <= cap


def _render(heading: str, ordered: Sequence[Entry], marked: Collection[Entry], cut: int) -> str:
    lines = [heading]
    for _, group in itertools.groupby(ordered, lambda entry: entry.category.casefold()):
        entries = list(group)
        lines.append(f"{entries[0].category}:")
        for entry in entries:
            line = f"{_bullet(entry, marked)}{entry.title}"
            if cut and entry.summary:
                line += f" — {clip(entry.summary, cut)}"
            lines.append(line)
    return "\n".join(lines)


def _bullet(entry: Entry, marked: Collection[Entry]) -> str:
    return "► " if entry in marked else "- "


def _capped(heading: str, ordered: Sequence[Entry], marked: Collection[Entry], cap: int) -> str:
    """As many titles as fit, the marked ones and the project's own first, and a count of the rest."""
    room = cap - len(f"{heading}\n{_left_out(ordered)}".encode()) - 16
    shown: set[Entry] = set()
    categories: set[str] = set()
    for entry in sorted(ordered, key=lambda entry: (entry not in marked, project_of(entry.category) is None)):
        room -= len(f"\n{_bullet(entry, marked)}{entry.title}".encode())
        if entry.category not in categories:
            room -= len(f"\n{entry.category}:".encode())
        if room < 0:
            break
        shown.add(entry)
        categories.add(entry.category)
    listed = _render(heading, [entry for entry in ordered if entry in shown], marked, 0)
    text = f"{listed}\n{_left_out([entry for entry in ordered if entry not in shown])}"
    if not fits(text, cap):
        return ""
    return text


def _left_out(entries: Sequence[Entry]) -> str:
    counts = Counter(entry.category for entry in entries)
    named = ", ".join(f"{clip(name, 40)} {count}" for name, count in counts.most_common(NAMED_CATEGORIES))
    if len(counts) > NAMED_CATEGORIES:
        named += f" and {len(counts) - NAMED_CATEGORIES} more categories"
    return (
        f"{len(entries)} more are left out for room ({named}). "
        "nachos_memory_recall lists them when it is given a category, or no arguments."
    )
