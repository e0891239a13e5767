"""What the screens of clients that take keys have in common."""

import re
from typing import Protocol

from cells.requests import Request

# A client may cut a long question, so only this many of its letters are compared.
QUESTION_CHARS = 60


class Shown(Protocol):
    """The dialog on a client's screen."""

    @property
    def text(self) -> str:
        """All of it; "" when no dialog is up."""

    def is_for(self, request: Request) -> bool: ...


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
