"""The sets of bindings that are in force together."""

from textual.binding import Binding
from textual.dom import DOMNode
from textual.widgets import TextArea

from console.tui.deck.key_groups import declared
from console.tui.deck.screen import Deck
from console.tui.deck.settings import SettingsScreen
from console.tui.drafts.editor import Editor
from console.tui.drafts.kept import KeptDraftsScreen
from console.tui.panes.kinds import pane_class
from console.tui.panes.memory.history import HistoryScreen
from console.tui.panes.memory.try_prompt import TryPrompt
from console.tui.screens.choose import Choose
from console.tui.screens.confirm import Confirm
from console.tui.screens.dialog import Dialog
from console.tui.screens.reader import Reader
from console.tui.widgets.filter_box import FilterBox
from console.tui.widgets.rows import RowList
from console.views.panes import PANES


def scopes() -> list[list[Binding]]:
    owners: list[tuple[type[DOMNode], ...]] = [
        *((pane_class(name), Deck, RowList) for name in PANES),
        *((dialog, Dialog, RowList) for dialog in (Choose, HistoryScreen, KeptDraftsScreen, SettingsScreen)),
        *((dialog, Dialog) for dialog in (Confirm, Reader, TryPrompt)),
        (Editor, TextArea),
        (FilterBox, TextArea),
    ]
    return [[binding for owner in scope for binding in declared(owner)] for scope in owners]
