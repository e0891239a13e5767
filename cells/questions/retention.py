"""Letting finished items go."""

from cells.home.sessions import ENDED
from cells.questions.askers import Askers
from cells.questions.items import ANSWERED, CANCELLED, EXPIRED, PENDING, Item
from cells.questions.ledger import Ledger


def drop_spent(ledger: Ledger, askers: Askers, now: int, retention: int, sparing: Item) -> None:
    """Drop what ended over `retention` seconds ago and is owed to nobody."""
    horizon = now - retention
    old = [item for item in ledger.items.values() if item.created <= horizon and item != sparing]
    for item in old:
        current = item.at(now)
        if current.state != PENDING and _ended_at(current) <= horizon and not _is_owed(current, askers):
            ledger.drop(item)


def _ended_at(item: Item) -> int:
    times = [item.answered_at, item.delivered]
    # The ledger has no time for a cancellation, so one of ours that is still untold counts from the deadline.
    untold = item.state == CANCELLED and item.answer_from and not item.delivered
    if untold or item.state == EXPIRED:
        times.append(item.expires_at)
    return max(times)


def _is_owed(item: Item, askers: Askers) -> bool:
    """An unread answer is; so is an ending that a living session has yet to be told of."""
    if item.delivered:
        return False
    return item.state == ANSWERED or askers.record(item.session).state not in ("", ENDED)
