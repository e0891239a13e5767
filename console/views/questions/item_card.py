"""A deferred question or a note: an item of the ledger."""

from collections.abc import Sequence
from functools import partial

from cells.home import ENDED, Conflict, Refusal, SessionIndex, SessionRecord, one_line
from cells.questions import ANSWERED, CANCELLED, PENDING, AlreadyRead, BadItem, Board, Item
from console.views.face import Draft, Editing
from console.views.lines import Line, Span
from console.views.measuring import height_of
from console.views.questions.acting import Acting
from console.views.questions.card import DIGITS, Card, Columns, DrawOffer, Offer, flowed
from console.views.questions.item_drawing import item_detail, item_row
from console.views.questions.menus import option_menu, session_menu
from console.views.session_actions import TEXT_FIELD, write_note


class ItemCard(Card):
    def __init__(self, acting: Acting, item: Item, board: Board, sessions: SessionIndex):
        self.item = item
        self.session = sessions[item.session]
        self._acting = acting
        self._face = acting.face
        self._questions = acting.questions
        self._board = board

    def row(self, columns: Columns) -> Line:
        return item_row(self.item, self.session, self._acting.clock(), columns)

    def detail(self, draw: DrawOffer) -> Sequence[Line]:
        follow_ups = []
        if self.item.state == ANSWERED:
            follow_ups = self._board.follow_ups(self.item)
        return item_detail(self.item, self.session, follow_ups, self._acting.clock())

    def offers(self) -> dict[str, Offer]:
        item = self.item
        if item.state == PENDING:
            return self._ways_to_answer()
        offers = {"choose": Offer(self._read_all, only_reads=True)}
        if item.state in (ANSWERED, CANCELLED):
            offers["take_back"] = Offer(self.take_back, "Take back")
        if item.state == ANSWERED:
            is_stranded = self.session.state == ENDED and not item.delivered
            offers["forward"] = Offer(self._forward, "Forward", "Forward it" if is_stranded else "")
        if item.is_unconfirmed and not item.delivered:
            offers["confirm"] = Offer(self._confirm, "Confirm", "Confirm that it is yours")
        return offers

    def why_not(self, verb: str) -> str:
        name = f"#{self.item.id}"
        if verb == "confirm":
            return f"{name} needs no confirming."
        if verb in ("take_back", "forward"):
            return f"{name} has no answer."
        if self.item.state != PENDING:
            return f"{name} is already {self.item.state}."
        if verb == "write":
            return f"{name} takes only its options."
        return f"{name} has no {verb.replace('_', ' ')}."

    def choices(self, draw: DrawOffer, width: int, most_lines: int) -> Sequence[Line]:
        """As many options as fit. Those left over are behind Enter."""
        drawn = {verb: draw(verb, offer.words) for verb, offer in self.offers().items() if offer.words}
        options = [spans for verb, spans in drawn.items() if verb.startswith("option_")]
        others = [spans for verb, spans in drawn.items() if not verb.startswith("option_")]
        while True:
            hidden = len(self.item.options) - len(options)
            more = []
            if hidden and self.item.state == PENDING:
                more.append(draw("choose", f"{hidden} more"))
            lines = flowed([*options, *more, *others], width)
            if height_of(lines, width) <= most_lines or not options:
                return lines
            options.pop()

    def take_back(self) -> None:
        item = self.item

        def taken_back(_: Item) -> None:
            self._acting.view.rows.select(item.identity)
            self._face.flash(f"#{item.id} taken back")

        def too_late(refusal: Refusal) -> None:
            if isinstance(refusal, AlreadyRead) and item.session:
                self._face.flash(str(refusal))
                write_note(self._acting.view, self.session, item)
            else:
                self._face.complain(refusal)

        self._face.perform(lambda: self._questions.take_back(item.identity), taken_back, too_late)

    def _ways_to_answer(self) -> dict[str, Offer]:
        item = self.item
        offers = {
            f"option_{number}": Offer(partial(self._answer, option), words=one_line(option))
            for number, option in enumerate(item.options[:DIGITS], 1)
        }
        if item.options:
            offers["option_1"] = offers["option_1"]._replace(label="Answer")
            offers["choose"] = Offer(self._choose)
        else:
            offers["choose"] = Offer(self._write)
        if item.allow_text:
            offers["write"] = Offer(
                self._write, "Write", "Write your own" if item.options else "Write an answer"
            )
        offers["cancel"] = Offer(self._cancel, "Cancel")
        return offers

    def _read_all(self) -> None:
        self._face.read(f"#{self.item.id}", *self.detail(lambda verb, words: [Span(words)]))

    def _answer(self, words: str) -> None:
        self._acting.settle(lambda: self._questions.answer(self.item.identity, words, "text"), self._ended)

    def _cancel(self) -> None:
        self._acting.settle(lambda: self._questions.cancel(self.item.identity), self._ended)

    def _confirm(self) -> None:
        confirm = partial(self._questions.confirm, self.item.identity, shown=self.item.answer)
        self._face.perform(confirm, lambda _: self._face.flash(f"#{self.item.id} is confirmed as yours"))

    def _choose(self) -> None:
        self._face.choose(
            option_menu(f"#{self.item.id} {self.item.question}", self.item.options, self._answer)
        )

    def _write(self) -> None:
        item = self.item

        def send(editing: Editing) -> None:
            def too_late(refusal: Refusal) -> None:
                if isinstance(refusal, Conflict) and item.session:
                    editing.offer_note(send_as_note)

            text = editing.values["text"]
            editing.save(lambda: self._questions.answer(item.identity, text, "text"), self._ended, too_late)

        def send_as_note(editing: Editing) -> None:
            text = f"About #{item.id} ({one_line(item.question, 120)}): {editing.values['text']}"
            editing.save(lambda: self._questions.note(item.session, text), partial(self._sent, self.session))

        self._face.edit(Draft(f"#{item.id} {item.question}", [TEXT_FIELD], send, enter_submits=True))

    def _forward(self) -> None:
        def other_sessions() -> list[SessionRecord]:
            known = self._acting.view.workspace.sessions()
            ids = {*known, *(other.session for other in self._board.items)} - {"", self.item.session}
            return [known[name] for name in ids if known[name].state != ENDED]

        def offer(others: list[SessionRecord]) -> None:
            if others:
                self._face.choose(
                    session_menu(f"Forward #{self.item.id} to", others, self._acting.clock(), send)
                )
            else:
                self._face.flash("No other session is known.")

        def send(session: SessionRecord) -> None:
            forward = partial(self._questions.forward, self.item.identity, session.id)
            self._face.perform(forward, partial(self._sent, session))

        self._face.perform(other_sessions, offer)

    def _ended(self, item: Item) -> None:
        self._acting.just_ended = item.identity
        outcome = f"#{item.id} {item.state}"
        if item.answer:
            outcome += f": {item.answer[:40]}"
        self._face.flash(f"{outcome} · {self._acting.view.key_of('questions.take_back')} takes it back")

    def _sent(self, session: SessionRecord, note: Item) -> None:
        self._face.flash(f"Note #{note.id} waits for {session.name}")


class BadCard(Card):
    """An item that cannot be read."""

    def __init__(self, bad: BadItem):
        self._bad = bad

    def row(self, columns: Columns) -> Line:
        return [Span(f"✗ item {self._bad.position} is bad: {self._bad.cause}", "bad", flex=1)]

    def detail(self, draw: DrawOffer) -> Sequence[Line]:
        return [[Span(str(self._bad), "bad")]]
