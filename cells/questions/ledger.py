"""questions.json in memory, and the changes that can be applied to it again. No I/O."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from cells.home.documents import parse_document
from cells.home.errors import DamagedFile
from cells.home.jsontext import dump_json
from cells.questions.items import EXPIRED, PENDING, BadItem, Identity, Item, read_item


class Step(NamedTuple):
    """Make the item `after` if it still is `before`; with no `before`, add it."""

    at: float
    before: Item | None
    after: Item


class _Row:
    """One member of `items` as it is in the file, which outlives changes to the others."""

    __slots__ = ("encoded", "item", "value")

    def __init__(self, value: Any, item: Item | None):
        self.value = value
        self.item = item
        self.encoded = b""


class Ledger:
    """The items by identity, oldest first, over rows that keep whatever we do not understand."""

    def __init__(self, data: bytes | None, path: Path, earlier: "Ledger | None" = None):
        """With `earlier`, rows that have not changed since are not read into items again."""
        self.data = data
        self._document = parse_document(data, path)
        values = self._document.pop("items", None) or []
        if not isinstance(values, list):
            raise DamagedFile(f"{path}: items is not a list: mend the file or move it away")
        self.items: dict[Identity, Item] = {}
        self.bad: list[BadItem] = []
        self.steps: list[Step] = []
        self._rows: dict[Identity | int, _Row] = {}
        known = {row.item.id: row for row in earlier._rows.values() if row.item} if earlier else {}
        ids = list(map(_id_of, values))
        for position, (value, number) in enumerate(zip(values, ids, strict=True), 1):
            self._read(position, value, known.get(number))
        stated = self._document.get("next_id")
        self.next_id: int = max(max(ids, default=0) + 1, stated if type(stated) is int else 1)

    def copy(self) -> "Ledger":
        """One that can be changed without changing this one."""
        twin = object.__new__(Ledger)
        vars(twin).update(vars(self), items=dict(self.items), _rows=dict(self._rows), steps=[])
        return twin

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
        for step in steps:
            after = step.after
            current = self.items.get(after.identity)
            if current is None:
                # A writer that counted past its id, and gave it to nothing else, removed it on purpose.
                if step.before is None and (
                    after.id >= next_id or any(i.id == after.id for i in as_read.values())
                ):
                    taken = after.id < self.next_id and any(i.id == after.id for i in self.items.values())
                    self._set(after._replace(id=self.next_id) if taken else after)
            elif step.before and _progress(current) == _progress(step.before):
                self._set(after._replace(id=current.id))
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
        """The file's new bytes, which this ledger then stands for."""
        for row in self._rows.values():
            row.encoded = row.encoded or dump_json(row.value)
        head = dump_json({**self._document, "next_id": self.next_id, "items": []}).removesuffix(b"]}")
        self.data = b"%b%b]}" % (head, b",".join([row.encoded for row in self._rows.values()]))
        return self.data

    def _read(self, position: int, value: Any, known: _Row | None) -> None:
        try:
            row = known if known and known.value == value else _Row(value, read_item(value))
            assert row.item
            if (identity := row.item.identity) in self.items:
                raise ValueError(f"it repeats #{self.items[identity].id}")
            self.items[identity], self._rows[identity] = row.item, row
        except ValueError as error:
            self.bad.append(BadItem(position, str(error)))
            self._rows[position] = _Row(value, None)

    def _set(self, item: Item) -> None:
        earlier = self._rows.get(item.identity)
        self.items[item.identity] = item
        self._rows[item.identity] = _Row({**(earlier.value if earlier else {}), **item.members()}, item)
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
