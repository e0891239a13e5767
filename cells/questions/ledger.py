"""questions.json in memory, and the changes that can be applied to it again. No I/O."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from cells.home.documents import parse_document
from cells.home.errors import DamagedFile
from cells.home.jsontext import dump_json
from cells.questions.items import EXPIRED, PENDING, BadItem, Identity, Item, read_item


@dataclass(frozen=True)
class Step:
    """Make the item `after` if it still is `before`; with no `before`, add it."""

    at: float
    before: Item | None
    after: Item


class Ledger:
    """The items by identity, oldest first, over rows that keep whatever we do not understand."""

    def __init__(self, data: bytes | None, path: Path, earlier: "Ledger | None" = None):
        """With `earlier`, rows that have not changed since are not read into items again."""
        self.data = data
        self._document = parse_document(data, path)
        rows = self._document.get("items") or []
        if not isinstance(rows, list):
            raise DamagedFile(f"{path}: items is not a list: mend the file or move it away")
        self.items: dict[Identity, Item] = {}
        self.bad: list[BadItem] = []
        self.steps: list[Step] = []
        self._rows: dict[Identity | int, Any] = {}
        known = (
            {item.id: (earlier._rows[key], item) for key, item in earlier.items.items()} if earlier else {}
        )
        for position, row in enumerate(rows, 1):
            self._read(position, row, known)
        ids = [self._document.get("next_id"), *(_id_of(row) + 1 for row in rows)]
        self.next_id: int = max([1, *(number for number in ids if type(number) is int)])

    def put(self, item: Item, now: float) -> Item:
        """Add the item, or replace the one with its identity."""
        self.steps.append(Step(now, self.items.get(item.identity), item))
        self._set(item)
        return item

    def drop(self, item: Item) -> None:
        del self.items[item.identity], self._rows[item.identity]

    def replay(self, steps: Iterable[Step]) -> bool:
        """Apply again the steps that a stale rewrite undid. True if that changed anything."""
        as_read, next_id = dict(self.items), self.next_id
        ids = {item.id for item in as_read.values()}
        for step in steps:
            after = step.after
            current = self.items.get(after.identity)
            if current is None:
                # A writer that counted past its id, and gave it to nothing else, removed it on purpose.
                if step.before is None and (after.id >= next_id or after.id in ids):
                    taken = after.id < self.next_id and any(i.id == after.id for i in self.items.values())
                    self._set(replace(after, id=self.next_id) if taken else after)
            elif step.before and _progress(current) == _progress(step.before):
                self._set(replace(after, id=current.id))
        return self.items != as_read

    def reflects(self, steps: Iterable[Step]) -> bool:
        """Whether every step's outcome is here, perhaps delivered since."""
        return all(
            (current := self.items.get(step.after.identity))
            and _progress(current)[:-1] == _progress(step.after)[:-1]
            and (current.delivered or not step.after.delivered)
            for step in steps
        )

    def advances_since(self, earlier: Mapping[Identity, Item], now: float) -> list[Step]:
        """What another writer added, finished or delivered, as steps that we can keep for it."""
        return [
            Step(now, before, item)
            for identity, item in self.items.items()
            if (before := earlier.get(identity)) is None or _stage(item) > _stage(before)
        ]

    def dump(self) -> bytes:
        return dump_json({**self._document, "next_id": self.next_id, "items": list(self._rows.values())})

    def _read(self, position: int, row: Any, known: Mapping[int, tuple[Any, Item]]) -> None:
        try:
            same = known.get(_id_of(row))
            item = same[1] if same and same[0] == row else read_item(row)
            if (
                twin := self.items.setdefault(item.identity, item)
            ) is not item or item.identity in self._rows:
                raise ValueError(f"it repeats #{twin.id}")
            self._rows[item.identity] = row
        except ValueError as error:
            self.bad.append(BadItem(position, str(error)))
            self._rows[position] = row

    def _set(self, item: Item) -> None:
        self.items[item.identity] = item
        self._rows[item.identity] = {**self._rows.get(item.identity, {}), **item.members()}
        self.next_id = max(self.next_id, item.id + 1)


def _id_of(row: Any) -> int:
    number = row.get("id") if isinstance(row, dict) else 0
    return int(number) if type(number) is int else 0


def _progress(item: Item) -> tuple[str, str, int, bool]:
    # Marking an expiry is no decision: an answer that came in time still goes in.
    state = PENDING if item.state == EXPIRED else item.state
    return state, item.answer, item.answered_at, bool(item.delivered)


def _stage(item: Item) -> int:
    return (item.state not in (PENDING, EXPIRED)) + bool(item.delivered)
