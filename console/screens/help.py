"""The help and the palette, both drawn from the bindings themselves."""

from collections.abc import Iterator, Mapping
from typing import Any

from textual.binding import Binding
from textual.dom import DOMNode

from console.panes.base import Pane
from console.screens.reader import Reader
from console.widgets.editor import Editor
from console.widgets.key_bar import key_name
from console.widgets.lines import Line, Span
from console.widgets.rows import RowList


def bindings_of(owner: type[DOMNode], keymap: Mapping[str, str]) -> Iterator[Binding]:
    """The class's own labelled bindings, with the operator's keys."""
    for binding in vars(owner).get("BINDINGS", ()):
        if isinstance(binding, Binding) and binding.id and binding.description:
            yield binding.with_key(keymap[binding.id]) if binding.id in keymap else binding


def help_screen(pane: Pane[Any], deck: type[DOMNode], keymap: Mapping[str, str]) -> Reader:
    groups: list[tuple[str, list[type[DOMNode]]]] = [
        (pane.TITLE, [type(pane)]),
        ("Everywhere", [Pane, deck]),
        ("In a list", [RowList]),
        ("In a draft", [Editor]),
    ]
    lines: list[Line] = [[Span(pane.ABOUT)]]
    for title, owners in groups:
        lines.append([Span(f"\n{title}", "accent")])
        lines += [
            [
                Span(f"{binding.key_display or key_name(binding):<15}", "key"),
                Span(binding.tooltip or binding.description),
                Span(f"  {binding.id}", "dim"),
            ]
            for owner in owners
            for binding in bindings_of(owner, keymap)
        ]
    lines.append([Span('\nTo remap: celldeck config set celldeck.keys \'{"questions.write": "i"}\'', "dim")])
    return Reader(f"Help: {pane.TITLE}", *lines)
