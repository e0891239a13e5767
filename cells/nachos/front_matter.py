"""The `name` and `description` in a note's front matter. No I/O.

Models often write front matter that is not valid YAML, such as a colon in a plain description, and its
other members must keep their bytes. So it is taken apart by lines.
"""

import re
from contextlib import suppress
from typing import NamedTuple

from cells.home.text import one_line

_BLOCK = re.compile(r"---[ \t]*\r?\n(?=\s*(?:#.*\n\s*)*[\w-]+[ \t]*:)((?:.*\n){1,200}?)---[ \t]*(?:\r?\n|\Z)")


class FrontMatter(NamedTuple):
    """The block at the start of a text, with its `---` lines."""

    text: str

    def get(self, member: str) -> str:
        """The member's value on one line; "" if it has none."""
        found = self._find(member)
        if not found:
            return ""
        value = found["value"].strip()
        if re.match(r"[|>][+-]?\d?\s", f"{value}\n"):
            return one_line(value.partition("\n")[2])
        return _unquoted(one_line(value))

    def with_value(self, member: str, value: str) -> "FrontMatter":
        """The same bytes, but for the value of a member that it has."""
        found = self._find(member)
        if not found or self.get(member) == value:
            return self
        start, end = found.span("value")
        return FrontMatter(f"{self.text[:start]} {_quoted(value)}{self.text[end:]}")

    def without(self, member: str) -> "FrontMatter":
        found = self._find(member)
        if not found:
            return self
        return FrontMatter(self.text[: found.start()] + self.text[found.end() :].lstrip("\r\n"))

    @property
    def members(self) -> str:
        """The lines between the `---` lines."""
        return "\n".join(self.text.splitlines()[1:-1]).strip()

    def _find(self, member: str) -> re.Match[str] | None:
        """A value runs on over indented lines."""
        return re.search(rf"(?m)^{member}[ \t]*:(?P<value>[^\r\n]*(?:[\r\n]+[ \t]+[^\r\n]*)*)", self.text)


def split_front_matter(text: str) -> tuple[FrontMatter, str]:
    """The front matter, which is empty if there is none, and the text after it."""
    found = _BLOCK.match(text)
    if not found:
        return FrontMatter(""), text
    return FrontMatter(found[0]), text[found.end() :]


def lift_front_matter(title: str, body: str, summary: str) -> tuple[str, str, str]:
    """A put's title, body and summary, where the body may be a whole note file.

    Its `name` and `description` fill in what was not given. Its other members go below the text.
    """
    front, text = split_front_matter(body.lstrip("\ufeff\r\n"))
    name = front.get("name")
    description = front.get("description")
    if not name and not description:
        return title, body, summary
    title = title.strip() or name
    summary = summary.strip() or description
    if title == name:
        front = front.without("name")
    if summary == description:
        front = front.without("description")
    # A note file often repeats its name as a heading, which an entry's body may not hold.
    text = re.sub(rf"(?i)\A\s*#{{1,2}}[ \t]+{re.escape(title)}[ \t\r]*\n", "", text)
    return title, f"{text.rstrip()}\n\n{front.members}", summary


def _unquoted(value: str) -> str:
    if len(value) > 1 and value[0] == value[-1] == "'":
        return value[1:-1].replace("''", "'")
    if len(value) > 1 and value[0] == value[-1] == '"':
        import json

        with suppress(ValueError):
            return one_line(json.loads(value)).encode(errors="replace").decode()
        return value[1:-1]
    return value


def _quoted(value: str) -> str:
    """As YAML that reads back as this very text."""
    import json

    is_a_constant = value.lower() in ("true", "false", "yes", "no", "on", "off", "null")
    if (
        value[:1].isalpha()
        and value.isprintable()
        and not is_a_constant
        and not re.search(r":( |$)| #", value)
    ):
        return value
    return json.dumps(value, ensure_ascii=False)
