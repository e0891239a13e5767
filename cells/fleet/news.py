"""What one call of a watch has to say. No I/O."""

from collections.abc import Collection
from dataclasses import dataclass

from cells.home.text import plural

GATE = '{"wakeAgent": false}'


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
        heading = f"{self.watch}: {plural(len(self.items), 'new item')}{' (dry run)' if self.dry_run else ''}"
        rest = [f"{self.more:,} more will come in the next call."] if self.more else []
        return "\n".join([heading, *self.items.values(), *rest])


def trimmed(seen: list[str], returned: Collection[str], most: int) -> list[str]:
    """Past `most` the oldest ids go, but never one that the tool still returns."""
    spare = [identifier for identifier in seen if identifier not in returned][: max(len(seen) - most, 0)]
    gone = set(spare)
    return [identifier for identifier in seen if identifier not in gone]
