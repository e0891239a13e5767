"""The help, drawn from the bindings themselves."""

from typing import Any

from textual.binding import Binding

from console.tui.deck.key_groups import declared, listed, of_pane
from console.tui.deck.screen import Deck
from console.tui.drafts.editor import Editor
from console.tui.keys import key_name
from console.tui.panes.pane import Pane
from console.tui.screens.reader import Reader
from console.tui.widgets.rows import RowList
from console.views.lines import Line, Span

REMAP = '\nTo remap: celldeck config set celldeck.keys \'{"questions.write": "i"}\''


def help_screen(pane: Pane[Any]) -> Reader:
    view = pane.view
    own, common = of_pane(type(pane))
    groups = {
        view.TITLE: own,
        "Everywhere": [*common, *declared(Deck)],
        "In a list": declared(RowList),
        "In a draft": declared(Editor),
    }
    lines: list[Line] = [[Span(view.ABOUT)]]
    for title, bindings in groups.items():
        lines.append([Span(f"\n{title}", "accent")])
        lines += [_line(binding) for binding in listed(bindings, view.workspace.keymap)]
    return Reader(f"Help: {view.TITLE}", *lines, [Span(REMAP, "dim")])


def _line(binding: Binding) -> Line:
    return [
        Span(f"{binding.key_display or key_name(binding):<15}", "key"),
        Span(binding.tooltip or binding.description),
        Span(f"  {binding.id}", "dim"),
    ]
