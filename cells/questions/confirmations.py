"""Which answers and notes the operator's own processes gave.

Any agent can write the ledger, so the ledger cannot say. We keep a fingerprint of each such answer in the
private folder. It covers the session, the question and the words, so changing any of them voids it.
"""

from collections.abc import Iterable

from cells.home import Home, Refusal
from cells.home.documents import Document, Members, private_document
from cells.home.text import digest
from cells.questions.items import ANSWERED, Item
from cells.questions.ledger import Ledger


class Confirmations:
    def __init__(self, home: Home):
        self._home = home

    def applied(self, items: list[Item]) -> list[Item]:
        """The same items, with `confirmed` set where it holds."""
        if not any(item.state == ANSWERED for item in items):
            return items
        marks = self._marks()
        times = set(marks.values())  # these spare us the fingerprint of an item that cannot match
        labelled = []
        for item in items:
            if item.answered_at in times and _mark(item) in marks:
                item = item._replace(confirmed=True)
            labelled.append(item)
        return labelled

    def add(self, ledger: Ledger, item: Item) -> None:
        """Confirm the answer, and forget those that have left the ledger. Refuses in an agent's process."""
        from cells.home.authority import require_operator

        require_operator(self._home)

        def change(members: Members) -> None:
            marks = _marks_in(members)
            if len(marks) > len(ledger.items):
                times = {stored.answered_at for stored in ledger.items.values()}
                marks = {mark: moment for mark, moment in marks.items() if moment in times}
            members["answers"] = {**marks, _mark(item): item.answered_at}

        self._document().edit(change)

    def withdraw(self, items: Iterable[Item]) -> None:
        """So that an answer that was taken back is unconfirmed if anything writes it in again."""
        gone = {_mark(item) for item in items}

        def change(members: Members) -> None:
            members["answers"] = {mark: at for mark, at in _marks_in(members).items() if mark not in gone}

        if gone & self._marks().keys():
            self._document().edit(change)

    def _marks(self) -> dict[str, int]:
        try:
            return _marks_in(self._document().load())
        except Refusal:
            return {}

    def _document(self) -> Document:
        return private_document(self._home, "questions", "confirmed.json")


def _mark(item: Item) -> str:
    return digest(repr((item.identity, item.state, item.answer, item.answered_at)))


def _marks_in(members: Members) -> dict[str, int]:
    """By fingerprint, when the answer was given."""
    marks = members.get("answers")
    if not isinstance(marks, dict):
        return {}
    return {mark: moment for mark, moment in marks.items() if type(moment) is int}
