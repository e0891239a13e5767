"""The widget that draws any view, and runs its actions."""

import inspect
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any, Generic, TypeVar

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Vertical
from textual.content import Content
from textual.message import Message
from textual.widget import Widget

from cells.home import harmless
from console.tui.drafts.editor import Editor
from console.tui.keys import bindings, name_of_key, split_keys
from console.tui.panes.body import Body
from console.tui.panes.face import PaneFace
from console.tui.panes.filtering import Filtering
from console.tui.panes.keys import PaneKeys
from console.tui.panes.loader import Loader
from console.tui.panes.messages import BorderMessages
from console.tui.widgets.lines import LinesView
from console.views.actions import Hint, action, actions_of
from console.views.drafts import KeptDraft
from console.views.view import View
from console.views.workspace import Workspace

V = TypeVar("V", bound=View[Any, Any])

LOADING = "Loading…"


class Pane(Vertical, Generic[V], can_focus=False):
    """Subclass this only for widgets or screens that a view cannot ask its face for."""

    VIEW: type[V]

    class Changed(Message):
        """The pane's counts are different, or its need of room, or the session that it shows."""

    def __init_subclass__(cls, **options: Any) -> None:
        # Textual reads BINDINGS while the class is made.
        cls.BINDINGS = bindings([*actions_of(cls.VIEW).values(), *actions_of(cls).values()])
        super().__init_subclass__(**options)

    def __init__(self, workspace: Workspace, hotkey: str):
        super().__init__(id=self.VIEW.NAME)
        self._default_key = hotkey
        self.badge = ""
        self.editor: Editor | None = None
        self.messages = BorderMessages(self)
        self.face = PaneFace(self, self)
        self.view = self.VIEW(workspace, self.face)
        self.loader = Loader(self, self.view, self._load_ended)
        self.parts = Body(self.view)
        self._filtering = Filtering(self, self._refilter, self.take_focus)
        self.keys = PaneKeys(self, self.view, self.redraw)
        self._shown_title = ""
        self._standing: tuple[object, ...] | None = None

    # What a subclass may change.

    def body(self) -> Iterable[Widget]:
        return self.parts.widgets()

    def shown(self) -> None:
        """The view has a new snapshot or a new filter."""

    def scroll_detail(self, lines: int) -> None:
        self.parts.detail.scroll_lines(lines)

    # Drawing.

    def compose(self) -> ComposeResult:
        yield self.parts.notice
        yield from self.body()

    def on_mount(self) -> None:
        self._draw_title()
        self.messages.flash(LOADING, lasting=True)
        self.reload()

    def on_unmount(self) -> None:
        self.face.cancel_calls()

    def on_resize(self) -> None:
        self.redraw()

    def on_row_list_moved(self) -> None:
        self.redraw()

    def reload(self, changed: Collection[Path] | None = None) -> None:
        self.loader.reload(changed)

    def redraw(self) -> None:
        view = self.view
        has_data = view.snapshot is not None
        self.set_class(view.is_off or (view.problem is not None and not has_data), "blank")
        self.set_class(has_data and not view.rows.keys and "detail" in view.PARTS, "empty")
        self.parts.draw(self.size)
        self._draw_title()
        self.keys.draw()
        self.badge = view.shown_badge()
        standing = (self.badge, self.wants_room, self.editor, view.is_off, view.session_in_sight())
        if standing != self._standing:
            self._standing = standing
            self.post_message(self.Changed())

    def accompany(self, session: str) -> None:
        selected = self.view.rows.selected
        self.view.accompany(session)
        if self.view.rows.selected != selected:
            self.redraw()

    def tick(self) -> None:
        if self.view.snapshot is not None and self.view.problem is None:
            self.view.tick()
        self.redraw()

    @property
    def wants_room(self) -> bool:
        return self.editor is not None or self.view.wants_room()

    @property
    def hotkey(self) -> str:
        keys = self.view.workspace.keymap.get(f"deck.{self.view.NAME}", self._default_key)
        return name_of_key(split_keys(keys)[0])

    def _load_ended(self) -> None:
        if self.messages.flashed == LOADING:
            self.messages.flash("")
        if self.view.problem is None:
            self.shown()
        self.redraw()

    def _draw_title(self) -> None:
        title = f"{self.hotkey} {self.view.TITLE}"
        if self.view.snapshot is not None and self.view.problem is None:
            title = f"{title} {self.view.title_suffix()}".strip()
        if title != self._shown_title:
            self._shown_title = title
            self.border_title = Content(harmless(title))

    # Actions.

    def hint_for(self, binding: Binding) -> Hint | None:
        return self.keys.hint(binding.id or "")

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if is_typing(self):
            return False
        return parameters != ("pane.back",) or self.can_go_back

    async def action_act(self, action_id: str) -> None:
        """Every key, click and palette entry of a pane comes here."""
        self.face.acting = action_id
        outcome = self.view.attempt(*self.keys.find(action_id))
        self.face.acting = ""
        if inspect.isawaitable(outcome):
            await outcome
        await self.face.finish_opening()
        self.redraw()

    async def on_lines_view_picked(self, event: LinesView.Picked) -> None:
        event.stop()
        await self.action_act(event.target)

    async def on_row_list_opened(self) -> None:
        """A double click is Enter."""
        for declared in actions_of(self.VIEW).values():
            if "enter" in declared.keys.split(","):
                await self.action_act(declared.id)

    @action("pane.filter", "slash", "Filter", "Show only the rows that hold some words")
    async def open_filter(self) -> None:
        await self._filtering.open(after=self.parts.notice)

    @action("pane.back", "escape", "Back", "Cancel a call, or clear the filter", footer=False)
    def go_back(self) -> None:
        if self.face.calls:
            self.face.cancel_calls()
        else:
            self._filtering.clear()

    @action("pane.copy", "y", "Copy", "Copy what is selected", footer=False)
    def copy_selected(self) -> None:
        self.face.copy(self.view.copy_text())

    @action("pane.detail_down", "J,shift+down", "Scroll the detail down", arguments=(3,), footer=False)
    @action("pane.detail_up", "K,shift+up", "Scroll the detail up", arguments=(-3,), footer=False)
    def move_detail(self, lines: int) -> None:
        self.scroll_detail(lines)

    @property
    def can_go_back(self) -> bool:
        return bool(self.face.calls or self._filtering.is_open)

    # The focus, the draft and the filter.

    def take_focus(self) -> None:
        if self.editor:
            self.editor.take_focus()
        else:
            self.screen.set_focus(self.parts.rows)

    def on_click(self, event: events.Click) -> None:
        if not self.has_focus_within:
            self.take_focus()

    def uncover(self) -> None:
        if not self.editor:
            self.keys.uncover()

    async def reopen(self, kept: KeptDraft) -> bool:
        """Open a kept draft as the operator did, if its row is still there and its action is on."""
        declared = actions_of(self.VIEW).get(kept.action)
        if declared is None or self.editor or self.view.snapshot is None:
            return False
        if kept.row and not self.view.select_named(kept.row):
            return False
        if self.view.obstacle(declared, self.view) or not declared.opens_text:
            return False
        await self.action_act(declared.id)
        return True

    async def hold(self, editor: Editor) -> None:
        """Open a draft in place of the detail."""
        if self.editor:
            return
        self.editor = editor
        self.keys.cover()
        self.add_class("editing")
        await self.mount(editor)
        editor.take_focus()

    def on_editor_closed(self, event: Editor.Closed) -> None:
        event.stop()
        had_focus = self.has_focus_within
        self.editor = None
        self.remove_class("editing")
        self.uncover()
        if had_focus:
            self.take_focus()
        event.editor.remove()
        event.then()
        self.reload()

    def _refilter(self, text: str) -> None:
        self.view.set_filter(text)
        if self.view.snapshot is not None:
            self.shown()
        self.redraw()


def is_typing(node: Widget) -> bool:
    return node.screen.focused is not None and node.screen.focused.has_class("text-box")
