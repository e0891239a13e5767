"""What a question, its options and its answer may say."""

import re
import unicodedata
from collections.abc import Iterable
from typing import Literal

from cells.home.errors import BadInput
from cells.home.text import one_line
from cells.questions.items import Item

QUESTION_CHARS = 1200
OPTION_CHARS = 150
KEY_CHARS = 200
ANSWER_CHARS = 3500
ANSWER_BYTES = 6000

# How to take an answer that is a number: "either" refuses one that could be both.
Reading = Literal["either", "option", "text"]


def checked(text: str, what: str, limit: int) -> str:
    text = text.replace("\r\n", "\n").strip()
    if not text:
        raise BadInput(f"the {what} is empty")
    if len(text) > limit:
        raise BadInput(f"the {what} has {len(text):,} characters, and the limit is {limit:,}: shorten it")
    try:
        text.encode()
    except UnicodeEncodeError:
        raise BadInput(f"the {what} is not valid UTF-8 text") from None
    return text


def checked_options(options: Iterable[str], most: int) -> tuple[str, ...]:
    if isinstance(options, str):
        raise BadInput("options must be a list of texts")
    given = [checked(option, "option", OPTION_CHARS) for option in options if option.strip()]
    distinct = tuple(dict.fromkeys(given))
    if len(distinct) > most:
        raise BadInput(f"there are {len(distinct)} options, and max_options is {most}: offer fewer")
    return distinct


def checked_answer(text: str, what: str = "answer") -> str:
    text = checked(text, what, ANSWER_CHARS)
    size = len(text.encode())
    if size > ANSWER_BYTES:
        raise BadInput(f"the {what} has {size:,} bytes, and the limit is {ANSWER_BYTES:,}: shorten it")
    return text


def interpret(item: Item, given: str, reading: Reading) -> str:
    """The answer to store: an option's own words, or free text."""
    text = checked_answer(given)
    by_words = _option_with_words(item, text)
    if reading != "text" and item.options and re.fullmatch(r"\d{1,18}", text):
        return _by_number(item, int(text), by_words, reading)
    if by_words is not None:
        return by_words
    if reading == "option" or not item.allow_text:
        raise BadInput(f"that is not an option of #{item.id}, which offers {_menu(item)}")
    return text


def _option_with_words(item: Item, text: str) -> str | None:
    if text in item.options:
        return text
    return next((option for option in item.options if _fold(option) == _fold(text)), None)


def _by_number(item: Item, number: int, by_words: str | None, reading: Reading) -> str:
    if 1 <= number <= len(item.options):
        by_position = item.options[number - 1]
        if reading == "either" and by_words not in (None, by_position):
            raise BadInput(
                f"{number} could be option {number} ({by_position}) or the words {by_words!r}: "
                "say which with --option or --text"
            )
        return by_position
    if by_words is None or reading == "option":
        message = f"#{item.id} has no option {number}: it offers {_menu(item)}"
        if item.allow_text:
            message += "; --text sends the number itself"
        raise BadInput(message)
    return by_words


def _menu(item: Item) -> str:
    return one_line(", ".join(f"{n} {option}" for n, option in enumerate(item.options, 1)), 200) or "none"


def _fold(text: str) -> str:
    return unicodedata.normalize("NFC", one_line(text).casefold())
