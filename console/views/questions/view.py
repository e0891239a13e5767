"""The board: what waits, oldest first, then the rest."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from cells.home import ENDED, Refusal, SessionIndex, SessionRecord
from cells.questions import AlreadyRead, BadItem, Board, Identity, Item, Questions
from cells.questions.items import ANSWERED, CANCELLED, PENDING
from console.views.actions import Action, action, digits
from console.views.face import Face
from console.views.lines import Line, Span
from console.views.questions import dialogs, drawing
from console.views.session_actions import go_to_terminal, lacks_terminal, write_note
from console.views.view import View
from console.views.workspace import Workspace

NOTHING_SELECTED = "No question is selected."


@dataclass(frozen=True)
class Snapshot:
    board: Board
    sessions: SessionIndex


class QuestionsView(View[Snapshot, Identity | BadItem]):
    NAME = "questions"
    TITLE = "Questions"
    ABOUT = (
        "What waits, oldest first, then the rest. The first answer wins. When the selection moves by itself, "
        "the answer keys are off for a moment, so a held key cannot answer the next question. "
        "The filter takes a project's name too."
    )
    EMPTY = drawing.EMPTY
    PARTS = ("rows", "detail", "choices")

    def __init__(self, workspace: Workspace, face: Face):
        super().__init__(workspace, face)
        self.questions = Questions(self.home)
        self._items: dict[Identity | BadItem | None, Item] = {}
        self._id_width = 0
        self._awaited: Identity | None = None  # the selected item, if it waited when last shown
        self._just_ended: Identity | None = None  # what `u` means until the selection is moved by hand
        self._acting = False

    def sources(self) -> Collection[Path]:
        return self.questions.path, self.workspace.sessions_path

    def load(self) -> Snapshot:
        return Snapshot(self.questions.board(), self.workspace.sessions())

    def show(self, snapshot: Snapshot, previous: Snapshot | None) -> None:
        board, known, awaited = snapshot.board, self._items, self._awaited
        if previous is None or board is not previous.board:
            self._items = {item.identity: item for item in board.items}
            self._id_width = len(f"#{max((item.id for item in board.items), default=0)}")
        waiting = [item.identity for item in board.waiting if self._passes(item)]
        finished = [item.identity for item in board.finished if self._passes(item)]
        arrived = [item for item in board.waiting if previous and item.identity not in known]
        # The selection leaves a question that no longer waits, and comes to the first one on an idle board.
        select = None
        if waiting and not self.face.is_editing:
            if awaited is not None and awaited not in waiting:
                select = waiting[min(self.rows.index, len(waiting) - 1)]
            elif arrived and previous and not previous.board.waiting:
                select = waiting[0]
        self.rows.show([*waiting, *board.bad, *finished], select)
        if previous is None:
            self.guard.resume()
        elif self.rows.selected in waiting and self.rows.selected != awaited:
            self.guard.pause()
        self._note_selection()
        for item in arrived:
            self.face.announce(partial(self.questions.announce, item, self._asker(item)))

    def row(self, key: Identity | BadItem, width: int) -> Line:
        if isinstance(key, BadItem):
            return drawing.bad_row(key)
        item = self._items[key]
        return drawing.item_row(item, self._asker(item), self.home.clock(), width, self._id_width)

    def detail(self, key: Identity | BadItem) -> Sequence[Line]:
        if isinstance(key, BadItem):
            return [[Span(str(key), "bad")]]
        item = self._items[key]
        follow_ups = self.loaded.board.follow_ups(item) if item.state == ANSWERED else []
        return drawing.item_detail(item, self._asker(item), follow_ups, self.home.clock())

    def choices(self, width: int, most_lines: int) -> Sequence[Line]:
        if self.selected is None:
            return ()
        return drawing.item_choices(
            self.selected, self.workspace.keymap, width, most_lines, self.guard.paused
        )

    def badge(self) -> str:
        waiting = self.loaded.board.waiting
        return f"{len(waiting)} waiting" if waiting else ""

    def has_content(self) -> bool:
        return True

    def tick(self) -> None:
        if any(item.expires_at <= self.home.clock() for item in self.loaded.board.waiting):
            self.face.reload()

    def moved(self, by_hand: bool) -> None:
        if by_hand:
            self._just_ended = None
            self.guard.resume()
            self._note_selection()
        else:
            self.guard.pause()

    def is_paused(self, action: Action) -> bool:
        return action.guarded and (self.guard.paused or self._acting)

    @property
    def selected(self) -> Item | None:
        return self._items.get(self.rows.selected)

    @property
    def item(self) -> Item:
        assert self.selected
        return self.selected

    def _not_waiting(self) -> str | None:
        if self.selected is None:
            return NOTHING_SELECTED
        if self.item.state != PENDING:
            return f"#{self.item.id} is already {self.item.state}."
        return None

    def _lacks_option(self, number: int) -> str | None:
        if self._not_waiting() or number <= len(self.item.options):
            return self._not_waiting()
        return f"#{self.item.id} has no option {number}."

    def _takes_no_text(self) -> str | None:
        if self._not_waiting() or self.item.allow_text:
            return self._not_waiting()
        return f"#{self.item.id} takes only its options."

    def _lacks_answer(self) -> str | None:
        if self.selected is None:
            return NOTHING_SELECTED
        if self.item.state != ANSWERED:
            return f"#{self.item.id} has no answer."
        return None

    def _nothing_to_take_back(self) -> str | None:
        if self.selected and (self._just_ended or self.item.state == CANCELLED):
            return None
        return self._lacks_answer()

    def _lacks_session(self) -> str | None:
        if self.selected is None:
            return NOTHING_SELECTED
        if not self.item.session:
            return f"#{self.item.id} names no session."
        return None

    def _lacks_terminal(self) -> str | None:
        if self.selected is None:
            return NOTHING_SELECTED
        return lacks_terminal(self, self._asker(self.item))

    @digits(
        "questions.option", "Answer", "Answer with that option", off=_lacks_option, writes=True, guarded=True
    )
    def option(self, number: int) -> None:
        self._answer(self.item, self.item.options[number - 1])

    @action(
        "questions.choose",
        "enter",
        "Options",
        "Choose from all the options",
        off=_not_waiting,
        footer=False,
        writes=True,
        guarded=True,
        opens_text=True,
    )
    def choose(self) -> None:
        if self.item.options:
            self.face.choose(dialogs.option_menu(self.item, partial(self._answer, self.item)))
        else:
            self.write()

    @action(
        "questions.write",
        "a",
        "Write",
        "Write an answer",
        off=_takes_no_text,
        writes=True,
        guarded=True,
        opens_text=True,
    )
    def write(self) -> None:
        self.face.edit(dialogs.answer_draft(self.questions, self.item, self._ended, self._sent))

    @action(
        "questions.take_back",
        "u",
        "Take back",
        "Take an answer back, or correct one that was read",
        off=_nothing_to_take_back,
        writes=True,
    )
    def take_back(self) -> None:
        item = self._items.get(self._just_ended, self.item)

        def taken_back(_: Item) -> None:
            self.rows.select(item.identity)
            self._awaited = item.identity  # the operator chose it, so its keys need no pause
            self.face.flash(f"#{item.id} taken back")

        def too_late(refusal: Refusal) -> None:
            if isinstance(refusal, AlreadyRead) and item.session:
                self.face.flash(str(refusal))
                write_note(self, self._asker(item), self._items.get(item.identity, item))
            else:
                self.face.complain(refusal)

        self.face.perform(lambda: self.questions.take_back(item.identity), taken_back, too_late)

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
        write_note(self, self._asker(self.item), self.item if self.item.state == ANSWERED else None)

    @action(
        "questions.cancel", "x", "Cancel", "Cancel the question", off=_not_waiting, writes=True, guarded=True
    )
    def cancel(self) -> None:
        self._act(partial(self.questions.cancel, self.item.identity))

    @action(
        "questions.forward",
        "f",
        "Forward",
        "Send the answer to another session too",
        off=_lacks_answer,
        writes=True,
    )
    def forward(self) -> None:
        item, sessions = self.item, self.loaded.sessions
        ids = {*sessions, *(other.session for other in self._items.values())} - {"", item.session}
        others = [sessions[session] for session in sorted(ids) if sessions[session].state != ENDED]

        def send(session: SessionRecord) -> None:
            self.face.perform(lambda: self.questions.forward(item.identity, session.id), self._sent)

        if others:
            self.face.choose(dialogs.session_menu(item, others, self.home.clock(), send))
        else:
            self.face.flash("No other session is known.")

    @action(
        "questions.visit",
        "w",
        "Terminal",
        "Go to the agent's tmux pane, or copy its resume command",
        off=_lacks_terminal,
    )
    def visit(self) -> None:
        go_to_terminal(self, self._asker(self.item))

    def _answer(self, item: Item, words: str) -> None:
        self._act(lambda: self.questions.answer(item.identity, words, "text"))

    def _act(self, verb: Callable[[], Item]) -> None:
        def succeeded(item: Item) -> None:
            self._acting = False
            self.guard.pause()
            self._ended(item)

        def refused(refusal: Refusal) -> None:
            self._acting = False
            self.guard.pause()
            self.face.complain(refusal)

        self._acting = True
        self.face.perform(verb, succeeded, refused)

    def _ended(self, item: Item) -> None:
        self._just_ended = item.identity
        self.face.flash(f"#{item.id} {item.state}{item.answer and ': '}{item.answer[:40]} · u takes it back")

    def _sent(self, note: Item) -> None:
        self.face.flash(f"Note #{note.id} waits for {self._asker(note).name}")

    def _asker(self, item: Item) -> SessionRecord:
        return self.loaded.sessions[item.session]

    def _passes(self, item: Item) -> bool:
        if not self.filter:
            return True
        asker = self._asker(item)
        return self.matches(
            f"#{item.id} {asker.label} {item.session} {item.state} {item.question} {item.answer}"
        )

    def _note_selection(self) -> None:
        self._awaited = None
        if self.selected and self.item.state == PENDING:
            self._awaited = self.item.identity


VIEW = QuestionsView
