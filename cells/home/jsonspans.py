"""Where each value stands in a valid file of JSON with comments.

The standard decoder skips the values that we pass over. That keeps an edit of a file of megabytes short
enough to fit between two writes of the client that owns the file.
"""

import json
import re
from collections.abc import Sequence
from typing import NamedTuple

from cells.home.jsontext import BOM

_COMMENT = rb"//[^\r\n]*+|/\*.*?\*/"
_STRING = rb'"(?:[^"\\]|\\.)*+"'
_STRING_OR_COMMENT = re.compile(rb"(%b)|%b|\A%b" % (_STRING, _COMMENT, BOM.encode()), re.DOTALL)
_STRING_OR_TRAILING_COMMA = re.compile(rb"(%b)|,(?=\s*+[]}])" % _STRING, re.DOTALL)
_NEXT_COMMA = re.compile(rb"(?:\s|%b)*+," % _COMMENT, re.DOTALL)
_TOKEN = re.compile(r"[^ \t\r\n,:]")

_decoder = json.JSONDecoder()


class Span(NamedTuple):
    """An object's member or an array's item, in byte offsets. A member starts at its name."""

    step: str | int
    start: int
    value_start: int
    end: int


class Outline:
    """The spans of one file. `root` is None if the file holds only comments and spaces."""

    def __init__(self, data: bytes):
        # In Latin-1 each byte is one character, so the decoder's offsets are the file's.
        self._text = data.decode("latin-1")
        try:
            self.root = self._find_root()
        except ValueError:
            self._text = _as_strict_json(data).decode("latin-1")
            self.root = self._find_root()

    def descend(self, start: Span, address: Sequence[str | int]) -> list[Span]:
        """The values along the address, from `start` to the deepest that exists."""
        way = [start]
        for step in address:
            matches = [child for child in self.children(way[-1]) if child.step == step]
            if not matches:
                break
            way.append(matches[-1])  # of duplicate names the last counts
        return way

    def children(self, parent: Span) -> list[Span]:
        bracket = self._text[parent.value_start]
        if bracket not in "{[":
            return []
        children: list[Span] = []
        start = self._next_token(parent.value_start + 1)
        while start < parent.end - 1:
            step: str | int = len(children)
            value_start = start
            if bracket == "{":
                name_end = self._value_end(start)
                step = json.loads(self._text[start:name_end].encode("latin-1"))
                value_start = self._next_token(name_end)
            end = self._value_end(value_start)
            children.append(Span(step, start, value_start, end))
            start = self._next_token(end)
        return children

    def _find_root(self) -> Span | None:
        start = self._next_token(0)
        if start == len(self._text):
            return None
        return Span("", start, start, self._value_end(start))

    def _value_end(self, start: int) -> int:
        return _decoder.raw_decode(self._text, start)[1]

    def _next_token(self, offset: int) -> int:
        token = _TOKEN.search(self._text, offset)
        if token is None:
            return len(self._text)
        return token.start()


def comma_after(data: bytes, offset: int) -> int | None:
    """Where the comma stands that follows a value, if one does."""
    match = _NEXT_COMMA.match(data, offset)
    if match is None:
        return None
    return match.end() - 1


def _as_strict_json(data: bytes) -> bytes:
    """Put spaces in place of the BOM, comments and trailing commas, so that every offset holds."""
    without_comments = _STRING_OR_COMMENT.sub(_keep_string_or_blank, data)
    return _STRING_OR_TRAILING_COMMA.sub(_keep_string_or_blank, without_comments)


def _keep_string_or_blank(match: re.Match[bytes]) -> bytes:
    return match[1] or b" " * len(match[0])
