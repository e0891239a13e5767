"""Small rules for text that came from a user or an agent."""

import re
from importlib.util import source_hash

# Control characters but tab and newline, line separators, direction controls, and lone surrogates.
UNSAFE = "[\x00-\x08\x0b-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff]"


def harmless(text: str) -> str:
    """Text that cannot steer a terminal: each control or direction override becomes a visible mark."""
    if text.isprintable():
        return text
    return re.sub(UNSAFE, _mark, text.replace("\r\n", "\n"))


def one_line(text: str, limit: int | None = None) -> str:
    """The text with each run of white space as one space, cut to `limit` characters with an ellipsis."""
    if limit is None:
        return " ".join(text.split())
    return clip(" ".join(text.split(maxsplit=limit)[: limit + 1]), limit)


def clip(text: str, limit: int) -> str:
    if len(text) <= limit:
        return text
    if limit < 1:
        return ""
    return f"{text[: limit - 1]}…"


def host_of(url: str) -> str:
    """The host and port, which can be shown: the rest of an address may hold a credential."""
    return re.split("[/?#]", url.partition("://")[2])[0].rpartition("@")[2]


def digest(text: str | bytes) -> str:
    """A short fingerprint, for telling texts apart without keeping them."""
    import hashlib

    if isinstance(text, str):
        text = text.encode(errors="surrogatepass")
    return hashlib.sha256(text).hexdigest()[:16]


def cache_key(data: bytes) -> str:
    """A fingerprint that spares loading OpenSSL. It differs between Pythons, so nothing lasting may rest on it."""
    return source_hash(data).hex()


def duration(seconds: float) -> str:
    """A length of time in its one largest unit: 45s, 12m, 71h, 7d, 3y."""
    seconds = max(int(seconds), 0)
    for below, unit, name in (
        (60, 1, "s"),
        (3600, 60, "m"),
        (73 * 3600, 3600, "h"),
        (1000 * 86400, 86400, "d"),
    ):
        if seconds < below:
            return f"{seconds // unit}{name}"
    return f"{seconds // (365 * 86400)}y"


def plural(count: int, noun: str, nouns: str = "") -> str:
    if count == 1:
        return f"1 {noun}"
    return f"{count:,} {nouns or noun + 's'}"


def _mark(match: re.Match[str]) -> str:
    code = ord(match[0])
    if code < 0x20:
        return chr(0x2400 + code)  # Unicode's picture of that control
    return "\ufffd"
