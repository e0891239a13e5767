"""A pane's keys: which are on, how the footer shows them, and when the guard holds them back."""

from collections.abc import Callable
from typing import Any

from textual import events
from textual.timer import Timer
from textual.widget import Widget

from console.views.actions import Action, Hint, actions_of
from console.views.view import View


class PaneKeys:
    def __init__(self, pane: Widget, view: View[Any, Any], redraw: Callable[[], None]):
        self.covered_row: str | None = None  # what was selected when a dialog or a draft opened
        self._pane = pane
        self._view = view
        self._redraw = redraw
        self._hints: list[Hint | None] = []
        self._guard_timer: Timer | None = None
        self._actions: dict[str, tuple[Action, object]] = {
            declared.id: (declared, owner)
            for owner in (view, pane)
            for declared in actions_of(type(owner)).values()
        }

    def find(self, action_id: str) -> tuple[Action, object]:
        """The action, and whose method it is."""
        return self._actions[action_id]

    def hint(self, action_id: str) -> Hint | None:
        declared, owner = self.find(action_id)
        hint = self._view.hint(declared)
        if hint is None or self._view.obstacle(declared, owner):
            return None
        return hint._replace(paused=self._view.is_paused(declared))

    def draw(self) -> None:
        """Tell the footer if a key went on or off, and look again when the guard's pause ends."""
        hints = [self.hint(action_id) for action_id in self._actions]
        if hints != self._hints:
            self._hints = hints
            self._pane.refresh_bindings()
        if self._guard_timer:
            self._guard_timer.stop()
        guard = self._view.guard
        if guard.paused:
            self._guard_timer = self._pane.set_timer(guard.seconds_left + 0.01, self._redraw)

    def drops_as_text(self, event: events.Key) -> bool:
        if not self._view.guard.expects_text:
            return False
        is_dropped = self._view.guard.drops_as_text(event.key, event.is_printable)
        if is_dropped:
            self._view.face.flash("No text box is open, so typing is ignored. Esc gives the keys back.")
        self._redraw()
        return is_dropped

    def cover(self) -> None:
        """A dialog or a draft now has the operator's eyes."""
        if self.covered_row is None:
            self.covered_row = self._view.selected_name()

    def uncover(self) -> None:
        """If the selection moved meanwhile, the next key is meant for a row that has gone."""
        if self.covered_row not in (None, self._view.selected_name()):
            self._view.guard.pause()
            self._redraw()
        self.covered_row = None
