"""What is wrong with a theme or a key map, which only Textual and the bindings themselves can tell."""

import re
from collections.abc import Iterator, Mapping

from textual.keys import Keys, format_key
from textual.theme import BUILTIN_THEMES

from console.tui.styles import THEMES
from console.views.settings.console import ConsoleSettings

_MODIFIERS = r"(?:(?:ctrl|alt|shift|meta|super)\+)*"


def console_problems(settings: ConsoleSettings) -> list[str]:
    problems = [f"celldeck.keys: {problem}" for problem in _key_problems(settings.keys)]
    themes = [*(theme.name for theme in THEMES), *BUILTIN_THEMES]
    if settings.theme not in themes:
        problems.append(f"celldeck.theme: there is no theme {settings.theme}; there are {', '.join(themes)}")
    return list(dict.fromkeys(problems))


def _key_problems(keymap: Mapping[str, str]) -> Iterator[str]:
    if not keymap:
        return
    # These load every dialog, which a start with the default keys does not need.
    from console.tui.keymap.fitting import clashes
    from console.tui.keymap.scopes import scopes

    known = {binding.id for scope in scopes() for binding in scope}
    for name, keys in keymap.items():
        if name not in known:
            yield f"there is no action {name}: ? in the console lists their ids"
        for key in keys.split(","):
            if not _is_key(key.strip()):
                yield f"{key.strip()!r} is no key: write it like x, f6 or ctrl+x"
    yield from clashes(keymap)


def _is_key(key: str) -> bool:
    plain = re.sub(f"^{_MODIFIERS}", "", key)
    return len(format_key(plain)) == 1 or plain in {known.value for known in Keys}
