"""questions.json in memory, and the changes that can be applied to it again. No I/O."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from cells.home.documents import parse_document
from cells.home.errors import DamagedFile
from cells.home.jsontext import dump_json
from cells.questions.items import EXPIRED, HELD, PENDING, BadItem, Identity, Item, read_item
from cells.questions.nodecode_block import Placing, as_they_are, for_nodecode


class Step(NamedTuple):
    """One change to one item: if the item is still `before`, make it `after`. With no `before`, add it."""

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
        self._held: set[Identity] = set()  # answers that the file holds back from Nodecode
        self._touched: set[str] = set()  # sessions whose items we have changed
        known = {}
        if earlier:
            known = {row.item.id: row for row in earlier._rows.values() if row.item}
        ids = list(map(_id_of, values))
        for position, (value, number) in enumerate(zip(values, ids, strict=True), 1):
            self._read(position, value, known.get(number))
        self.next_id: int = max(ids, default=0) + 1
        stated = self._document.get("next_id")
        if type(stated) is int:
            self.next_id = max(self.next_id, stated)

    def copy(self) -> "Ledger":
        """One that can be changed without changing this one."""
        twin = object.__new__(Ledger)
        vars(twin).update(vars(self), items=dict(self.items), _rows=dict(self._rows), steps=[])
        twin._held, twin._touched = set(self._held), set(self._touched)
        return twin

    def put(self, item: Item, now: float) -> Item:
        """Add the item, or replace the one with its identity."""
        self.steps.append(Step(now, self.items.get(item.identity), item))
        self._set(item)
        return item

    def drop(self, item: Item) -> None:
        del self.items[item.identity], self._rows[item.identity]

    def unread(self, session: str) -> list[Item]:
        """The session's answers and notes that nothing has read, in the file's order."""
        return [item for item in self.items.values() if item.session == session and item.is_unread]

    def can_release(self) -> bool:
        """Whether a session has read all that stood in front of its held answers."""
        if not self._held:
            return False
        unread = (item for item in self.items.values() if item.is_unread)
        still_reading = {item.session for item in unread if item.identity not in self._held}
        return not self._sessions_with_held_answers() <= still_reading

    def replay(self, steps: Iterable[Step]) -> bool:
        """Apply again the steps that a stale rewrite undid. True if that changed anything.

        A step applies only to an item that is back in the very state that the step changed, so a replay
        never undoes a later decision, and replaying twice is the same as replaying once.
        """
        as_read, next_id_as_read = dict(self.items), self.next_id
        for step in steps:
            current = self.items.get(step.after.identity)
            if current is None:
                if step.before is None and _was_never_seen(step.after, as_read, next_id_as_read):
                    self._add_again(step.after)
            elif step.before and _progress(current) == _progress(step.before):
                self._set(step.after._replace(id=current.id))
        return self.items != as_read

    def reflects(self, steps: Iterable[Step]) -> bool:
        """Whether every step's outcome is here, perhaps delivered since."""
        return all(self._has(step.after) for step in steps)

    def advances_since(self, earlier: Mapping[Identity, Item], now: float) -> list[Step]:
        """What another writer added, finished or delivered, as steps that we can keep for it."""
        steps = []
        for identity, item in self.items.items():
            before = earlier.get(identity)
            if before is None or _stage(item) > _stage(before):
                steps.append(Step(now, before, item))
        return steps

    def dump(self, is_nodecodes: Callable[[str], bool]) -> bytes:
        """The file's new bytes, which this ledger then stands for. `is_nodecodes` is asked about sessions."""
        sessions = self._touched | self._sessions_with_held_answers()
        self._held, self._touched = set(), set()
        for session in sessions:
            unread = self.unread(session)
            if len(unread) > 1 and is_nodecodes(session):
                self._place(unread, for_nodecode(unread))
            else:
                self._place(unread, as_they_are(unread))
        for row in self._rows.values():
            row.encoded = row.encoded or dump_json(row.value)
        head = dump_json({**self._document, "next_id": self.next_id, "items": []}).removesuffix(b"]}")
        self.data = b"%b%b]}" % (head, b",".join([row.encoded for row in self._rows.values()]))
        return self.data

    def _sessions_with_held_answers(self) -> set[str]:
        return {session for session, *_ in self._held}

    def _place(self, unread: list[Item], placings: list[Placing]) -> None:
        """Give the places that `unread` have in the file to `placings`, in that order."""
        moves: dict[Identity | int, Identity] = {}
        for occupant, (item, delivered, answer_from) in zip(unread, placings, strict=True):
            value = {**self._rows[item.identity].value, "delivered": delivered, "answer_from": answer_from}
            self._rows[item.identity] = _Row(value, item)
            if delivered == HELD:
                self._held.add(item.identity)
            if occupant != item:
                moves[occupant.identity] = item.identity
        if moves:
            order = [moves.get(place, place) for place in self._rows]
            self._rows = {place: self._rows[place] for place in order}
            self.items = {row.item.identity: row.item for row in self._rows.values() if row.item}

    def _read(self, position: int, value: Any, row: _Row | None) -> None:
        try:
            if row is None or row.value != value:
                row = _Row(value, read_item(value))
            assert row.item
            identity = row.item.identity
            if identity in self.items:
                raise ValueError(f"it repeats #{self.items[identity].id}")
        except ValueError as error:
            self.bad.append(BadItem(position, str(error)))
            self._rows[position] = _Row(value, None)
            return
        self.items[identity] = row.item
        self._rows[identity] = row
        if value.get("delivered") == HELD and row.item.is_unread:
            self._held.add(identity)

    def _set(self, item: Item) -> None:
        members = item.members()
        if item.identity in self._rows:
            members = {**self._rows[item.identity].value, **members}
        self.items[item.identity] = item
        self._rows[item.identity] = _Row(members, item)
        self._touched.add(item.session)
        self.next_id = max(self.next_id, item.id + 1)

    def _add_again(self, item: Item) -> None:
        if item.id < self.next_id and _holds_id(self.items, item.id):
            item = item._replace(id=self.next_id)
        self._set(item)

    def _has(self, outcome: Item) -> bool:
        current = self.items.get(outcome.identity)
        if current is None or (outcome.delivered and not current.delivered):
            return False
        return _decision(current) == _decision(outcome)


def _was_never_seen(item: Item, items: Mapping[Identity, Item], next_id: int) -> bool:
    """A writer that counted past the item's id, and gave it to nothing else, removed the item on purpose."""
    return item.id >= next_id or _holds_id(items, item.id)


def _holds_id(items: Mapping[Identity, Item], number: int) -> bool:
    return any(item.id == number for item in items.values())


def _id_of(row: Any) -> int:
    if isinstance(row, dict) and type(row.get("id")) is int:
        return int(row["id"])
    return 0


def _progress(item: Item) -> tuple[str, str, int, bool]:
    return *_decision(item), bool(item.delivered)


def _decision(item: Item) -> tuple[str, str, int]:
    # Marking an expiry is no decision: an answer that came in time still goes in.
    state = item.state
    if state == EXPIRED:
        state = PENDING
    return state, item.answer, item.answered_at


def _stage(item: Item) -> int:
    """How far an item has come: one for being decided, and one for being delivered."""
    is_decided = item.state not in (PENDING, EXPIRED)
    return int(is_decided) + int(item.delivered != 0)
