"""Hiding what looks like a credential in text that we keep or repeat."""

import re

MASK = "***"
_NAMED = r"(?i)((?:token|secret|password|api[_-]?key)\w{0,20}[\"']?\s?[=:]\s?[\"']?|bearer )[^\s\"']+"


def mask(text: str) -> str:
    return re.sub(_NAMED, rf"\1{MASK}", text)
