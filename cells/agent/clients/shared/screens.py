"""What the screens of clients that take keys have in common."""

import re
import time
from collections.abc import Callable
from typing import Protocol

from cells.requests import PERMISSION, Request

# A client may cut a long question, so only this many of its letters are compared.
QUESTION_CHARS = 60
RULE_SHOWS_WITHIN = 1.0
LOOK_EVERY = 0.03


class Shown(Protocol):
    """The dialog on a client's screen."""

    @property
    def text(self) -> str:
        """All of it; "" when no dialog is up."""

    @property
    def rule(self) -> str:
        """What its "always" would allow, where only the screen tells that; else ""."""

    def is_for(self, request: Request) -> bool: ...


def with_shown_rule(request: Request, look: Callable[[], Shown]) -> Request:
    """For a client whose dialog alone tells the rule. One that is behind another gets it when its turn comes."""
    deadline = time.monotonic() + RULE_SHOWS_WITHIN
    while request.kind == PERMISSION and time.monotonic() < deadline:
        dialog = look()
        if dialog.is_for(request):
            return request._replace(rule=dialog.rule)
        if dialog.text:
            break
        time.sleep(LOOK_EVERY)
    return request


def last_box(screen: str) -> list[str]:
    """The lines within the box that has nothing under it. Any other box is history, and has the prompt below."""
    lines = screen.rstrip().splitlines()
    if not lines or not lines[-1].startswith("╰"):
        return []
    box: list[str] = []
    for line in reversed(lines[:-1]):
        if not line.startswith("│"):
            break
        box.insert(0, line.rstrip().removeprefix("│").removesuffix("│"))
    return box


def squeezed(text: str) -> str:
    """Without what wrapping adds and takes away."""
    return re.sub(r"[\s│]+", "", text)


def has_question(text: str, question: str) -> bool:
    """A question may be drawn as Markdown, so only its letters are compared."""
    return _letters(question)[:QUESTION_CHARS] in _letters(text)


def has_letters(text: str, words: str) -> bool:
    """Whatever their case and punctuation: a tool `web_fetch` is shown as "WebFetch"."""
    return _letters(words).casefold() in _letters(text).casefold()


def key_of(options: dict[str, str], opening: str) -> str:
    """The key of the option that begins with these words, or "". `options` has each key by its words."""
    return next((key for words, key in options.items() if words.startswith(opening)), "")


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text)
