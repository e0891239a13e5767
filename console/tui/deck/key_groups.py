"""Which bindings belong to whom, for the help, the palette and the check of the key settings."""

from collections.abc import Iterable, Mapping
from typing import Any

from textual.binding import Binding
from textual.dom import DOMNode

from console.tui.panes.pane import Pane


def declared(owner: type[DOMNode]) -> list[Binding]:
    """The bindings that this very class declares."""
    return [binding for binding in vars(owner).get("BINDINGS", ()) if isinstance(binding, Binding)]


def of_pane(pane: type[Pane[Any]]) -> tuple[list[Binding], list[Binding]]:
    """The pane's own bindings, and those that every pane has."""
    common = [binding for binding in declared(pane) if (binding.id or "").startswith("pane.")]
    return [binding for binding in declared(pane) if binding not in common], common


def listed(bindings: Iterable[Binding], keymap: Mapping[str, str]) -> list[Binding]:
    """Those that have words to list, with the operator's keys."""
    return [
        binding.with_key(keymap.get(binding.id, binding.key), binding.key_display)
        for binding in bindings
        if binding.id and binding.description
    ]
