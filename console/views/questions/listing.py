"""The board: everything that waits for the operator, most urgent first, and then what has been answered."""

from collections.abc import Collection, Sequence
from functools import partial
from pathlib import Path

from cells.home import FAILED, FINISHED, Disabled
from cells.questions import BadItem
from cells.requests import PERMISSION, PLAN, QUESTION
from console.views.actions import Action, actions_of
from console.views.face import Face
from console.views.lines import Line, Span, dotted
from console.views.questions.acting import Acting
from console.views.questions.card import Card, Columns
from console.views.questions.item_card import BadCard, ItemCard
from console.views.questions.question_card import QuestionCard
from console.views.questions.request_cards import PermissionCard, PlanCard
from console.views.questions.snapshot import Key, Snapshot, with_ledger, with_sessions, with_waits
from console.views.questions.steering import Steering
from console.views.questions.turn_cards import FailedCard, FinishedCard
from console.views.questions.wait_card import WaitCard
from console.views.questions.wording import notice_of
from console.views.view import View
from console.views.workspace import Workspace

CARDS: dict[str, type[WaitCard]] = {
    PERMISSION: PermissionCard,
    QUESTION: QuestionCard,
    PLAN: PlanCard,
    FAILED: FailedCard,
    FINISHED: FinishedCard,
}


NOTHING_WAITS = (
    [Span("Nothing waits for you.", "strong")],
    [Span("When an agent needs a permission or an answer, or ends its turn, it appears here.", "dim")],
)
FIRST_STEPS = (
    [Span("\nConnect an agent  ", "dim"), Span("celldeck connect claude", "accent")],
    [Span("Or watch a demo   ", "dim"), Span("celldeck demo", "accent")],
)


class BoardList(View[Snapshot, Key]):
    """The rows, the detail and the counts. `QuestionsView` adds the actions."""

    PARTS = ("heading", "rows", "detail", "choices")
    FOLLOWS_AGENTS = True

    def __init__(self, workspace: Workspace, face: Face):
        super().__init__(workspace, face)
        self._acting = Acting(self)
        self._steering = Steering(self.rows, self.guard)
        self._columns = Columns(0, 0, 0)

    def sources(self) -> Collection[Path]:
        """The sessions' folder may hold thousands of files, so it is left to the `AgentFollower`."""
        with self.workspace.agents() as agents:
            return *agents.sources, self._acting.questions.path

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
        place = min(self._columns.place, width // 3)
        return self._card(key).row(Columns(self._columns.mark, place, width))

    def detail(self, key: Key) -> Sequence[Line]:
        return self._card(key).detail(self._draw_offer)

    def introduction(self) -> Sequence[Line]:
        if self.loaded.live_places:
            return NOTHING_WAITS
        return [*NOTHING_WAITS, *FIRST_STEPS]

    def choices(self, width: int, most_lines: int) -> Sequence[Line]:
        if self.rows.selected is None:
            return ()
        return self.card.choices(self._draw_offer, width, most_lines)

    def badge(self) -> str:
        finished = self.loaded.counts()["finished"]
        if not finished:
            return self.alarm()
        return dotted(self.alarm(), f"{finished} finished")

    def alarm(self) -> str:
        words = [
            f"{count} {name}" for name, count in self.loaded.counts().items() if count and name != "finished"
        ]
        if self.loaded.ledger_problem and not isinstance(self.loaded.ledger_problem, Disabled):
            words.append("questions failing")
        return dotted(*words)

    def has_content(self) -> bool:
        """While an agent runs, waits come and go, and the pane must not open and close with each."""
        return bool(self.rows.keys or self.loaded.live_places or self.heading())

    def brief(self) -> str:
        return "nothing waits"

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

    def copy_text(self) -> str:
        if self.rows.selected is None:
            return ""
        return self.card.copy_text() or super().copy_text()

    def session_in_sight(self) -> str:
        if self.rows.selected not in self._steering.waiting:
            return ""
        return self.card.session.id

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

    def _card(self, key: Key) -> Card:
        snapshot = self.loaded
        if isinstance(key, BadItem):
            return BadCard(key)
        if isinstance(key, str):
            wait = snapshot.waits[key]
            return CARDS[wait.kind](self._acting, wait, snapshot.place_of_wait(wait), snapshot.bodies[key])
        return ItemCard(self._acting, snapshot.items[key], snapshot.board, snapshot.sessions)

    def _draw_offer(self, verb: str, words: str) -> list[Span]:
        declared = actions_of(type(self))[f"questions.{verb}"]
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
            if wait.id not in previous.waits:
                self.face.announce(partial(notice_of, self.home, wait))
        for item in snapshot.board.waiting:
            if item.identity not in previous.items and not previous.ledger_problem:
                self.face.announce(
                    partial(self._acting.questions.announce, item, snapshot.sessions[item.session])
                )
