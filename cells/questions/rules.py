"""Finding and adding items in a ledger that has been read. No I/O."""

import os
import time

from cells.home import Conflict, NotFound
from cells.home.text import one_line
from cells.questions.items import ANSWERED, EXPIRED, LATEST_TIME, NOTE_KEY, OPERATOR, PENDING, Identity, Item
from cells.questions.ledger import Ledger
from cells.questions.settings import QuestionSettings

# An id as people type it, or an identity, which cannot come to mean another item.
Ref = int | Identity

LONGEST_STEP_BACK = 30 * 86400  # a time further ahead than this is a wrong one, not a clock's doing


def find(ledger: Ledger, ref: Ref) -> Item:
    if not isinstance(ref, int):
        if ref not in ledger.items:
            raise NotFound("that question is no longer in the ledger")
        return ledger.items[ref]
    matches = [item for item in ledger.items.values() if item.id == ref]
    if not matches:
        raise NotFound(f"there is no question #{ref}: list them to find its id")
    if len(matches) > 1:
        raise Conflict(f"{len(matches)} questions have the id {ref}: choose one in the console")
    return matches[0]


def find_pending(ledger: Ledger, ref: Ref, now: int) -> Item:
    item = find(ledger, ref).at(now)
    if item.state == ANSWERED:
        first = one_line(item.answer, 60)
        raise Conflict(f"#{item.id} is already answered ({first}), and the first answer wins: send a note")
    if item.state == EXPIRED:
        raise Conflict(f"#{item.id} has expired: a note still reaches its session")
    if item.state != PENDING:
        raise Conflict(f"#{item.id} was cancelled: a note still reaches its session")
    return item


def find_answered(ledger: Ledger, ref: Ref) -> Item:
    item = find(ledger, ref)
    if item.state != ANSWERED:
        raise Conflict(f"#{item.id} has no answer")
    return item


def find_repeat(ledger: Ledger, draft: Item, now: int) -> Item | None:
    """The session's question with the same key or, if the draft has none, with the same words today."""
    for item in reversed(ledger.items.values()):
        if item.session != draft.session:
            continue
        if draft.key:
            if item.key == draft.key:
                return item
        elif (item.question, item.options) == (draft.question, draft.options) and not item.is_note:
            is_from_today = 0 <= item.created <= LATEST_TIME and day(item.created) == day(now)
            if is_from_today and item.at(now).state in (PENDING, ANSWERED):
                return item
    return None


def is_due(item: Item, session: str) -> bool:
    return bool(session) and item.session == session and item.state != PENDING and not item.delivered


def mark_read(ledger: Ledger, item: Item, reader: str, now: int) -> Item:
    item = item.at(now)
    if not is_due(item, reader):
        return item
    return ledger.put(item._replace(delivered=now), now)


def answer_time(ledger: Ledger, now: int) -> int:
    """Now, or just after the latest answer if the clock has stepped back, so that answers keep their order."""
    ahead = [item.answered_at for item in ledger.items.values() if item.answered_at > now]
    return max((moment + 1 for moment in ahead if moment <= now + LONGEST_STEP_BACK), default=now)


def add(ledger: Ledger, draft: Item, now: int) -> Item:
    item = draft._replace(id=ledger.next_id, created=now)
    while item.identity in ledger.items:  # asked, cancelled and asked again within a second
        item = item._replace(created=item.created + 1)
    return ledger.put(item, now)


def add_note(ledger: Ledger, session: str, heading: str, words: str, about: Item | None, now: int) -> Item:
    key = NOTE_KEY + os.urandom(6).hex()
    if about:
        key += f"-on-{about.fingerprint}"
    note = Item(
        id=0,
        key=key,
        question=heading,
        allow_text=True,
        session=session,
        state=ANSWERED,
        answer=words,
        answer_from=OPERATOR,
        expires_at=now,
        answered_at=answer_time(ledger, now),
    )
    return add(ledger, note, now)


def deadline(expires: str | None, settings: QuestionSettings, now: float) -> int:
    if not expires:
        return min(int(now) + settings.expires_hours * 3600, LATEST_TIME)
    from cells.questions.expiry import read_expiry

    return read_expiry(expires, now)


def day(moment: int) -> str:
    return time.strftime("%Y-%m-%d", time.localtime(moment))
