"""Everything that can be done with questions."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

from cells.home import BadInput, Conflict, Home
from cells.home.locks import locked
from cells.home.sessions import ENDED, SessionRecord, Sessions
from cells.home.settings import active_settings
from cells.home.text import digest, one_line
from cells.questions import rules
from cells.questions.block import BLOCK_BYTES, fill_block
from cells.questions.board import Board
from cells.questions.items import (
    ANSWERED,
    CANCELLED,
    EXPIRED,
    NOTE_KEY,
    OPERATOR,
    PENDING,
    Item,
)
from cells.questions.ledger import Ledger
from cells.questions.rules import Ref
from cells.questions.settings import QuestionSettings
from cells.questions.store import LOCK, LedgerStore
from cells.questions.wording import (
    KEY_CHARS,
    QUESTION_CHARS,
    Reading,
    checked,
    checked_answer,
    checked_options,
    interpret,
)

CLI_SESSION = "cli"


class AlreadyRead(Conflict):
    """An answer cannot be taken back, because its asker has read it or may have."""


class Questions:
    def __init__(self, home: Home):
        self.home = home
        self._store = LedgerStore(home)
        self.path = self._store.path

    @property
    def settings(self) -> QuestionSettings:
        return active_settings(self.home, QuestionSettings)

    def board(self, session: str | None = None) -> Board:
        """Every item, or one session's. Looking marks nothing as read."""
        ledger = self._read()
        items = (item for item in ledger.items.values() if session in (None, item.session))
        return Board.of(items, ledger.bad, self.home.clock())

    def get(self, ref: Ref, *, reader: str = "") -> Item:
        """One item. When `reader` is the session that asked, its outcome now counts as delivered."""
        item = rules.find(self._read(), ref).at(self.home.clock())
        if not rules.is_due(item, reader) or self.home.read_only:
            return item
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
    ) -> Item:
        """Add a question, or give the one that this repeats, whose answer is then read unless not `reads`."""
        settings = self.settings
        draft = Item(
            0,
            key=checked(key, "key", KEY_CHARS) if key else "",
            question=checked(question, "question", QUESTION_CHARS),
            options=checked_options(options, settings.max_options),
            allow_text=allow_text,
            session=checked(session, "session", KEY_CHARS),
            expires_at=rules.deadline(expires, settings, self.home.clock()),
        )
        if not (draft.options or allow_text):
            raise BadInput("a question with no options must allow text")
        if draft.key.startswith(NOTE_KEY):
            raise BadInput(f"keys that start with {NOTE_KEY} mark the operator's notes: choose another")

        def decide(ledger: Ledger, now: int) -> Item:
            if earlier := rules.find_repeat(ledger, draft, now):
                return rules.mark_read(ledger, earlier, draft.session if reads else "", now)
            content = digest(repr((draft.session, draft.question, draft.options)))
            return rules.add(ledger, draft._replace(key=draft.key or f"{content}-{rules.day(now)}"), now)

        item = self._change(decide)
        if item.state == PENDING:
            self.announce(item, self._session(item))
        return item

    def answer(self, ref: Ref, answer: str, reading: Reading = "either") -> Item:
        """The first answer wins. `reading` says whether a number is an option's position or words."""

        def decide(ledger: Ledger, now: int) -> Item:
            item = rules.find_pending(ledger, ref, now)
            words = interpret(item, answer, reading)
            return ledger.put(
                item._replace(state=ANSWERED, answer=words, answer_from=OPERATOR, answered_at=now), now
            )

        return self._change(decide)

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
                self._require_unread(sent)
            if not item.is_note and now >= item.expires_at:
                raise AlreadyRead(
                    f"#{item.id} is past its deadline, so it cannot wait again: send a correction"
                )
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
                return rules.add_note(ledger, session, "Note from the operator", words, None, now)
            item = rules.find(ledger, corrects)
            heading = f"The operator corrects #{item.id} ({one_line(item.question, 200)})"
            return rules.add_note(ledger, session, heading, words, item, now)

        return self._change(decide)

    def forward(self, ref: Ref, session: str) -> Item:
        """Send an answer to another session too. Its asker still gets it, should it come back."""
        session = checked(session, "session", KEY_CHARS)

        def decide(ledger: Ledger, now: int) -> Item:
            item = rules.find_answered(ledger, ref)
            if item.session == session:
                raise BadInput(f"#{item.id} is that session's already: choose another")
            heading = f"The operator's answer to another session ({one_line(item.question, 200)})"
            return rules.add_note(ledger, session, heading, item.answer, item, now)

        return self._change(decide)

    def due(self, session: str) -> list[Item]:
        """What `deliver` would hand the session, were there room. Marks nothing."""
        if not self.settings.deliver_in_round:
            return []
        now = self.home.clock()
        own = (item.at(now) for item in self._read().items.values() if item.session == session)
        return sorted(
            (item for item in own if rules.is_due(item, session)), key=lambda item: item.answered_at
        )

    @contextmanager
    def deliver(self, session: str, budget: int = BLOCK_BYTES) -> Iterator[str]:
        """Give the session's `[deferred answers: N]` block, or "", of at most `budget` bytes.

        Write it out inside the `with`: its items are marked only if that ends well, and until then the
        lock keeps a parallel caller from handing over the same ones.
        """
        if not self.due(session):
            yield ""
            return
        with locked(self.home, LOCK):
            block, taken = fill_block(self.due(session), budget)
            yield block

            def decide(ledger: Ledger, now: int) -> None:
                for item in taken:
                    if current := ledger.items.get(item.identity):
                        rules.mark_read(ledger, current, session, now)

            self._store.change(lambda ledger: decide(ledger, int(self.home.clock())))

    def announce(self, item: Item, asker: SessionRecord) -> str:
        """Run `notify_command` for a new question, unless a process already has. Gives the message."""
        message = f"Question from {asker.name}: {item.question}"
        from cells.home.notices import announce

        announce(self.home, f"question {item.fingerprint}", message)
        return message

    def settle(self) -> None:
        """Call before a short-lived process exits: beside a Nodecode, waits until writes have survived."""
        self._store.settle()

    def _require_unread(self, item: Item) -> None:
        if item.delivered:
            raise AlreadyRead(f"#{item.id} has been read: send a correction as a note")
        ours = item.session == CLI_SESSION or self._session(item).client
        if not ours and self.home.nodecode_is_running():
            raise AlreadyRead(f"Nodecode may have read #{item.id}: send a correction as a note")

    def _read(self) -> Ledger:
        active_settings(self.home, QuestionSettings)
        return self._store.read()

    def _change(self, decide: Callable[[Ledger, int], Item]) -> Item:
        retention = self.settings.retention_days * 86400

        def decide_and_prune(ledger: Ledger) -> Item:
            now = int(self.home.clock())
            outcome = decide(ledger, now)
            for item in list(ledger.items.values()):
                if (
                    item.created <= now - retention
                    and item != outcome
                    and self._is_spent(item.at(now), now - retention)
                ):
                    ledger.drop(item)
            return outcome

        return self._store.change(decide_and_prune)

    def _is_spent(self, item: Item, horizon: int) -> bool:
        # The ledger has no time for a cancellation, so one of ours that is still untold counts from the deadline.
        untold = item.state == CANCELLED and item.answer_from and not item.delivered
        ended = max(
            item.answered_at, item.delivered, item.expires_at if untold or item.state == EXPIRED else 0
        )
        if item.state == PENDING or ended > horizon:
            return False
        # An unread answer stays; so does an ending that a living session has yet to be told of.
        return bool(item.delivered) or (item.state != ANSWERED and self._session(item).state in ("", ENDED))

    def _session(self, item: Item) -> SessionRecord:
        return Sessions(self.home).of([item.session])[item.session]
