"""Everything that can be done with questions."""

from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext, suppress

from cells.home import BadInput, Conflict, Home, Refusal
from cells.home.sessions import SessionRecord
from cells.home.settings import active_settings
from cells.home.text import digest, one_line
from cells.questions import delivery, rules
from cells.questions.askers import AlreadyRead, Askers
from cells.questions.block import BLOCK_BYTES
from cells.questions.board import Board
from cells.questions.confirmations import Confirmations
from cells.questions.items import ANSWERED, CANCELLED, NOTE_KEY, OPERATOR, PENDING, Item
from cells.questions.ledger import Ledger
from cells.questions.retention import drop_spent
from cells.questions.rules import Ref
from cells.questions.settings import QuestionSettings
from cells.questions.store import LedgerStore
from cells.questions.wording import (
    KEY_CHARS,
    QUESTION_CHARS,
    Reading,
    checked,
    checked_answer,
    checked_options,
    interpret,
)


class Questions:
    def __init__(self, home: Home):
        self.home = home
        self._askers = Askers(home)
        self._store = LedgerStore(home, self._askers.needs_arranging)
        self._confirmations = Confirmations(home)
        self.path = self._store.path

    @property
    def settings(self) -> QuestionSettings:
        return active_settings(self.home, QuestionSettings)

    def board(self, session: str | None = None) -> Board:
        """Every item, or one session's. Looking marks nothing as read."""
        ledger = self._read()
        items = [item for item in ledger.items.values() if session in (None, item.session)]
        return Board.of(self._confirmations.applied(items), ledger.bad, self.home.clock())

    def get(self, ref: Ref, *, reader: str = "") -> Item:
        """One item. When `reader` is the session that asked, its outcome now counts as delivered."""
        item = rules.find(self._read(), ref).at(self.home.clock())
        if not rules.is_due(item, reader) or self.home.read_only:
            return self._confirmations.applied([item])[0]
        return self._change(
            lambda ledger, now: rules.mark_read(ledger, rules.find(ledger, item.identity), reader, now)
        )

    def corrections(self, item: Item, *, reader: str = "") -> list[Item]:
        """The notes that correct an answer. Whoever shows the answer to its asker shows these with it."""
        return [self.get(note.identity, reader=reader) for note in self.board(item.session).follow_ups(item)]

    def ask(
        self,
        question: str,
        *,
        session: str,
        options: Iterable[str] = (),
        allow_text: bool = True,
        expires: str | None = None,
        key: str | None = None,
        reads: bool = True,
        least_seconds: int = 0,
    ) -> Item:
        """Add a question that stands for at least `least_seconds`, or give the one that this repeats.

        A repeat's answer then counts as read, unless `reads` is false.
        """
        settings, asked_at = self.settings, self.home.clock()
        if key:
            key = checked(key, "key", KEY_CHARS)
        draft = Item(
            0,
            key=key or "",
            question=checked(question, "question", QUESTION_CHARS),
            options=checked_options(options, settings.max_options),
            allow_text=allow_text,
            session=checked(session, "session", KEY_CHARS),
            expires_at=max(rules.deadline(expires, settings, asked_at), int(asked_at) + least_seconds),
        )
        if not (draft.options or allow_text):
            raise BadInput("a question with no options must allow text")
        if draft.key.startswith(NOTE_KEY):
            raise BadInput(f"keys that start with {NOTE_KEY} mark the operator's notes: choose another")

        def decide(ledger: Ledger, now: int) -> Item:
            earlier = rules.find_repeat(ledger, draft, now)
            if earlier and reads:
                return rules.mark_read(ledger, earlier, draft.session, now)
            if earlier:
                return earlier.at(now)
            content = digest(repr((draft.session, draft.question, draft.options)))
            return rules.add(ledger, draft._replace(key=draft.key or f"{content}-{rules.day(now)}"), now)

        item = self._change(decide)
        if item.state == PENDING:
            self.announce(item, self._askers.record(item.session))
        return item

    def answer(self, ref: Ref, answer: str, reading: Reading = "either") -> Item:
        """The first answer wins. `reading` says whether a number is an option's position or words."""

        def decide(ledger: Ledger, now: int) -> Item:
            item = rules.find_pending(ledger, ref, now)
            answered = item._replace(
                state=ANSWERED,
                answer=interpret(item, answer, reading),
                answer_from=OPERATOR,
                answered_at=rules.answer_time(ledger, now),
            )
            return self._send(ledger, ledger.put(answered, now))

        return self._change(decide)

    def confirm(self, ref: Ref, *, shown: str | None = None) -> Item:
        """Vouch for an answer or note that reached the ledger some other way, if it still reads as `shown`."""
        ledger = self._read()
        item = rules.find_answered(ledger, ref)
        if shown is not None and item.answer != shown:
            raise Conflict(f"#{item.id} has changed since you saw it: look at it again")
        self._confirmations.add(ledger, item)
        return self.get(ref)

    def cancel(self, ref: Ref, *, asker: str | None = None) -> Item:
        """Drop a waiting question. The asker is told, unless it is the one who cancels."""

        def decide(ledger: Ledger, now: int) -> Item:
            if asker not in (None, rules.find(ledger, ref).session):
                raise Conflict("that question is another session's: list your own to find its id")
            item = rules.find_pending(ledger, ref, now)
            if asker:
                return ledger.put(item._replace(state=CANCELLED, delivered=now), now)
            return ledger.put(item._replace(state=CANCELLED, answer_from=OPERATOR), now)

        return self._change(decide)

    def take_back(self, ref: Ref) -> Item:
        """Undo an answer, note or cancellation that nothing has read. Raises `AlreadyRead` when it is too late."""

        def decide(ledger: Ledger, now: int) -> Item:
            item = rules.find(ledger, ref)
            if item.is_note or item.state != CANCELLED:
                item = rules.find_answered(ledger, ref)
            # Its corrections and forwarded copies go with it.
            notes = Board.of(ledger.items.values(), (), now).follow_ups(item)
            for sent in (item, *notes):
                self._askers.require_unread(sent)
            if not item.is_note and now >= item.expires_at:
                raise AlreadyRead(
                    f"#{item.id} is past its deadline, so it cannot wait again: send a correction"
                )
            self._confirmations.withdraw([item, *notes])
            for note in notes:
                ledger.put(note._replace(state=CANCELLED, delivered=now), now)
            if item.is_note:
                return ledger.put(item._replace(state=CANCELLED, delivered=now), now)
            return ledger.put(item._replace(state=PENDING, answer="", answer_from="", answered_at=0), now)

        return self._change(decide)

    def note(self, session: str, text: str, *, corrects: Ref | None = None) -> Item:
        """Send the operator's own words to a session, as an item that is already answered."""
        words = checked_answer(text, "note")
        session = checked(session, "session", KEY_CHARS)

        def decide(ledger: Ledger, now: int) -> Item:
            if corrects is None:
                item, heading = None, "Note from the operator"
            else:
                item = rules.find(ledger, corrects)
                heading = f"The operator corrects #{item.id} ({one_line(item.question, 200)})"
            return self._send(ledger, rules.add_note(ledger, session, heading, words, item, now))

        return self._change(decide)

    def forward(self, ref: Ref, session: str) -> Item:
        """Send an answer to another session too. Its asker still gets it, should it come back."""
        session = checked(session, "session", KEY_CHARS)

        def decide(ledger: Ledger, now: int) -> Item:
            item = rules.find_answered(ledger, ref)
            if item.session == session:
                raise BadInput(f"#{item.id} is that session's already: choose another")
            heading = f"The operator's answer to another session ({one_line(item.question, 200)})"
            copy = rules.add_note(ledger, session, heading, item.answer, item, now)
            # Passing an answer on does not make it the operator's.
            return self._send(ledger, copy, vouch=self._confirmations.applied([item])[0].confirmed)

        return self._change(decide)

    def due(self, session: str) -> list[Item]:
        """What `deliver` would hand the session, were there room. Marks nothing."""
        if not self.settings.deliver_in_round:
            return []
        return delivery.due(self._store, session)

    def worth_waking_for(self, session: str) -> list[Item]:
        """What is due and confirmed. Any agent can write the rest, so it must not start another agent's turn."""
        return [item for item in self.due(session) if item.confirmed]

    def deliver(self, session: str, budget: int = BLOCK_BYTES) -> AbstractContextManager[str]:
        """Give the session's `[deferred answers: N]` block, or "", of at most `budget` bytes.

        Write it out inside the `with`: its items are marked only if that ends well. If they could not be
        marked, as on a full disk, this raises `StorageError` and gives no block.
        """
        if not self.due(session):
            return nullcontext("")
        return delivery.deliver(self._store, session, budget)

    def announce(self, item: Item, asker: SessionRecord) -> str:
        """Run `notify_command` for a new question, unless a process already has. Gives the message."""
        from cells.home.notices import announce

        message = f"Question from {asker.name}: {item.question}"
        announce(self.home, f"question {item.fingerprint}", message)
        return message

    def settle(self) -> None:
        """Call before a short-lived process exits: beside a Nodecode, waits until writes have survived."""
        self._store.settle()

    def _send(self, ledger: Ledger, item: Item, *, vouch: bool = True) -> Item:
        """The last steps for an answer or note. It is confirmed before it is stored, so never read without."""
        self._askers.require_room(item, ledger)
        if vouch:
            with suppress(Refusal):  # it is then delivered as unconfirmed
                self._confirmations.add(ledger, item)
        return item

    def _read(self) -> Ledger:
        active_settings(self.home, QuestionSettings)
        return self._store.read()

    def _change(self, decide: Callable[[Ledger, int], Item]) -> Item:
        retention = self.settings.retention_days * 86400

        def decide_and_prune(ledger: Ledger) -> Item:
            now = int(self.home.clock())
            outcome = decide(ledger, now)
            drop_spent(ledger, self._askers, now, retention, sparing=outcome)
            return outcome

        return self._confirmations.applied([self._store.change(decide_and_prune)])[0]
