"""Taking out of an output what differs from run to run and says nothing. No I/O."""

import re

EXAMINED_CHARS = 8000

# A countdown is progress, so its digits are turned into letters, which stay.
_COUNTDOWN = r"(?a)\b(?:remaining|eta|left)\W{1,3}[\d:.]+|\b\d{1,9} ?\w{1,8} (?:remaining|left)"
_A_TIMING = r"(?:stamp|_?m?s|_?seconds)?\W{1,3}\d[\d.:]*"
# Each has a word without which it cannot match. Apart, they are many times faster than one pattern.
_LABELLED = (
    ("duration", rf"(?a)duration{_A_TIMING}"),
    ("elapsed", rf"(?a)elapsed{_A_TIMING}"),
    ("took", rf"(?a)took{_A_TIMING}"),
    ("time", rf"(?a)time{_A_TIMING}"),
    ("pid", r"(?a)\bp?pid\W{0,3}\d+"),
    ("pgid", r"(?a)pgid\W{0,3}\d+"),
    ("process", r"(?a)process(?:\W?id\W{0,3}\d+| \d{3,}+(?! of))"),
    ("thread", r"(?a)thread\W?id\W{0,3}\d+"),
    ("]:", r"(?a)\[(?<=\w\[)\d{3,7}\]:"),
    ("(node:", r"\(node:\d+"),
    ("/tmp/", r"(?a)/tmp/[\w.-]{0,20}tmp[\w.-]+"),
    ("/var/folders/", r"(?a)/var/folders/[\w+-]+/[\w+-]+/t/[\w.-]{0,20}tmp[\w.-]+"),  # macOS's /tmp
    ("pytest-", r"pytest-\d+"),
)
# These all start with a digit, which is matched first so that the search can skip to one.
_NUMERIC = r"""(?ax) \d (?<!\w\d)
    (?: \d{3}-\d\d-\d\d[t\ ]\d\d:\d\d(?::\d\d)?[.,\d]*                      # a date and time
      | \d?:\d\d:\d\d[.,\d]*                                                # a time of day
      | (?<=1)[78]\d{8}(?:\d{3}|\.\d+)?\b                                   # seconds since 1970
      | (?<=0)x[0-9a-f]{6,}                                                 # an address
      | (?:\d{0,3}[hm]\ ?\d){0,2}[\d.]{0,20}+\ ?(?:[nuµm]?s|secs?|(?:milli)?seconds?)\b  # a duration
    )
"""
_AS_LETTERS = str.maketrans("0123456789", "ABCDEFGHIJ")


def without_noise(output: str) -> str:
    """The output less its timings, timestamps, process ids and addresses.

    The middle of a long output just loses its digits.
    """
    if len(output) <= 2 * EXAMINED_CHARS:
        return _cleaned(output)
    # Cutting at a line's end keeps the cut in the same place when a timing before it changes in length.
    start = output.find("\n", EXAMINED_CHARS // 2, EXAMINED_CHARS) + 1 or EXAMINED_CHARS
    middle = output[start:-EXAMINED_CHARS].encode(errors="replace").translate(None, b"0123456789")
    return _cleaned(output[:start]) + middle.decode() + _cleaned(output[-EXAMINED_CHARS:])


def _cleaned(output: str) -> str:
    text = output.lower()
    if "remaining" in text or "left" in text or "eta:" in text or "eta " in text:
        text = re.sub(_COUNTDOWN, lambda countdown: countdown[0].translate(_AS_LETTERS), text)
    text = re.sub(_NUMERIC, "", text)
    for word, pattern in _LABELLED:
        if word in text:
            text = re.sub(pattern, word, text)
    return text
