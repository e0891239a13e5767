"""The board: everything that waits for the operator, most urgent first, and then what has been answered."""

from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

from cells.home import FAILED, FINISHED, Disabled
from cells.questions import ANSWERED, BadItem
from cells.requests import PERMISSION, PLAN, QUESTION
from console.views.actions import Action, Hint, action, actions_of, digits
from console.views.face import Face
from console.views.lines import Line, Span, dotted
from console.views.questions.acting import Acting
from console.views.questions.card import Card, Columns, Offer
from console.views.questions.item_card import BadCard, ItemCard
from console.views.questions.question_card import QuestionCard
from console.views.questions.request_cards import PermissionCard, PlanCard
from console.views.questions.snapshot import Key, Snapshot, with_ledger, with_sessions, with_waits
from console.views.questions.steering import Steering
from console.views.questions.turn_cards import FailedCard, FinishedCard
from console.views.questions.wait_card import WaitCard
from console.views.session_actions import go_to_terminal, lacks_terminal, write_note
from console.views.view import View
from console.views.workspace import Workspace

CARDS: dict[str, type[WaitCard]] = {
    PERMISSION: PermissionCard,
    QUESTION: QuestionCard,
    PLAN: PlanCard,
    FAILED: FailedCard,
    FINISHED: FinishedCard,
}


