"""Carries out what a view asks for: work, dialogs, drafts and messages."""

from collections.abc import Awaitable, Callable
from typing import Any, Protocol, TypeVar

from textual.message import Message
from textual.screen import Screen
from textual.widget import Widget

from cells.home import Refusal
from console.tui.drafts.editor import Editor
from console.tui.drafts.form import Form
from console.tui.drafts.keeping import Keeping
from console.tui.panes.messages import BorderMessages
from console.tui.screens.choose import Choose
from console.tui.screens.confirm import Confirm
from console.tui.screens.reader import Reader
from console.tui.work import in_worker
from console.views.drafts import KeptDraft, name_of
from console.views.face import Draft, Menu
from console.views.lines import Line, dotted
from console.views.work import Cancellable

T = TypeVar("T")

WORKING = "Working…"


class Alert(Message):
    """Something new needs the operator."""

    def __init__(self, text: str):
        super().__init__()
        self.text = text


class Jump(Message):
    def __init__(self, pane: str, session: str, action: str):
        super().__init__()
        self.pane = pane
        self.session = session
        self.action = action


class Host(Protocol):
    """What the face needs of its pane, beyond being a widget."""

    editor: Editor | None
    messages: BorderMessages
    view: Any

    def reload(self) -> None: ...

    def redraw(self) -> None: ...

    async def hold(self, editor: Editor) -> None: ...


class PaneFace:
    def __init__(self, widget: Widget, host: Host):
        self.calls: set[Cancellable[Any]] = set()
        self.latest_editor: Editor | None = None
        self.acting = ""  # the id of the action that is running
        self._widget = widget
        self._host = host
        self._openings: list[Callable[[], Awaitable[object]]] = []

    @property
    def is_editing(self) -> bool:
        return self._host.editor is not None

    @property
    def is_focused(self) -> bool:
        return self._widget.has_focus_within

    def reload(self) -> None:
        self._host.reload()

    def perform(
        self,
        work: Callable[[], T],
        done: Callable[[T], object] | None = None,
        refused: Callable[[Refusal], object] | None = None,
        *,
        doing: str = "",
        quiet: bool = False,
    ) -> None:
        messages = self._host.messages

        def finish(callback: Callable[[Any], object] | None, outcome: object) -> None:
            if isinstance(work, Cancellable):
                self.calls.discard(work)
            slow.stop()
            if doing or messages.flashed == WORKING:
                messages.flash("")
            self.reload()
            if callback:
                callback(outcome)
            self._host.redraw()

        if isinstance(work, Cancellable):
            self.calls.add(work)
            doing = doing and f"{doing} Esc cancels"
        if doing:
            messages.flash(doing, lasting=True)
        slow = self._widget.set_timer(1, lambda: messages.flash(doing or WORKING, lasting=True), pause=quiet)
        in_worker(
            self._widget,
            work,
            lambda result: finish(done, result),
            lambda refusal: finish(refused or self.complain, refusal),
        )

    def cancel_calls(self) -> None:
        for call in self.calls:
            call.cancel()

    def announce(self, work: Callable[[], str]) -> None:
        def ring(notice: str) -> None:
            if notice:
                self._widget.post_message(Alert(notice))

        in_worker(self._widget, work, ring)

    def flash(self, text: str) -> None:
        self._host.messages.flash(text)

    def complain(self, refusal: Refusal) -> None:
        self._widget.app.notify(self._host.view.shorten(str(refusal)), severity="error")

    def copy(self, text: str) -> None:
        self._widget.app.copy_to_clipboard(text)

    def read(self, title: str, *paragraphs: str | Line) -> None:
        self.open(Reader(title, *paragraphs))

    def confirm(self, question: str, title: str, agreed: Callable[[], object]) -> None:
        self.open(Confirm(question, title, agreed))

    def choose(self, menu: Menu[Any]) -> None:
        self.open(Choose(menu))

    def edit(self, draft: Draft) -> None:
        view = self._host.view
        blank = KeptDraft(
            name_of(view.NAME, draft),
            view.NAME,
            about=dotted(draft.title, draft.heading),
            row=view.selected_name(),
            action=self.acting,
        )
        if self.is_editing and not draft.title:
            return
        editor = Editor(draft, Keeping(self._widget.app, view.workspace, blank))
        self.latest_editor = editor
        if draft.title:
            self.open(Form(editor))
        else:
            self._open_soon(lambda: self._host.hold(editor))

    def jump(self, pane: str, session: str, action: str = "") -> None:
        self._widget.post_message(Jump(pane, session, action))

    def open(self, screen: Screen[None]) -> None:
        self._open_soon(lambda: self._widget.app.push_screen(screen))

    async def finish_opening(self) -> None:
        """Open what was asked for. An action waits for this, so that the next key reaches what it opened."""
        while self._openings:
            await self._openings.pop(0)()

    def _open_soon(self, opening: Callable[[], Awaitable[object]]) -> None:
        self._openings.append(opening)
        self._widget.call_later(self.finish_opening)
