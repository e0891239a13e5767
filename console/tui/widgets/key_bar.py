"""The footer: the keys that work where the focus is."""

from typing import NamedTuple

from rich.cells import cell_len
from textual.binding import ActiveBinding
from textual.screen import Screen

from console.tui.keys import NO_KEY, key_name
from console.tui.widgets.bar import Bar
from console.tui.widgets.lines import LinesView
from console.views.actions import Hint
from console.views.lines import Span

# These stay when the line is too short for everything.
ALWAYS = ("deck.next_wait", "deck.help", "dialog.close")


class Offer(NamedTuple):
    active: ActiveBinding
    hint: Hint

    @property
    def spans(self) -> list[Span]:
        target = self.active.binding.id or ""
        key = self.hint.key or key_name(self.active.binding).partition(" ")[0]
        if self.hint.paused:
            return [Span(f" {key}", "off", target=target), Span(f" {self.hint.label} ", "off", target=target)]
        return [Span(f" {key}", "key", target=target), Span(f" {self.hint.label} ", target=target)]


class KeyBar(Bar):
    """A widget with a method `hint_for(binding)` decides how its own keys show, and gives None to hide one."""

    def __init__(self) -> None:
        super().__init__()
        self._offers: dict[str, Offer] = {}

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, self._list_keys)

    def on_resize(self) -> None:
        self._list_keys(self.screen)

    async def on_lines_view_picked(self, event: LinesView.Picked) -> None:
        event.stop()
        if event.target in self._offers:
            active = self._offers[event.target].active
            await self.app.run_action(active.binding.action, active.node)

    def _list_keys(self, screen: Screen[object]) -> None:
        self._offers = {}
        for active in sorted(screen.active_bindings.values(), key=_rank):
            hint = _hint(active)
            if hint and active.binding.id:
                self._offers.setdefault(active.binding.id, Offer(active, hint))
        spare = [name for name in self._offers if name not in ALWAYS]
        while spare and sum(cell_len(span.text) for span in self._offered_spans()) > self.size.width:
            del self._offers[spare.pop()]
        self.show(self._offered_spans())

    def _offered_spans(self) -> list[Span]:
        return [span for offer in self._offers.values() for span in offer.spans]


def _hint(active: ActiveBinding) -> Hint | None:
    binding = active.binding
    if not binding.id or binding.key == NO_KEY:
        return None
    if hasattr(active.node, "hint_for"):
        hint: Hint | None = active.node.hint_for(binding)
        return hint
    if binding.show:
        return Hint(binding.description)
    return None


def _rank(active: ActiveBinding) -> int:
    """The keys of the place come first, and those that work everywhere last."""
    name = active.binding.id or ""
    if name == "deck.next_wait":
        return 1
    if name.startswith(("pane.", "deck.", "dialog.")):
        return 2
    return 0
