"""The application around the deck: its theme and keys, the palette, alerts, copying and quitting."""

import time
from collections.abc import Iterable
from functools import partial
from typing import Any

from textual import events
from textual.app import SystemCommand
from textual.binding import Binding
from textual.dom import DOMNode
from textual.notifications import SeverityLevel
from textual.screen import Screen

from cells.home import NoticeSettings, Refusal, harmless, load_settings
from console.tui import terminal
from console.tui.deck.help import help_screen
from console.tui.deck.key_groups import declared, listed, of_pane
from console.tui.deck.screen import Deck
from console.tui.drafts.editor import Editor
from console.tui.keymap.check import console_problems
from console.tui.keys import key_name
from console.tui.panes.face import Alert
from console.tui.panes.pane import Pane
from console.tui.private import DiscreetApp, write_to_terminal
from console.tui.screens.confirm import Confirm
from console.tui.styles import STYLESHEETS, THEMES
from console.tui.widgets.rows import RowList
from console.tui.work import in_worker
from console.views.lines import dotted
from console.views.settings.console import ConsoleSettings
from console.views.terminal import copy_beside_terminal
from console.views.workspace import Workspace

QUIT_WITH_DRAFT = "A draft is not sent. It will be here when you come back. Quit?"


class Shell(DiscreetApp):
    TITLE = "celldeck"
    CSS_PATH = list(STYLESHEETS)
    NOTIFICATION_TIMEOUT = 6

    deck: Deck

    def __init__(self, workspace: Workspace):
        super().__init__()
        self.workspace = workspace
        self.home = workspace.home
        self.animation_level = "none"
        self._settings = ConsoleSettings()
        self._alerts = True
        self._has_toasts = False
        self._window_title = ""
        for theme in THEMES:
            self.register_theme(theme)
        # Read before the first frame, so that it is not drawn in another theme first.
        try:
            self._apply_settings(self._read_settings())
        except Refusal:
            self.theme = self._settings.theme
        self.stylesheet.set_variables(self.get_css_variables())
        self._styled_for = self.theme, self.ansi_color

    def refresh_css(self, animate: bool = True) -> None:
        """Textual would parse and apply every style a second time before the first frame, for the same theme."""
        if self._styled_for != (self.theme, self.ansi_color):
            self._styled_for = self.theme, self.ansi_color
            super().refresh_css(animate)

    def on_mount(self) -> None:
        self.watch(self, "theme", self._remember_theme, init=False)

    def reload_settings(self) -> None:
        in_worker(self, self._read_settings, self._apply_settings, self._settings_refused)

    def notify(
        self,
        message: str,
        *,
        title: str = "",
        severity: SeverityLevel = "information",
        timeout: float | None = None,
        markup: bool = False,
    ) -> None:
        self._has_toasts = True
        super().notify(
            harmless(message), title=harmless(title), severity=severity, timeout=timeout, markup=False
        )

    def copy_to_clipboard(self, text: str) -> None:
        """Textual copies by an escape sequence, which works over SSH."""
        text = harmless(text)
        super().copy_to_clipboard(text)
        in_worker(self, lambda: copy_beside_terminal(text))
        self.deck.active.face.flash("Copied")

    async def on_event(self, event: events.Event) -> None:
        if isinstance(event, events.InputEvent):
            self.deck.last_input = time.monotonic()
        if isinstance(event, events.Key) and not event.is_forwarded:
            if self._has_toasts:  # the operator has moved on
                self._has_toasts = False
                self.clear_notifications()
            if self.screen is self.deck and self.deck.active.keys.drops_as_text(event):
                return
        await super().on_event(event)

    def get_system_commands(self, screen: Screen[Any]) -> Iterable[SystemCommand]:
        yield SystemCommand("Theme", "Choose a theme; it is remembered", self.action_change_theme)
        active = self.deck.active
        groups: list[tuple[DOMNode, str, list[Binding]]] = [
            *((pane, f"{pane.view.TITLE}: ", of_pane(type(pane))[0]) for pane in self.deck.available),
            (active, "", of_pane(type(active))[1]),
            (self.deck, "", declared(Deck)),
            (active.parts.rows, "", declared(RowList)),
        ]
        for node, prefix, bindings in groups:
            for binding in listed(bindings, self.workspace.keymap):
                hint = f"{key_name(binding)}   {binding.id}"
                run = partial(self._run_in, node, binding.action)
                yield SystemCommand(prefix + binding.tooltip, hint, run)

    def action_command_palette(self) -> None:
        # Its actions are the deck's, and a second palette anywhere in the stack would end the app.
        if self.screen is self.deck:
            super().action_command_palette()

    def action_help(self) -> None:
        self.push_screen(help_screen(self.deck.active))

    def action_settings(self) -> None:
        from console.tui.deck.settings import SettingsScreen

        self.push_screen(SettingsScreen(self.home, console_problems))

    async def action_quit(self) -> None:
        if not any(editor.dirty for screen in self.screen_stack for editor in screen.query(Editor)):
            self.exit()
        elif not isinstance(self.screen, Confirm):
            await self.push_screen(Confirm(QUIT_WITH_DRAFT, "Quit", self.exit))

    async def action_help_quit(self) -> None:  # type: ignore[override]
        await self.action_quit()

    def on_pane_changed(self) -> None:
        title = dotted(*(pane.view.shown_alarm() for pane in self.deck.panes), "celldeck")
        if title != self._window_title:
            self._window_title = title
            self._tell_terminal(terminal.title_sequence(title))

    def on_alert(self, alert: Alert) -> None:
        self._tell_terminal(f"\a{terminal.notice_sequence(alert.text)}")

    def _tell_terminal(self, sequence: str) -> None:
        if self._alerts:
            write_to_terminal(self, sequence)

    async def _run_in(self, node: DOMNode, action: str) -> None:
        if isinstance(node, Pane):
            self.deck.action_pane(node.view.NAME)
        await self.run_action(action, node)

    def _read_settings(self) -> tuple[ConsoleSettings, bool]:
        return load_settings(self.home, ConsoleSettings), load_settings(self.home, NoticeSettings).alerts

    def _apply_settings(self, settings: tuple[ConsoleSettings, bool]) -> None:
        before = self._settings
        self._settings, self._alerts = settings
        if self._settings == before and self.is_running:
            return
        problems = console_problems(self._settings)
        for problem in problems:
            self.notify(problem, severity="warning")
        if any(problem.startswith("celldeck.keys") for problem in problems):
            self._use_keys({})  # keys that clash could cancel a question where the operator meant to move
        else:
            self._use_keys(self._settings.keys)
        if self._settings.theme in self.available_themes:
            self.theme = self._settings.theme
        else:
            self.theme = ConsoleSettings.theme

    def _use_keys(self, keymap: dict[str, str]) -> None:
        if keymap:
            from console.tui.keymap.fitting import fitted

            keymap = fitted(keymap)
        if keymap != self.workspace.keymap:
            self.workspace.keymap = keymap
            self.set_keymap(keymap)

    def _settings_refused(self, refusal: Refusal) -> None:
        if not any(str(pane.view.problem) == str(refusal) for pane in self.deck.panes):
            self.notify(str(refusal), severity="error")

    def _remember_theme(self, theme: str) -> None:
        def store() -> None:
            from cells.home import edit_config

            edit_config(self.home, {("celldeck", "theme"): theme})

        if theme != self._settings.theme and not self.home.read_only:
            in_worker(self, store)
