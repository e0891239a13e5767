"""What is wrong with a theme or a key map, which only Textual and the bindings themselves can tell."""

import re
from collections.abc import Iterator, Mapping

from textual.binding import Binding
from textual.dom import DOMNode
from textual.keys import Keys, format_key
from textual.theme import BUILTIN_THEMES

from console.tui.styles import THEMES
from console.views.panes import PANES
from console.views.settings.console import ConsoleSettings

_MODIFIERS = r"(?:(?:ctrl|alt|shift|meta|super)\+)*"


def console_problems(settings: ConsoleSettings) -> list[str]:
    themes = [*(theme.name for theme in THEMES), *BUILTIN_THEMES]
    problems = [
        f"celldeck.keys: {problem}" for problem in (_key_problems(settings.keys) if settings.keys else ())
    ]
    if settings.theme not in themes:
        problems.append(f"celldeck.theme: there is no theme {settings.theme}; there are {', '.join(themes)}")
    return list(dict.fromkeys(problems))


def _key_problems(keymap: Mapping[str, str]) -> Iterator[str]:
    scopes = _scopes()
    known = {binding.id for scope in scopes for binding in scope}
    for name, keys in keymap.items():
        if name not in known:
            yield f"there is no action {name}: ? in the console lists their ids"
        yield from (
            f"{key!r} is no key: write it like x, f6 or ctrl+x" for key in _split(keys) if not _is_key(key)
        )
    for scope in scopes:
        taken: dict[str, Binding] = {}
        for binding in scope:
            for key in _split(keymap.get(binding.id or "", binding.key)):
                other = taken.setdefault(format_key(key), binding)
                if other is not binding and {other.id, binding.id} & keymap.keys():
                    yield f"{key} would be both {binding.id or binding.action} and {other.id or other.action}"


def _scopes() -> list[list[Binding]]:
    """The sets of bindings that are in force together."""
    from textual.widgets import TextArea

    from console.tui.deck.key_groups import declared
    from console.tui.deck.screen import Deck
    from console.tui.deck.settings import SettingsScreen
    from console.tui.drafts.editor import Editor
    from console.tui.panes.kinds import pane_class
    from console.tui.panes.memory.history import HistoryScreen
    from console.tui.panes.memory.try_prompt import TryPrompt
    from console.tui.screens.choose import Choose
    from console.tui.screens.confirm import Confirm
    from console.tui.screens.dialog import Dialog
    from console.tui.screens.reader import Reader
    from console.tui.widgets.filter_box import FilterBox
    from console.tui.widgets.rows import RowList

    owners: list[tuple[type[DOMNode], ...]] = [(pane_class(name), Deck, RowList) for name in PANES]
    owners += [(dialog, Dialog, RowList) for dialog in (Choose, HistoryScreen, SettingsScreen)]
    owners += [
        (Confirm, Dialog),
        (Reader, Dialog),
        (TryPrompt, Dialog),
        (Editor, TextArea),
        (FilterBox, TextArea),
    ]
    return [[binding for owner in scope for binding in declared(owner)] for scope in owners]


def _split(keys: str) -> list[str]:
    return [key.strip() for key in keys.split(",")]


def _is_key(key: str) -> bool:
    plain = re.sub(f"^{_MODIFIERS}", "", key)
    return len(format_key(plain)) == 1 or plain in {known.value for known in Keys}
