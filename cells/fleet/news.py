"""What one call of a watch has to say. No I/O."""

import itertools
from dataclasses import dataclass

from cells.fleet.answers import Items
from cells.fleet.report import item_line
from cells.fleet.watches import Watch
from cells.home.text import plural

GATE = '{"wakeAgent": false}'
MOST_BACKLOG = 10_000


@dataclass(frozen=True)
class News:
    """`items` are the lines to report, by id. `baseline` counts the ids of a watch's first call."""

    watch: str
    items: dict[str, str]
    more: int = 0
    baseline: int | None = None
    warning: str = ""
    dry_run: bool = False

    @property
    def text(self) -> str:
        if self.baseline is not None:
            verb = "would record" if self.dry_run else "recorded"
            return f"{self.watch}: baseline, {verb} {plural(self.baseline, 'id')}\n{GATE}"
        if not self.items:
            return GATE
        heading = f"{self.watch}: {plural(len(self.items), 'new item')}"
        if self.dry_run:
            heading += " (dry run)"
        lines = [heading, *self.items.values()]
        if self.more:
            lines.append(f"{self.more:,} more will come in the next call.")
        return "\n".join(lines)


def compare(watch: Watch, items: Items, seen: list[str] | None) -> tuple[News, dict[str, str]]:
    """The news, and the line of every item that is not reported yet. `seen` is None before the baseline."""
    if seen is None:
        return News(watch.name, {}, baseline=len(items)), {}
    known = set(seen)
    unseen = [identifier for identifier in {**watch.backlog, **items} if identifier not in known]
    backlog = {}
    for identifier in unseen[: max(MOST_BACKLOG, watch.max_new)]:
        if identifier in items:
            backlog[identifier] = item_line(identifier, items[identifier], watch.show_fields)
        else:
            backlog[identifier] = watch.backlog[identifier]
    due = dict(itertools.islice(backlog.items(), watch.max_new))
    return News(watch.name, due, more=len(unseen) - len(due)), backlog
