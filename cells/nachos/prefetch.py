"""Which of the best entries a prompt gets inlined. No I/O."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from cells.nachos.entries import Entry

HEADING = "Recalled memory"


class Match(NamedTuple):
    entry: Entry
    score: float
    words: tuple[str, ...]
    inlined: bool = False


class Prefetch(NamedTuple):
    """The best entries for a prompt, best first, and the text that inlines those that fit."""

    ranked: tuple[Match, ...]
    text: str

    @property
    def inlined(self) -> list[Entry]:
        return [ranked.entry for ranked in self.ranked if ranked.inlined]


@dataclass(frozen=True)
class LastPrefetch:
    session: str = ""
    at: int = 0
    keys: tuple[str, ...] = ()


def fit(matches: Iterable[Match], chars: int, cap: int | None) -> Prefetch:
    """Inline each entry, whole, that `chars` characters and `cap` bytes still have room for."""
    ranked, text = [], HEADING
    for match in matches:
        longer = f"{text}\n\n## {match.entry.title}\n{match.entry.body}"
        fits = len(longer) <= chars and (cap is None or len(longer.encode()) <= cap)
        text = longer if fits else text
        ranked.append(match._replace(inlined=fits))
    return Prefetch(tuple(ranked), "" if text == HEADING else text)
