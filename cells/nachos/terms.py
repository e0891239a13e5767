"""Text as the words that the index holds and that a prompt asks for."""

import functools
import re
from typing import NamedTuple

from cells.nachos.keys import CJK, fold
from cells.nachos.words import COMMON_WORDS, IRREGULAR, STOP_WORDS

MOST_TERMS = 64
PROMPT_CHARS = 20_000
COMMON_WEIGHT = 0.25

# Thai, Lao, Tibetan, Myanmar, Khmer and the Tai scripts: letters, with no spaces between the words.
UNSPACED = "\u0e01-\u0eff\u0f40-\u0fbc\u1000-\u103f\u1780-\u17d3\u1950-\u19df\u1a20-\u1a7f"

_WORD = r"[^\s!-/:-@\[-`{-\xbf\u2000-\u206f\u3000-\u303f\uff00-\uff0f\uff1a-\uff20]+"


class Term(NamedTuple):
    """A word of a prompt. In a script without spaces, it is a pair of characters."""

    word: str
    weight: float = 1.0  # how much a match on it says
    bulk: float = 1.0  # how much it adds to the prompt's length, in meaningful words
    is_common: bool = False
    is_prefix: bool = False  # a single character, which matches every pair that starts with it


def indexed(text: str) -> str:
    """Text for SQLite's tokenizer, which knows neither C++, nor camelCase, nor scripts without spaces."""
    text = re.sub(r"\+\+(?<=[A-Za-z]..)(?!\w)", "plusplus", text)
    text = re.sub(r"#(?<=[A-Za-z]#)(?!\w)", "sharp", text)
    pieces = re.split("([A-Za-z]+)", text)
    pieces[1::2] = map(_with_parts, pieces[1::2])
    text = fold("".join(pieces))
    if text.isascii():
        return text
    return re.sub(f"[{CJK}]+|[{UNSPACED}]+", _pairs, text)


def query_terms(prompt: str) -> list[Term]:
    """The prompt's meaningful words in order; of a long prompt, those at its start and end."""
    if len(prompt) > PROMPT_CHARS:
        prompt = f"{prompt[: PROMPT_CHARS // 2]} {prompt[-PROMPT_CHARS // 2 :]}"
    # A pasted link is many words that the person did not say.
    prompt = re.sub(r"https?://[!-~]+", " ", prompt)
    words = re.findall(_WORD, indexed(prompt))
    meaningful = [
        word[:100]
        for previous, word in zip(["", *words], words, strict=False)
        if _says_something(word, previous)
    ]
    distinct = list(dict.fromkeys(meaningful))
    if len(distinct) > MOST_TERMS:
        distinct = distinct[: MOST_TERMS // 2] + distinct[-MOST_TERMS // 2 :]
    return [_term(word) for word in distinct]


def _says_something(word: str, previous: str) -> bool:
    if word in STOP_WORDS or not word.isprintable():
        return False
    if word.isascii():
        return True
    ends_a_run = len(word) == 1 and len(previous) == 2 and previous.endswith(word)
    is_hiragana = min(word) >= "\u3040" and max(word) <= "\u309f"  # which alone is grammar
    return any(map(str.isalnum, word)) and not ends_a_run and not is_hiragana


def _term(word: str) -> Term:
    if word.isascii():
        if _is_common(word):
            return Term(word, COMMON_WEIGHT, COMMON_WEIGHT, is_common=True)
        return Term(word)
    # A word is about two characters in Chinese, and about five in Thai.
    if re.match(f"[{CJK}]", word):
        return Term(word, 1.0, 0.5, is_prefix=len(word) == 1)
    if re.match(f"[{UNSPACED}]", word):
        return Term(word, 0.4, 0.2)
    return Term(word)


def _is_common(word: str) -> bool:
    root = re.sub("(ing|ed|es|s)$", "", word)
    return not COMMON_WORDS.isdisjoint((word, root, f"{root}e", re.sub(r"(.)\1$", r"\1", root)))


@functools.lru_cache(maxsize=1 << 15)
def _with_parts(letters: str) -> str:
    """A run of letters as it is indexed. parseConfigFile is itself and its three words."""
    whole = letters.lower()
    if letters[1:].islower() or letters.isupper():
        return IRREGULAR.get(whole, whole)
    parts = re.findall("[A-Z]{2,}s(?![a-z])|[A-Z]+(?![a-z])|[A-Z]?[a-z]+", letters)
    if len(parts) < 2:
        return whole
    return " ".join([whole, *(IRREGULAR.get(part.lower(), part) for part in parts)])


def _pairs(run: re.Match[str]) -> str:
    text = run[0]
    # The last character stands alone, so that every character starts a token.
    return f" {' '.join([text[i : i + 2] for i in range(len(text))])} "
