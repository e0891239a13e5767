"""The footer: the keys that work where the focus is."""

from typing import Protocol, runtime_checkable

from rich.cells import cell_len
from textual.binding import ActiveBinding, Binding
from textual.keys import format_key
from textual.screen import Screen

from console.tui.widgets.bar import Bar
from console.tui.widgets.lines import LinesView
from console.views.lines import Span

# These stay when the line is too short for everything.
ALWAYS = ("deck.help", "deck.quit", "dialog.close")
KEY_NAMES = {"enter": "Enter", "pageup": "PgUp", "pagedown": "PgDn"}


@runtime_checkable
class HasObstacles(Protocol):
    def offers(self, binding: Binding) -> bool: ...

    def is_paused(self, binding: Binding) -> bool: ...


class KeyBar(Bar):
    def __init__(self) -> None:
        super().__init__()
        self._offered: dict[str, ActiveBinding] = {}

    def on_mount(self) -> None:
        self.screen.bindings_updated_signal.subscribe(self, self._list_keys)

    def on_resize(self) -> None:
        self._list_keys(self.screen)

    async def on_lines_view_picked(self, event: LinesView.Picked) -> None:
        event.stop()
        if active := self._offered.get(event.target):
            await self.app.run_action(active.binding.action, active.node)

    def _list_keys(self, screen: Screen[object]) -> None:
        self._offered = {}
        for active in sorted(screen.active_bindings.values(), key=_is_general):
            node, binding = active.node, active.binding
            if (
                binding.show
                and binding.id
                and not (isinstance(node, HasObstacles) and not node.offers(binding))
            ):
                self._offered.setdefault(binding.id, active)
        entries = {name: self._entry(active) for name, active in self._offered.items()}
        spare = [name for name in entries if name not in ALWAYS]
        while spare and sum(cell_len(s.text) for entry in entries.values() for s in entry) > self.size.width:
            del entries[spare.pop()]
        self.show([span for entry in entries.values() for span in entry])

    def _entry(self, active: ActiveBinding) -> tuple[Span, Span]:
        node, binding = active.node, active.binding
        paused = isinstance(node, HasObstacles) and node.is_paused(binding)
        target = binding.id or ""
        return (
            Span(f" {self._key_name(active)}", "off" if paused else "key", target=target),
            Span(f" {binding.description} ", "off" if paused else "plain", target=target),
        )

    def _key_name(self, active: ActiveBinding) -> str:
        if active.binding.id == "editor.save" and getattr(active.node, "enter_submits", False):
            return "Enter"
        return active.binding.key_display or key_name(active.binding).partition(" ")[0]


def key_name(binding: Binding) -> str:
    names = (KEY_NAMES.get(key) or format_key(key) for key in binding.key.replace(" ", "").split(","))
    return " ".join(name.title() if len(name) > 1 and name.islower() else name for name in names)


def _is_general(active: ActiveBinding) -> bool:
    return (active.binding.id or "").startswith(("pane.", "deck.", "dialog."))
