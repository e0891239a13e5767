"""The board: what waits, oldest first, then the rest."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from textual.containers import Vertical
from textual.widget import Widget

from cells.home import Refusal
from cells.home.sessions import ENDED, SessionIndex, SessionRecord
from cells.questions import AlreadyRead, BadItem, Board, Identity, Item, Questions
from cells.questions.items import ANSWERED, CANCELLED, PENDING
from console.keys import key
from console.panes.base import Pane
from console.panes.questions import dialogs, drawing
from console.panes.session_actions import go_to_terminal, write_note
from console.widgets.lines import Line, LinesView, Span
from console.widgets.rows import RowList
from console.widgets.text_view import TextView
from console.work import in_worker
from console.workspace import Workspace

ANSWERING = ("option", "choose", "write", "cancel")


@dataclass(frozen=True)
class Snapshot:
    board: Board
    sessions: SessionIndex


class QuestionsPane(Pane[Snapshot]):
    NAME = "questions"
    TITLE = "Questions"
    ABOUT = (
        "What waits, oldest first, then the rest. The first answer wins. When the selection moves by itself, "
        "the answer keys are off for a moment, so a held key cannot answer the next question. "
        "The filter takes a project's name too."
    )
    OPEN_TEXT = ("write", "choose", "note")
    GUARDED = ANSWERING
    WRITES = (*ANSWERING, "take_back", "note", "forward")
    BINDINGS = [
        replace(
            key("1", "questions.option_1", "Answer", "Answer with that option", action="option(1)"),
            key_display="1-9",
        ),
        *(key(f"{n}", f"questions.option_{n}", "", show=False, action=f"option({n})") for n in range(2, 10)),
        key("enter", "questions.choose", "Options", "Choose from all the options", show=False),
        key("a", "questions.write", "Write", "Write an answer"),
        key("u", "questions.take_back", "Take back", "Take an answer back, or correct one that was read"),
        key("n", "questions.note", "Note", "Send the session a note, or correct its answer"),
        key("x", "questions.cancel", "Cancel", "Cancel the question"),
        key("f", "questions.forward", "Forward", "Send the answer to another session too"),
        key("w", "questions.visit", "Terminal", "Go to the agent's tmux pane, or copy its resume command"),
    ]

    def __init__(self, workspace: Workspace, hotkey: str):
        super().__init__(workspace, hotkey)
        self.questions = Questions(self.home)
        self.rows: RowList[Identity | BadItem] = RowList(self._draw_row, self._moved)
        self.choices = TextView(classes="choices")
        self._items: dict[Identity | BadItem, Item] = {}
        self._sessions = SessionIndex()
        self._id_width = 0
        self._awaited: Identity | None = None  # the selected item, if it waited when last drawn
        self._just_ended: Identity | None = None  # what `u` means until the selection is moved by hand
        self._acting = False

    def body(self) -> Iterable[Widget]:
        return self.rows, Vertical(self.detail, self.choices, classes="detail")

    def sources(self) -> Collection[Path]:
        return self.questions.path, self.workspace.sessions_path

    def load(self) -> Snapshot:
        return Snapshot(self.questions.board(), self.workspace.sessions())

    def show(self, snapshot: Snapshot, previous: Snapshot | None) -> None:
        board, known, awaited = snapshot.board, self._items, self._awaited
        self._sessions = snapshot.sessions
        if previous is None or board is not previous.board:
            self._items = {item.identity: item for item in board.items}
            self._id_width = len(f"#{max((item.id for item in board.items), default=0)}")
        waiting = [item.identity for item in board.waiting if self._passes(item)]
        finished = [item.identity for item in board.finished if self._passes(item)]
        arrived = [item for item in board.waiting if previous and item.identity not in known]
        # The selection leaves a question that no longer waits, and comes to the first one on an idle board.
        ended = awaited is not None and awaited not in waiting and not self.editor
        first = arrived and previous and not previous.board.waiting and not self.editor
        select = self._next_waiting(waiting, awaited) if ended or first else None
        self.rows.show([*waiting, *board.bad, *finished], select)
        if previous is None:
            self.guard.resume()
        elif self.selected and self.selected.identity in waiting and self.selected.identity != awaited:
            self.guard.pause()
        self.set_empty(not self.rows.keys)
        self.set_counts(f"{len(board.waiting)} waiting" if board.waiting else "")
        self._show_selected()
        for item in arrived:
            self._alert(item)

    def tick(self) -> None:
        if self.snapshot and self.snapshot.board.items:
            if any(item.expires_at <= self.home.clock() for item in self.snapshot.board.waiting):
                self.reload()
            self.rows.redraw_if_changed()
            self._show_detail()

    @property
    def selected(self) -> Item | None:
        return self._items.get(self.rows.selected) if self.rows.selected else None

    def obstacle(self, action: str) -> str | None:
        name, item = action.partition("(")[0], self.selected
        if (reason := super().obstacle(action)) or name not in (*self.WRITES, "visit"):
            return reason
        if item is None:
            return "No question is selected."
        asker, answered = self._sessions[item.session], item.state == ANSWERED
        number = int(action[7:-1]) if name == "option" else 0
        reasons = (
            (name in ANSWERING and item.state != PENDING, f"#{item.id} is already {item.state}."),
            (number > len(item.options), f"#{item.id} has no option {number}."),
            (name == "write" and not item.allow_text, f"#{item.id} takes only its options."),
            (
                name == "take_back" and not (item.state in (ANSWERED, CANCELLED) or self._just_ended),
                f"#{item.id} has no answer.",
            ),
            (name == "forward" and not answered, f"#{item.id} has no answer."),
            (name == "note" and not item.session, f"#{item.id} names no session."),
            (
                name == "visit" and not (asker.pane or asker.resume),
                f"No terminal is on record for {asker.name}.",
            ),
        )
        return next((reason for applies, reason in reasons if applies), None)

    def is_paused(self, action: str) -> bool:
        return super().is_paused(action) or (self._acting and action.partition("(")[0] in ANSWERING)

    def guard_changed(self) -> None:
        self._show_selected()

    def action_option(self, number: int) -> None:
        if item := self.selected:
            self._answer(item, item.options[number - 1])

    async def action_choose(self) -> None:
        if (item := self.selected) and item.options:
            await self.app.push_screen(dialogs.choose_option(item, partial(self._answer, item)))
        else:
            await self.action_write()

    async def action_write(self) -> None:
        if item := self.selected:
            await self.edit(dialogs.answer_editor(self.questions, item, self._ended, self._sent))

    def action_cancel(self) -> None:
        if item := self.selected:
            self._act(lambda: self.questions.cancel(item.identity), self._ended)

    def action_take_back(self) -> None:
        item = self._items.get(self._just_ended) if self._just_ended else self.selected
        if item is None:
            return

        def taken_back(_: Item) -> None:
            self.rows.select(item.identity)
            self._awaited = item.identity  # the operator chose it, so its keys need no pause
            self.flash(f"#{item.id} taken back")

        async def too_late(refusal: Refusal) -> None:
            if isinstance(refusal, AlreadyRead) and item.session:
                self.flash(str(refusal))
                await write_note(self, self._sessions[item.session], self._items.get(item.identity, item))
            else:
                self.complain(refusal)

        self.perform(lambda: self.questions.take_back(item.identity), taken_back, too_late)

    async def action_note(self) -> None:
        if item := self.selected:
            await write_note(self, self._sessions[item.session], item if item.state == ANSWERED else None)

    async def action_forward(self) -> None:
        if not (item := self.selected):
            return None

        ids = {*self._sessions, *(other.session for other in self._items.values())} - {"", item.session}
        others = [
            self._sessions[session] for session in sorted(ids) if self._sessions[session].state != ENDED
        ]
        if not others:
            return self.flash("No other session is known.")

        def forward(session: SessionRecord) -> None:
            self.perform(lambda: self.questions.forward(item.identity, session.id), self._sent)

        await self.app.push_screen(dialogs.choose_session(item, others, self.home.clock(), forward))

    def action_visit(self) -> None:
        if item := self.selected:
            go_to_terminal(self, self._sessions[item.session])

    async def on_lines_view_picked(self, event: LinesView.Picked) -> None:
        event.stop()
        await self.app.run_action(event.target, self)

    async def on_row_list_opened(self) -> None:
        await self.app.run_action("choose", self)

    def on_resize(self) -> None:
        self._show_detail()

    def _answer(self, item: Item, words: str) -> None:
        self._act(
            lambda: self.questions.answer(item.identity, words, "text"),
            self._ended,
        )

    def _act(self, verb: Callable[[], Item], done: Callable[[Item], None]) -> None:
        def succeeded(item: Item) -> None:
            self._acting = False
            self.guard.pause()
            done(item)

        def refused(refusal: Refusal) -> None:
            self._acting = False
            self.guard.pause()
            self.complain(refusal)

        self._acting = True
        self.perform(verb, succeeded, refused)

    def _ended(self, item: Item) -> None:
        self._just_ended = item.identity
        self.flash(f"#{item.id} {item.state}{item.answer and ': '}{item.answer[:40]} · u takes it back")

    def _sent(self, note: Item) -> None:
        self.flash(f"Note #{note.id} waits for {self._sessions[note.session].name}")

    def _alert(self, item: Item) -> None:
        asker = self._sessions[item.session]
        in_worker(
            self,
            lambda: self.questions.announce(item, asker),
            lambda text: self.post_message(self.Alert(text)),
        )

    def _next_waiting(self, waiting: list[Identity], after: Identity | None) -> Identity | None:
        place = self.rows.index if after else 0
        return waiting[min(place, len(waiting) - 1)] if waiting else None

    def _passes(self, item: Item) -> bool:
        if not self.filter:
            return True
        asker = self._sessions[item.session]
        return self.matches(
            f"#{item.id} {asker.label} {item.session} {item.state} {item.question} {item.answer}"
        )

    def _draw_row(self, row: Identity | BadItem, width: int) -> Line:
        if isinstance(row, BadItem):
            return drawing.bad_row(row)
        item = self._items[row]
        return drawing.item_row(item, self._sessions[item.session], self.home.clock(), width, self._id_width)

    def _moved(self, by_hand: bool) -> None:
        if by_hand:
            self._just_ended = None
            self.guard.resume()
            self._show_selected()
        else:
            self.guard.pause()

    def _show_selected(self) -> None:
        item = self.selected
        self._awaited = item.identity if item and item.state == PENDING else None
        self._show_detail()
        self.refresh_bindings()

    def _show_detail(self) -> None:
        item, row = self.selected, self.rows.selected
        room = max(self.size.height * 3 // 4, 4)  # for the question and its options; the list keeps the rest
        keymap, width = self.workspace.keymap, self.size.width - 2
        choices = drawing.item_choices(item, keymap, width, room - 3, self.guard.paused) if item else []
        self.choices.show(*choices)
        self.detail.styles.max_height = max(room - len(choices) - 1, 2) if item else None
        if item and self.snapshot:
            follow_ups = self.snapshot.board.follow_ups(item) if item.state == ANSWERED else []
            lines = drawing.item_detail(item, self._sessions[item.session], follow_ups, self.home.clock())
            self.detail.show(*lines, keep_scroll=lines[:1] == self.detail.paragraphs[:1])
        elif isinstance(row, BadItem):
            self.detail.show([Span(str(row), "bad")])
        elif self.snapshot:
            self.detail.show(*(["Nothing matches the filter."] if self.filter else drawing.EMPTY))
