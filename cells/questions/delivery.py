"""Handing a session what is owed to it, once."""

import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import NamedTuple

from cells.home import Refusal
from cells.home.disk import Stamp, stamp
from cells.home.locks import locked
from cells.questions import rules
from cells.questions.block import fill_block
from cells.questions.confirmations import Confirmations
from cells.questions.intents import LOCK
from cells.questions.items import Item
from cells.questions.ledger import Ledger
from cells.questions.store import LedgerStore

# File times are coarse, so a file that was written within this time may change again under the same stamp.
SETTLED_AFTER_NS = 50_000_000


class _Untold(NamedTuple):
    """By session, the items that nobody has been told the end of, while the files had these stamps."""

    stamps: tuple[Stamp, Stamp]
    items: dict[str, list[Item]]


# By ledger. Every hook event asks what is due, and mostly nothing has changed since the last one did.
_untold: dict[Path, _Untold] = {}


def due(store: LedgerStore, session: str) -> list[Item]:
    """What the session has yet to be told, in the order in which it was said."""
    return _due_among(store, _untold_items(store).get(session, []), session)


@contextmanager
def deliver(store: LedgerStore, session: str, budget: int) -> Iterator[str]:
    """Give the session's block, and mark its items if the `with` ends well.

    The invariant: a block is given only once its marks are on the disk, beside the intents, so that a rename
    is all that it takes to make them count. A full disk therefore stops the handing over, never the marking.
    The lock keeps a parallel caller from handing over the same items meanwhile.
    """
    with locked(store.home, LOCK):
        ledger = store.read()
        block, taken = fill_block(_due_among(store, list(ledger.items.values()), session), budget)
        if not taken:
            yield ""
            return

        def mark(ledger: Ledger) -> None:
            for item in taken:
                if item.identity in ledger.items:
                    rules.mark_read(ledger, ledger.items[item.identity], session, int(store.home.clock()))

        mark(ledger)
        standing = store.intents.load()
        marked = standing._replace(steps=standing.steps + ledger.steps, unwritten=True)
        with store.intents.prepared(marked) as put_in_place:
            yield block
            with suppress(Refusal):
                put_in_place()
        with suppress(Refusal):  # the intents then stand until there is room
            store.change(mark)


def _due_among(store: LedgerStore, items: list[Item], session: str) -> list[Item]:
    now = store.home.clock()
    own = [item.at(now) for item in items if item.session == session]
    owed = sorted((item for item in own if rules.is_due(item, session)), key=lambda item: item.sequence)
    return Confirmations(store.home).applied(owed)


def _untold_items(store: LedgerStore) -> dict[str, list[Item]]:
    stamps = stamp(store.path), stamp(store.intents.path)
    known = _untold.get(store.path)
    if known and known.stamps == stamps:
        return known.items
    settled = all(map(_is_settled, stamps))
    items: dict[str, list[Item]] = {}
    for item in store.read().items.values():
        if not item.delivered:
            items.setdefault(item.session, []).append(item)
    if settled:
        _untold[store.path] = _Untold(stamps, items)
    return items


def _is_settled(file_stamp: Stamp) -> bool:
    return file_stamp is None or abs(time.time_ns() - file_stamp[-1]) > SETTLED_AFTER_NS
