"""A tool's answer, and the JSON that may be wrapped in it. No I/O."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from cells.fleet import wording
from cells.home.errors import DamagedFile, ServiceError
from cells.home.jsontext import parse_json

Items = dict[str, Any]  # by id, in the answer's order: an object, or a line of text


@dataclass(frozen=True)
class Answer:
    texts: list[str] = field(default_factory=list)
    structured: Any = None
    embedded: list[str] = field(default_factory=list)  # the text of each embedded resource
    resources: list[dict[str, Any]] = field(default_factory=list)  # links and embedded ones; each has a `uri`
    media: list[str] = field(default_factory=list)  # the type of each picture or sound

    def require_readable(self) -> None:
        if self.media and not (self.text().strip() or self.resources):
            raise Unreadable("the answer has no text", ", ".join(self.media))

    def documents(self) -> list[Any]:
        if self.structured is None:
            return [*self.texts, *self.embedded]
        return [self.structured, *self.embedded]

    def text(self) -> str:
        """The server's own words."""
        text = "\n".join([*self.texts, *self.embedded])
        if text or self.structured is None:
            return text
        return json.dumps(self.structured, ensure_ascii=False)


class Unreadable(ServiceError):
    """The answer is no list of this watch's items. `words` are the server's, not yet masked or cut."""

    def __init__(self, cause: str, words: str):
        super().__init__(cause)
        self.words = words


def unwrapped(value: Any) -> Any:
    """The JSON that a string holds: whole, after a heading or in a fence, or one value a line. Else the value."""
    if not isinstance(value, str):
        return value
    text = value.lstrip("\ufeff \t\r\n")
    if text.startswith(("{", "[", '"')) or text.rstrip() == "null":
        with suppress(NotJson):
            return unwrapped(parsed(text))
        with suppress(NotJson):
            return [parsed(line) for line in text.split("\n") if line.strip()]
    opening = re.search(r"(?m)^[{\[]|(?<=: )[{\[]", text[: wording.LONGEST_REMARK])
    if opening and opening.start() and not wording.sounds_like_trouble(text[: opening.start()]):
        with suppress(NotJson):
            return parsed(text[opening.start() :].rstrip().removesuffix("```"))
    return value


class NotJson(Exception):
    pass


def parsed(text: str) -> Any:
    try:
        return parse_json(text, "the tool's answer")
    except DamagedFile as refusal:
        if "nested deeper" in str(refusal):
            raise
        raise NotJson from None


def failed(cause: Any) -> Unreadable:
    return Unreadable("the tool says that it failed", as_text(cause))


def as_text(value: Any) -> str:
    if isinstance(value, str):
        return value
    return json.dumps(value, ensure_ascii=False)
