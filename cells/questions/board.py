"""The ledger in the order that an operator reads it."""

from collections.abc import Iterable
from typing import NamedTuple

from cells.home.sessions import ENDED, IDLE, SessionRecord
from cells.home.text import duration
from cells.questions.items import ANSWERED, PENDING, BadItem, Item


class Board(NamedTuple):
    """`waiting` is oldest first; `finished` is latest first."""

    waiting: tuple[Item, ...] = ()
    finished: tuple[Item, ...] = ()
    bad: tuple[BadItem, ...] = ()

    @staticmethod
    def of(items: Iterable[Item], bad: Iterable[BadItem], now: float) -> "Board":
        current = [item.at(now) for item in items]
        waiting = sorted((item for item in current if item.state == PENDING), key=lambda item: item.id)
        finished = [item for item in current if item.state != PENDING]
        finished.sort(key=lambda item: (item.answered_at or item.created, item.id), reverse=True)
        return Board(tuple(waiting), tuple(finished), tuple(bad))

    @property
    def items(self) -> tuple[Item, ...]:
        return self.waiting + self.finished

    def follow_ups(self, item: Item) -> list[Item]:
        """The corrections of an item and the copies forwarded, oldest first."""
        mark = item.fingerprint
        notes = [note for note in self.finished if note.state == ANSWERED and note.subject == mark]
        return sorted(notes, key=lambda note: note.id)


def standing(item: Item, session: SessionRecord, now: float) -> str:
    """In a few words: the time left, or whether the answer has been read."""
    if item.state == PENDING:
        return f"{duration(item.expires_at - now)} left"
    if item.state != ANSWERED and item.is_note:
        return "taken back"
    if item.state != ANSWERED:
        return item.state
    if item.delivered:
        return f"read {duration(now - item.delivered)} ago"
    if session.state == ENDED:
        return "unread, session ended"
    if session.state != IDLE:
        return "unread"
    if item.is_note:
        return "unread, agent idle"
    return "answered, agent idle"
