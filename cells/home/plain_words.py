"""Telling the words that are plainly harmless from those that could be a credential."""

import functools
import re
import unicodedata

MASK = "***"

# A variable's quoted value belongs to its word. Other quoted text is judged a word at a time.
_SHELL_WORD = r"""\b[A-Z][A-Z\d_]*=(?:"[^"]*"?|'[^']*'?)|[^\s'"`|;&()<>{}\[\]\\]+"""
_PLAIN_PIECE = r"""(?x)
      (?: [a-z]{1,20} | [A-Z]{0,4}[a-z]{2,20} )
      (?: [A-Z]{1,4}[a-z]{2,20} | A[st] | By | I[dfnst] | No | O[fnr] | To | Up | V\d )*
      [A-Z]{0,4}
    | [A-Z]{1,16} | \d{1,5} | \w{1,4} | [^\x00-\x7f]+
    | (?:python|pip|sqlite|base|sha|md|utf|int|float|node|ruby|lib)\d{1,3}(?:sum)?
"""
MOST_DIGITS = 6


def only_harmless(command: str) -> str:
    """The command with only its plain words, short numbers, flags' names and paths."""
    return re.sub(_SHELL_WORD, lambda word: _harmless_word(word[0]), command)


@functools.lru_cache(maxsize=4096)
def _harmless_word(word: str) -> str:
    name, equals, value = word.partition("=")
    if equals and name and "://" not in name:
        # A variable is how a command is handed a secret, whatever its name.
        if name.isupper() and not re.fullmatch(r"\d{0,5}|true|false|[~.$]*/\S*|\.", value):
            value = MASK
        return f"{_harmless_word(name)}={_harmless_word(value)}"
    if word.startswith(("/", "./", "../", "~/")) or "://" in word or re.search(r"/.*\.[a-z]{1,5}\b", word):
        return _harmless_path(word)
    if is_plain(word):
        return word
    return MASK


def _harmless_path(path: str) -> str:
    """A path or an address keeps each plain part, and loses its query."""
    path, question_mark, _ = path.partition("?")
    parts = []
    for part in path.split("/"):
        is_numbered = re.fullmatch(r"[a-z_-]{1,30}(?:\d|\d{1,3}\.[a-z]{1,5})", part)
        if is_numbered or is_plain(part.removeprefix(f"{MASK}@")):
            parts.append(part)
        else:
            parts.append(MASK)
    kept = "/".join(parts)
    if question_mark:
        return f"{kept}?{MASK}"
    return kept


def is_plain(word: str) -> bool:
    """Whether it is made of short pieces that read as words or numbers, with few digits in all."""
    if re.fullmatch(r"(?:\d{1,3}\.){3}\d{1,3}(?::\d{1,5})?|\d{1,5},\d{1,5}p|[\W_]{0,4}", word):
        return True
    if not word.isascii():
        word = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", word))  # accents are no sign
    word = re.sub(r"\b20\d\d-\d\d-\d\d\b", "", word)  # a date's digits are no secret
    if sum(map(str.isdigit, word)) > MOST_DIGITS or re.search(r"(?i)[b-df-hj-np-tv-xz]{7}", word):
        return False
    pieces = re.split(r"[-_./:,+~*=]+", word.lstrip("^$@#").rstrip("$?…"))
    return all(re.fullmatch(_PLAIN_PIECE, piece) for piece in pieces if piece)