class QuestionsView(View[Snapshot, Key]):
    NAME = "questions"
    TITLE = "Questions"
    ABOUT = (
        "Everything that waits for you, most urgent first: ! a permission or a plan, ? a client's question, "
        "✗ a failed turn, #7 a deferred question, ✓ a finished turn. The agent's own dialog works too, and the "
        "first answer wins. When the selection moves by itself, the answer keys are off for a moment, so a "
        "held key cannot answer the next row."
    )
    EMPTY = (
        [Span("No questions yet.", "strong")],
        [Span("When an agent needs a permission or an answer, or ends its turn, it appears here.\n", "dim")],
        [Span("Connect an agent  ", "dim"), Span("celldeck connect claude", "accent")],
        [Span("Or watch a demo   ", "dim"), Span("celldeck demo", "accent")],
    )
    PARTS = ("heading", "rows", "detail", "choices")
    FOLLOWS_AGENTS = True

    def __init__(self, workspace: Workspace, face: Face):
        super().__init__(workspace, face)
        self._acting = Acting(self)
        self._steering = Steering(self.rows, self.guard)
        self._columns = Columns(0, 0, 0)

    def sources(self) -> Collection[Path]:
        with self.workspace.agents() as agents:
            return *agents.sources, self._acting.questions.path, self.workspace.sessions_path

    def load(self) -> Snapshot:
        snapshot = with_waits(self.snapshot or Snapshot(), self.workspace)
        ledger_paths = {None, self._acting.questions.path}
        if self.changed & ledger_paths or self.problem:
            snapshot = with_ledger(snapshot, self._acting.questions)
        if self.changed & {*ledger_paths, self.workspace.sessions_path} or self.problem:
            snapshot = with_sessions(snapshot, self.workspace)
        return snapshot

    def show(self, snapshot: Snapshot, previous: Snapshot | None) -> None:
        board = snapshot.board
        waiting = self._filtered(snapshot.waiting)
        rest = [*board.bad, *self._filtered([item.identity for item in board.finished])]
        self._columns = Columns(snapshot.mark_width(), snapshot.place_width(), 0)
        self._steering.show(waiting, rest, snapshot, previous, is_editing=self.face.is_editing)
        if previous:
            unchanged = {name for name, wait in snapshot.waits.items() if previous.waits.get(name) == wait}
            self._acting.forget_all_but(unchanged)
            self._announce_new(snapshot, previous)

    def heading(self) -> Sequence[Line]:
        problem = self.loaded.ledger_problem
        if problem is None:
            return ()
        if isinstance(problem, Disabled):
            return [[Span(str(problem), "dim")]]
        return [[Span(f"✗ {self.shorten(str(problem))}", "bad")]]

    def row(self, key: Key, width: int) -> Line:
        place = min(self._columns.place, width // 4)
        return self._card(key).row(Columns(self._columns.mark, place, width))

    def detail(self, key: Key) -> Sequence[Line]:
        return self._card(key).detail(self._draw_offer)

    def choices(self, width: int, most_lines: int) -> Sequence[Line]:
        if self.rows.selected is None:
            return ()
        return self.card.choices(self._draw_offer, width, most_lines)

    def badge(self) -> str:
        finished = self.loaded.counts()["finished"]
        return dotted(self.alarm(), f"{finished} finished" if finished else "")

    def alarm(self) -> str:
        words = [
            f"{count} {name}" for name, count in self.loaded.counts().items() if count and name != "finished"
        ]
        if self.loaded.ledger_problem and not isinstance(self.loaded.ledger_problem, Disabled):
            words.append("questions failing")
        return dotted(*words)

    def has_content(self) -> bool:
        return True

    def tick(self) -> None:
        snapshot = self.loaded
        has_expired = any(item.expires_at <= self.home.clock() for item in snapshot.board.waiting)
        if has_expired and not snapshot.ledger_problem:
            self.face.reload()

    def moved(self, by_hand: bool) -> None:
        if by_hand:
            self._acting.just_ended = None
            self._steering.moved_by_hand()

    def is_paused(self, action: Action) -> bool:
        return action.guarded and (self.guard.paused or self._acting.is_busy)

    def hint(self, action: Action) -> Hint | None:
        offers = self._offers()
        verb = action.id.removeprefix("questions.")
        if verb not in offers:
            return super().hint(action)
        if not offers[verb].label:
            return None
        stands_for_all_digits = "option_2" in offers and not offers["option_2"].label
        return Hint(offers[verb].label, action.shown_key if stands_for_all_digits else None)

    def copy_text(self) -> str:
        if self.rows.selected is None:
            return ""
        return self.card.copy_text() or super().copy_text()

    def has_next_wait(self, is_active: bool) -> bool:
        return self._steering.next_wait(is_active) is not None

    def select_next_wait(self, is_active: bool) -> None:
        key = self._steering.next_wait(is_active)
        if key is not None:
            self.rows.select(key)

    def select_session(self, session: str) -> bool:
        for key in self._steering.waiting:
            if self._card(key).session.id == session:
                self.rows.select(key)
                return True
        return False

    @property
    def card(self) -> Card:
        assert self.rows.selected is not None
        return self._card(self.rows.selected)

    # What a key does depends on the row, so each action finds its verb among the selected card's offers.

    def _why_not(self, verb: str) -> str | None:
        if self.rows.selected is None:
            return "No question is selected."
        if verb not in self._offers():
            return self.card.why_not(verb)
        return None

    def _lacks_option(self, number: int) -> str | None:
        return self._why_not(f"option_{number}")

    def _lacks_session(self) -> str | None:
        if self.rows.selected is None or not self.card.session.id:
            return "No session is named here."
        return None

    def _lacks_terminal(self) -> str | None:
        return self._lacks_session() or lacks_terminal(self, self.card.session)

    @digits(
        "questions.option",
        "Answer",
        "Answer with that option; 1 allows, 2 allows always, 3 denies",
        off=_lacks_option,
        writes=True,
        guarded=True,
    )
    def option(self, number: int) -> None:
        self.do(f"option_{number}")

    @action(
        "questions.write",
        "a",
        "Write",
        "Write an answer, a reply, feedback, or why you deny",
        arguments=("write",),
        off=_why_not,
        writes=True,
        guarded=True,
        opens_text=True,
    )
    @action(
        "questions.choose",
        "enter",
        "Options",
        "Choose from all the options, or read all of it",
        arguments=("choose",),
        off=_why_not,
        writes=True,
        guarded=True,
        opens_text=True,
    )
    @action(
        "questions.cancel",
        "x",
        "Cancel",
        "Cancel a question, or dismiss a finished turn",
        arguments=("cancel",),
        off=_why_not,
        writes=True,
        guarded=True,
    )
    @action(
        "questions.take_back",
        "u",
        "Take back",
        "Take an answer back, or correct one that was read",
        arguments=("take_back",),
        off=_why_not,
        writes=True,
    )
    @action(
        "questions.confirm",
        "c",
        "Confirm",
        "Confirm an answer that no process of yours wrote",
        arguments=("confirm",),
        off=_why_not,
        writes=True,
        guarded=True,
    )
    @action(
        "questions.forward",
        "f",
        "Forward",
        "Send the answer to another session too",
        arguments=("forward",),
        off=_why_not,
        writes=True,
    )
    def do(self, verb: str) -> None:
        self._offers()[verb].run()

    @action(
        "questions.visit",
        "w",
        "Terminal",
        "Go to the agent's tmux pane, or copy its resume command",
        off=_lacks_terminal,
    )
    def visit(self) -> None:
        go_to_terminal(self, self.card.session)

    @action(
        "questions.note",
        "n",
        "Note",
        "Send the session a note, or correct its answer",
        off=_lacks_session,
        writes=True,
        opens_text=True,
    )
    def note(self) -> None:
        card = self.card
        if isinstance(card, ItemCard) and card.item.state == ANSWERED:
            write_note(self, card.session, corrects=card.item)
        else:
            write_note(self, card.session)

    def _card(self, key: Key) -> Card:
        snapshot = self.loaded
        if isinstance(key, BadItem):
            return BadCard(key)
        if isinstance(key, str):
            wait = snapshot.waits[key]
            return CARDS[wait.kind](self._acting, wait, snapshot.bodies[key])
        return ItemCard(self._acting, snapshot.items[key], snapshot.board, snapshot.sessions)

    def _offers(self) -> dict[str, Offer]:
        if self.rows.selected is None:
            return {}
        offers = self.card.offers()
        ended = self._acting.just_ended
        if ended in self.loaded.items:
            card = ItemCard(self._acting, self.loaded.items[ended], self.loaded.board, self.loaded.sessions)
            offers.setdefault("take_back", Offer(card.take_back, "Take back"))
        return offers

    def _draw_offer(self, verb: str, words: str) -> list[Span]:
        declared = actions_of(QuestionsView)[f"questions.{verb}"]
        key = self.key_of(declared.id)
        if declared.guarded and self.guard.paused:
            return [
                Span(f"{'·' * len(key)} ", "off", target=declared.id),
                Span(words, "off", target=declared.id),
            ]
        return [Span(f"{key} ", "key", target=declared.id), Span(words, target=declared.id)]

    def _filtered(self, keys: list[Key]) -> list[Key]:
        if not self.filter:
            return keys
        return [key for key in keys if self.matches(self.loaded.words_of(key))]

    def _announce_new(self, snapshot: Snapshot, previous: Snapshot) -> None:
        for wait in snapshot.waits.values():
            if wait.id not in previous.waits and wait.kind != FINISHED:
                self.face.announce(partial(str, f"{wait.place} needs you: {wait.text}"))
        for item in snapshot.board.waiting:
            if item.identity not in previous.items and not previous.ledger_problem:
                self.face.announce(
                    partial(self._acting.questions.announce, item, snapshot.sessions[item.session])
                )


VIEW = QuestionsView
