"""The main screen: lays the panes out, and moves between them."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from textual import events
from textual.app import ComposeResult
from textual.binding import Binding
from textual.containers import Container
from textual.screen import Screen

from console.tui.deck.header import Header, tabs
from console.tui.keys import key
from console.tui.panes.pane import Pane, is_typing
from console.tui.widgets.bar import Bar
from console.tui.widgets.key_bar import KeyBar
from console.tui.widgets.lines import LinesView
from console.views.panes import PANES

FIRST_FRAME_WAIT = 0.3
WIDE = (120, 32)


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
        key("tab", "deck.next_pane", "Next pane", show=False, action="cycle(1)"),
        key("shift+tab", "deck.previous_pane", "Previous pane", show=False, action="cycle(-1)"),
        key("plus", "deck.zoom", "Zoom", "Give this pane the whole screen, or go back"),
        key("escape", "deck.unzoom", "Leave the zoom", show=False),
        key("comma", "deck.settings", "Settings", "Change the settings", show=False, action="app.settings"),
        key("exclamation_mark", "deck.faults", "Faults", "Show recent faults", show=False),
        key("ctrl+p", "deck.palette", "Palette", "Every action", show=False, action="app.command_palette"),
        key("question_mark", "deck.help", "Help", "Help for this pane", action="app.help"),
        key("q", "deck.quit", "Quit", action="app.quit"),
    ]

    def __init__(self, header: Header, panes: Sequence[Pane[Any]]):
        super().__init__()
        self.panes = panes
        self.active = panes[0]
        self.header = header
        self._tabs = Bar(id="tabs")
        self._zoomed = False

    def compose(self) -> ComposeResult:
        self._arrange()
        yield self.header
        yield self._tabs
        yield Container(*self.panes, id="panes")
        yield KeyBar()

    async def on_mount(self) -> None:
        self.active.take_focus()
        # One frame with data in it is sooner than an empty one and then five more.
        with suppress(TimeoutError):
            await asyncio.wait_for(
                asyncio.gather(*(pane.loader.loaded_once.wait() for pane in self.panes)), FIRST_FRAME_WAIT
            )
        self.set_interval(1, self._tick)

    def on_resize(self) -> None:
        self._arrange()

    def on_descendant_focus(self, event: events.DescendantFocus) -> None:
        pane = next(
            (pane for pane in self.panes if self.focused and pane in self.focused.ancestors), self.active
        )
        if pane is not self.active:
            self.active = pane
            self._arrange()

    def on_pane_changed(self) -> None:
        self.header.show_counts([pane.badge for pane in self.panes if pane.badge])
        self._tabs.show(tabs(self.panes, self.active, self.app.size.width))

    def on_lines_view_picked(self, event: LinesView.Picked) -> None:
        if event.target in PANES:
            self.action_pane(event.target)
        elif event.target == "faults":
            self.action_faults()

    def check_action(self, action: str, parameters: tuple[object, ...]) -> bool:
        if action == "cycle":
            editor = self.active.editor
            return not (editor and len(editor.boxes) > 1 and is_typing(self))
        if action == "unzoom":
            return self._zoomed and not is_typing(self) and not self.active.can_go_back
        return action != "zoom" or self._fits_all()

    def action_pane(self, name: str) -> None:
        self.active = next((pane for pane in self.panes if name == pane.view.NAME), self.active)
        self._arrange()
        self.active.take_focus()

    def action_cycle(self, step: int) -> None:
        self.action_pane(self.panes[(self.panes.index(self.active) + step) % len(self.panes)].view.NAME)

    def action_zoom(self) -> None:
        self._zoomed = not self._zoomed
        self._arrange()

    def action_unzoom(self) -> None:
        self.action_zoom()

    def action_faults(self) -> None:
        self.app.push_screen(self.header.faults_screen())

    def _fits_all(self) -> bool:
        width, height = self.app.size
        return len(self.panes) > 1 and width >= WIDE[0] and height >= WIDE[1]

    def _arrange(self) -> None:
        single = self._zoomed or not self._fits_all()
        self.set_class(single, "single")
        self.set_class(len(self.panes) > 1, "tabbed")
        for pane in self.panes:
            pane.set_class(pane is self.active, "active")
            pane.display = pane is self.active or not single
        self.on_pane_changed()

    def _tick(self) -> None:
        for pane in self.panes:
            pane.tick()
