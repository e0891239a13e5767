"""The main screen: lays the panes out, and moves between them."""

import asyncio
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Horizontal, Vertical
from textual.screen import Screen

from console.tui.deck.header import Header, tabs
from console.tui.deck.layout import COLUMN_SHARES, Shelf, column_of, share_height
from console.tui.drafts.kept import KeptDraftsScreen
from console.tui.keys import key
from console.tui.panes.face import Jump
from console.tui.panes.pane import Pane, is_typing
from console.tui.widgets.bar import Bar
from console.tui.widgets.key_bar import KeyBar
from console.tui.widgets.lines import LinesView
from console.views.actions import Hint
from console.views.drafts import KeptDraft
from console.views.panes import PANES
from console.views.workspace import Workspace

FIRST_FRAME_WAIT = 0.3
WIDE = (120, 32)
# New data opens or shelves a pane only once the keys and the mouse have been still for this long.
STILL_SECONDS = 2.0


class Deck(Screen[None], inherit_bindings=False):
    AUTO_FOCUS = ""
    BINDINGS = [
        *(
            key(
                f"f{n},alt+{n}", f"deck.{name}", f"Go to {name.title()}", show=False, action=f"pane('{name}')"
            )
            for n, name in enumerate(PANES, 1)
        ),
        # Textual reads Alt and a digit as the character that a Mac keyboard would make of it.
        *(
            Binding(sign, f"pane('{name}')", show=False, priority=True)
            for sign, name in zip("¡™£¢∞§¶•ª", PANES, strict=False)
        ),
        key("b", "deck.next_wait", "Next", "Go to the next thing that waits for you"),
        key("tab", "deck.next_pane", "Next pane", show=False, action="cycle(1)"),
        key("shift+tab", "deck.previous_pane", "Previous pane", show=False, action="cycle(-1)"),
        key("plus", "deck.zoom", "Zoom", "Give this pane the whole screen, or go back"),
        key("escape", "deck.unzoom", "Leave the zoom", show=False),
        key("comma", "deck.settings", "Settings", "Change the settings", show=False, action="app.settings"),
        key("exclamation_mark", "deck.faults", "Faults", "Show recent faults", show=False),
        key("D", "deck.drafts", "Drafts", "Show the drafts that were not sent", show=False),
        key("ctrl+p", "deck.palette", "Palette", "Every action", show=False, action="app.command_palette"),
        key("question_mark", "deck.help", "Help", "Help for this pane", action="app.help"),
        key("q", "deck.quit", "Quit", action="app.quit"),
    ]

    def __init__(self, workspace: Workspace, header: Header, panes: Sequence[Pane[Any]]):
        super().__init__()
        self.panes = panes
        self.active = panes[0]
        self.header = header
        self.last_input = 0.0
        self._workspace = workspace
        self._tabs = Bar(id="tabs")
        self._shelf = Shelf()
        self._columns = {side: Vertical(*column_of(side, panes), id=side) for side in COLUMN_SHARES}
        self._with_room = list(panes)
        self._zoomed = False

    def compose(self) -> ComposeResult:
        for side, column in self._columns.items():
            column.styles.width = f"{COLUMN_SHARES[side]}fr"
        share_height(self.panes)
        self._arrange()
        yield self.header
        yield self._tabs
        yield Horizontal(*self._columns.values(), id="panes")
        yield self._shelf
        yield KeyBar()

    async def on_mount(self) -> None:
        self.active.take_focus()
        # One frame with data in it is sooner than an empty one and then five more.
        with suppress(TimeoutError):
            await asyncio.wait_for(self._all_loaded(), FIRST_FRAME_WAIT)
        self._share_room()
        self.set_interval(1, self._tick)

    def on_resize(self) -> None:
        self._share_room()

    def on_screen_suspend(self) -> None:
        self.active.keys.cover()

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        if not self.stack_updates:  # it is new, so its styles were applied only just now
            event.refresh_styles = False
        for pane in self.panes:
            pane.uncover()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        for pane in self.panes:
            if pane is not self.active and self.focused and pane in self.focused.ancestors:
                self.active = pane
                self._arrange()

    def on_pane_changed(self) -> None:
        if self.active not in self.available:
            self.action_pane(self.available[0].view.NAME)
        for pane in self.panes:
            pane.accompany(self.active.view.session_in_sight())
        share_height(self.panes)
        self._follow_content()
        self.refresh_bindings()

    def on_lines_view_picked(self, event: LinesView.Picked) -> None:
        if event.target in PANES:
            self.action_pane(event.target)
        elif event.target == "faults":
            self.action_faults()
        elif event.target == "drafts":
            self.action_drafts()

    async def on_jump(self, event: Jump) -> None:
        pane = self.find(event.pane)
        if pane is None or not pane.view.select_session(event.session):
            self.active.face.flash(f"{event.pane.title()} has nothing of that agent's.")
            return
        self.action_pane(event.pane)
        if event.action:
            await pane.action_act(event.action)

    async def reopen_drafts(self) -> None:
        """Open what was being written when the last console ended."""
        await self._all_loaded()
        for kept in reversed(self._closed_drafts()):
            pane = self.find(kept.pane)
            if pane and self.is_active and not self.last_input and await pane.reopen(kept):
                self.action_pane(kept.pane)
        self._draw_bars()

    @property
    def available(self) -> Sequence[Pane[Any]]:
        """A cell that is off has no pane, unless that would leave none."""
        return [pane for pane in self.panes if not pane.view.is_off] or self.panes[:1]

    def find(self, name: str) -> Pane[Any] | None:
        return next((pane for pane in self.available if name == pane.view.NAME), None)

    def hint_for(self, binding: Binding) -> Hint | None:
        if not binding.show or (binding.id == "deck.next_wait" and not self._pane_with_next_wait()):
            return None
        return Hint(binding.description)

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "cycle":
            editor = self.active.editor
            return not (editor and len(editor.boxes) > 1 and is_typing(self))
        if action == "unzoom":
            return self._zoomed and not is_typing(self) and not self.active.can_go_back
        if action == "zoom":
            return self._fits_all()
        return True

    def action_pane(self, name: str) -> None:
        pane = self.find(name)
        if pane is None:
            self.active.face.flash(f"{name.title()} is turned off, or left out by --only.")
            return
        self.active = pane
        self._share_room()
        pane.redraw()
        pane.take_focus()

    def action_cycle(self, step: int) -> None:
        names = [pane.view.NAME for pane in self.available]
        place = 0
        if self.active in self.available:
            place = names.index(self.active.view.NAME)
        self.action_pane(names[(place + step) % len(names)])

    def action_next_wait(self) -> None:
        pane = self._pane_with_next_wait()
        if pane is None:
            self.active.face.flash("Nothing else waits for you.")
            return
        pane.view.select_next_wait(pane is self.active)
        self.action_pane(pane.view.NAME)

    def action_zoom(self) -> None:
        self._zoomed = not self._zoomed
        self._share_room()

    def action_unzoom(self) -> None:
        self.action_zoom()

    def action_faults(self) -> None:
        self.app.push_screen(self.header.faults_screen())

    def action_drafts(self) -> None:
        self.app.push_screen(KeptDraftsScreen(self._workspace, self._closed_drafts()))

    def _pane_with_next_wait(self) -> Pane[Any] | None:
        return next((pane for pane in self.available if pane.view.has_next_wait(pane is self.active)), None)

    async def _all_loaded(self) -> None:
        for pane in self.panes:
            await pane.loader.loaded_once.wait()

    def _closed_drafts(self) -> list[KeptDraft]:
        """Latest first."""
        editors = (pane.face.latest_editor for pane in self.panes)
        open_names = {
            editor.keeping.name for editor in editors if editor and editor.keeping and editor.is_attached
        }
        closed = [kept for kept in self._workspace.drafts.known.values() if kept.name not in open_names]
        return sorted(closed, key=lambda kept: -kept.at)

    def _fits_all(self) -> bool:
        width, height = self.app.size
        return len(self.panes) > 1 and width >= WIDE[0] and height >= WIDE[1]

    def _follow_content(self) -> None:
        if time.monotonic() - self.last_input >= STILL_SECONDS:
            self._share_room()
        else:
            self._draw_bars()

    def _share_room(self) -> None:
        self._with_room = [pane for pane in self.available if pane is self.active or pane.wants_room]
        self._arrange()

    def _arrange(self) -> None:
        is_single = self._zoomed or not self._fits_all()
        shown = [self.active] if is_single else self._with_room
        self._tabs.display = is_single and len(self.panes) > 1
        self._shelf.display = not is_single
        for pane in self.panes:
            pane.set_class(pane is self.active, "active")
            pane.display = pane in shown
        for side, column in self._columns.items():
            column.display = bool(column_of(side, shown))
        self._draw_bars()

    def _draw_bars(self) -> None:
        self.header.show_counts([pane.badge for pane in self.panes if pane.badge], len(self._closed_drafts()))
        self._tabs.show(tabs(self.available, self.active, self.app.size.width))
        self._shelf.show([pane for pane in self.available if pane not in self._with_room])

    def _tick(self) -> None:
        for pane in self.panes:
            pane.tick()
        self._follow_content()
