"""What every pane does the same way: loading, acting, filtering, holding a draft, showing a problem."""

import asyncio
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import Any, ClassVar, Generic, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.containers import Vertical
from textual.content import Content
from textual.message import Message
from textual.timer import Timer
from textual.widget import Widget

from cells.home import Disabled, Refusal
from cells.home.text import harmless, one_line
from console.keys import key
from console.panes.guard import KeyGuard
from console.widgets.editor import Editor
from console.widgets.filter_box import FilterBox
from console.widgets.lines import Span
from console.widgets.rows import RowList
from console.widgets.text_view import TextView
from console.work import Cancellable, in_worker
from console.workspace import Workspace

S = TypeVar("S")
T = TypeVar("T")

FLASH_SECONDS = 5
WORKING = "Working…"


class Pane(Vertical, Generic[S], can_focus=False):
    """A worker runs `load`, which gives an immutable snapshot; `show` draws it on the UI thread."""

    NAME: ClassVar[str]  # for --only, the widget's id and the ids of its keys
    TITLE: ClassVar[str]
    ABOUT: ClassVar[str]  # a few lines for the help
    WRITES: ClassVar[Collection[str]] = ()  # the actions that --read-only turns off
    GUARDED: ClassVar[Collection[str]] = ()  # those that are off for a moment after `guard.pause()`
    OPEN_TEXT: ClassVar[Collection[str]] = ()  # those after which the operator goes on to type

    BINDINGS = [
        key("slash", "pane.filter", "Filter", "Show only the rows that hold some words"),
        key("escape", "pane.back", "Back", "Cancel a call, or clear the filter", show=False),
        key("y", "pane.copy", "Copy", "Copy what is selected", show=False),
        key("J,shift+down", "pane.detail_down", "Scroll the detail down", show=False, action="detail(3)"),
        key("K,shift+up", "pane.detail_up", "Scroll the detail up", show=False, action="detail(-3)"),
    ]

    class Changed(Message):
        """The pane's counts may be different."""

    class Alert(Message):
        """Something new needs the operator."""

        def __init__(self, text: str):
            super().__init__()
            self.text = text

    rows: RowList[Any]
    detail: TextView

    def __init__(self, workspace: Workspace, hotkey: str):
        super().__init__(id=self.NAME)
        self.workspace = workspace
        self.home = workspace.home
        self.snapshot: S | None = None
        self.problem: Refusal | None = None
        self.filter = ""
        self.badge = ""  # for the header and the tab: "2 waiting"
        self.editor: Editor | None = None
        self.detail = TextView(classes="detail")
        self.loaded_once = asyncio.Event()
        self.guard = KeyGuard(self, self.guard_changed)
        self._hotkey = hotkey
        self._notice = TextView(classes="notice")
        self._filter_box: FilterBox | None = None
        self.changed: set[Path | None] = set()  # what the running load is for; None stands for anything
        self._due: set[Path | None] = set()
        self._loading = False
        self._calls: set[Cancellable[Any]] = set()
        self._flash_timer: Timer | None = None
        self._shown_title = self._flashed = ""

    # What a pane fills in.

    def sources(self) -> Collection[Path]:
        """The files and folders whose change means loading again. Runs off the UI thread."""
        raise NotImplementedError

    def load(self) -> S:
        """Runs in a worker, never twice at once. A refusal shows above the last snapshot."""
        raise NotImplementedError

    def show(self, snapshot: S, previous: S | None) -> None:
        """Draw it. After a change of filter, `previous` is the same snapshot."""
        raise NotImplementedError

    def body(self) -> Iterable[Widget]:
        return self.rows, self.detail

    def tick(self) -> None:
        """Called once a second, for whatever shows a time."""

    def copy_text(self) -> str:
        return self.detail.text

    def obstacle(self, action: str) -> str | None:
        """Why an action cannot be done now. The footer leaves it out, and its key says this."""
        if action.partition("(")[0] in self.WRITES:
            if self.home.read_only:
                return "This console is read-only."
            if self.editor:
                return "Save or leave the draft first."
        return None

    def is_paused(self, action: str) -> bool:
        """Whether the action is off for a moment. The footer strikes it through."""
        return self.guard.paused and action.partition("(")[0] in self.GUARDED

    def swallows(self, action: str) -> bool:
        """Called on each key: whether to drop it, which starts the wait again."""
        if paused := self.is_paused(action):
            self.guard.pause()
        return paused

    def guard_changed(self) -> None:
        self.refresh_bindings()

    # What a pane calls.

    def reload(self, changed: Collection[Path] | None = None) -> None:
        """`changed` are the only sources that need another look, when that is known."""
        self._due |= {None} if changed is None else set(changed)
        if not self._loading and self._due:
            self._loading, self.changed, self._due = True, self._due, set()
            in_worker(self, self.load, self._loaded, self._load_refused)

    def perform(
        self,
        work: Callable[[], T],
        done: Callable[[T], object] | None = None,
        refused: Callable[[Refusal], object] | None = None,
        *,
        doing: str = "",
        quiet: bool = False,
    ) -> None:
        """Run a verb off the UI thread, then load again. Esc cancels work that is `Cancellable`."""

        def finish() -> None:
            if isinstance(work, Cancellable):
                self._calls.discard(work)
            slow.stop()
            if doing or self._flashed == WORKING:
                self.flash("")
            self.reload()

        def succeeded(result: T) -> object:
            finish()
            return done(result) if done else None

        def failed(refusal: Refusal) -> object:
            finish()
            return (refused or self.complain)(refusal)

        if isinstance(work, Cancellable):
            self._calls.add(work)
            doing = doing and f"{doing} Esc cancels"
        if doing:
            self.flash(doing, lasting=True)
        slow = self.set_timer(1, lambda: self.flash(doing or WORKING, lasting=True), pause=quiet)
        in_worker(self, work, succeeded, failed)

    def complain(self, refusal: Refusal) -> object:
        self.app.notify(self.shorten(str(refusal)), severity="error")
        return None

    async def edit(self, editor: Editor) -> None:
        """Open a draft in place of the detail."""
        if self.editor:
            return
        self.editor = editor
        self.add_class("editing")
        await self.mount(editor)
        editor.take_focus()

    def matches(self, text: str) -> bool:
        """Whether text holds every word of the filter."""
        folded = text.casefold()
        return all(word in folded for word in self.filter.casefold().split())

    def set_counts(self, badge: str, title_suffix: str = "") -> None:
        title = f"{self._hotkey} {self.TITLE} {title_suffix}".strip()
        if title != self._shown_title:
            self._shown_title, self.border_title = title, Content(harmless(title))
        if badge != self.badge:
            self.badge = badge
            self.post_message(self.Changed())

    def set_empty(self, empty: bool) -> None:
        """An empty pane gives its room to the detail, which should say what will appear and how."""
        self.set_class(empty, "empty")

    def flash(self, text: str, *, lasting: bool = False) -> None:
        """A few words in the bottom border, for a few seconds."""
        if self._flash_timer:
            self._flash_timer.stop()
        self._flashed = text
        self.border_subtitle = Content(harmless(one_line(text, 200)))
        if text and not lasting:
            self._flash_timer = self.set_timer(FLASH_SECONDS, lambda: self.flash(""))

    def take_focus(self) -> None:
        if self.editor:
            self.editor.take_focus()
        else:
            self.screen.set_focus(self.rows)

    # The mechanism.

    def compose(self) -> ComposeResult:
        yield self._notice
        yield from self.body()

    def on_mount(self) -> None:
        self.set_counts("")
        self.flash("Loading…", lasting=True)
        self.reload()

    def on_unmount(self) -> None:
        for call in self._calls:
            call.cancel()

    def on_click(self, event: events.Click) -> None:
        if not self.has_focus_within:
            self.take_focus()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if is_typing(self):
            return False
        return action != "back" or bool(self._calls or self._filter_box)

    async def action_filter(self) -> None:
        if not self._filter_box:
            self._filter_box = FilterBox(self._refilter, self.take_focus, self._clear_filter)
            await self.mount(self._filter_box, after=self._notice)
        self._filter_box.take_focus()

    def action_back(self) -> None:
        for call in self._calls:
            call.cancel()
        if not self._calls:
            self._clear_filter()

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self.copy_text())

    def action_detail(self, lines: int) -> None:
        self.detail.scroll_to(y=self.detail.scroll_offset.y + lines, animate=False)

    def on_editor_closed(self, event: Editor.Closed) -> None:
        event.stop()
        had_focus = self.has_focus_within
        self.editor = None
        self.remove_class("editing")
        if had_focus:
            self.take_focus()
        event.editor.remove()
        event.then()
        self.reload()

    def _refilter(self, text: str) -> None:
        self.filter = text.strip()
        if self.snapshot is not None:
            self.show(self.snapshot, self.snapshot)

    def _clear_filter(self) -> None:
        if self._filter_box:
            self.take_focus()
            self._filter_box.remove()
            self._filter_box = None
            self._refilter("")

    def _loaded(self, snapshot: S) -> None:
        previous, self.snapshot = self.snapshot, snapshot
        self._end_load(None)
        self.show(snapshot, previous)

    def _load_refused(self, refusal: Refusal) -> None:
        self._end_load(refusal)
        self.set_counts("" if isinstance(refusal, Disabled) else f"{self.NAME} failing")

    def _end_load(self, problem: Refusal | None) -> None:
        self.problem, self._loading = problem, False
        if not self.loaded_once.is_set():
            self.loaded_once.set()
            self.flash("")
        off = isinstance(problem, Disabled)
        self.set_class(off or (problem is not None and self.snapshot is None), "blank")
        if problem is None:
            self._notice.show()
        else:
            self._notice.show(
                [Span(str(problem), "dim") if off else Span(f"✗ {self.shorten(str(problem))}", "bad")]
            )
        self.reload(())

    def shorten(self, message: str) -> str:
        """The header names the home, so a message need only name the file within it."""
        return message.replace(f"{self.home.root}/", "")


def is_typing(node: Widget) -> bool:
    return node.screen.focused is not None and node.screen.focused.has_class("text-box")
