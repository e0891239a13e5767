"""The default ranker: BM25 over title and body, plus the title, summary, category, and words that stand close.

FTS5 picks the candidates. We score them, because its own score has fixed constants and gives nothing
for a word that half of the entries hold, which in a small store is every word.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Collection, Mapping

from cells.nachos.entries import Entry
from cells.nachos.index import Index
from cells.nachos.prefetch import Match
from cells.nachos.terms import Term

SATURATION, LENGTH_WEIGHT = 1.4, 0.75  # BM25's k1 and b
PADDING_WORDS = 20  # added to every length, since among short entries a few words more or less mean nothing
TITLE_WEIGHT, SUMMARY_WEIGHT = 0.5, 0.25
NEAR_WORDS, NEAR_WEIGHT = 3, 0.5
CANDIDATES = 100
# A handful of entries cannot show that a word is common, so a smaller store counts as this large.
SMALLEST_STORE = 20


def rank_bm25(index: Index, visible: Mapping[int, Entry], terms: list[Term], count: int) -> list[Match]:
    """The best of `visible`, which is by `content_id`. Scores mean the same in any store and for any length of prompt.

    An entry scores about 1 if it is the only one to hold the only word of the prompt.
    """
    found = filter(visible.__contains__, index.candidates(terms))
    candidates = list(itertools.islice(found, min(max(CANDIDATES, count), len(visible))))
    tally = _Tally(index, candidates)
    stems = index.stems(terms)
    for stem, term in stems.items():
        tally.add(stem, term)
    unit = tally.rarity(1) * math.sqrt(_length(stems.values()))
    best = sorted(tally.scores, key=lambda row: (-tally.scores[row], visible[row].title))[:count]
    return [
        Match(visible[row], tally.scores[row] / unit, tuple(tally.words[row]), stems=tuple(tally.stems[row]))
        for row in best
    ]


def _length(terms: Collection[Term]) -> float:
    """A prompt with no word of its own, such as "run it again", counts as having one that matched nothing."""
    common = sum(term.bulk for term in terms if term.is_common)
    own = sum(term.bulk for term in terms if not term.is_common)
    return common + max(own, 1)


class _Tally:
    """The candidates' scores, added up over the prompt's words in their order."""

    def __init__(self, index: Index, candidates: list[int]):
        self._index = index
        self._lengths = index.lengths(candidates)
        self.scores: dict[int, float] = defaultdict(float)
        self.words: dict[int, dict[str, None]] = defaultdict(dict)
        self.stems: dict[int, list[tuple[str, float]]] = defaultdict(list)
        self._last_positions: dict[int, list[int]] = {}
        self._last_worth = 0.0

    def rarity(self, holders: int) -> float:
        total = max(self._index.size, SMALLEST_STORE)
        return math.log(1 + (max(total - holders, 0) + 0.5) / (holders + 0.5))

    def add(self, stem: str, term: Term) -> None:
        last = f"{stem}\U0010ffff" if term.is_prefix else stem
        holders = self._index.holders(stem, last)
        worth = term.weight * self.rarity(holders.get("text", 0))
        positions: dict[int, list[int]] = defaultdict(list)
        bonuses: dict[tuple[int, str], float] = {}
        for row, field, position in self._index.places(stem, last, self._lengths):
            self.words[row][term.word] = None
            if field == "text":
                positions[row].append(position)
            elif field == "title":
                bonuses[row, field] = TITLE_WEIGHT * worth
            else:
                bonuses[row, field] = term.weight * self.rarity(holders[field])
        for (row, _), bonus in bonuses.items():
            self.scores[row] += bonus
        for row, own in positions.items():
            self.stems[row].append((stem, worth))
            self.scores[row] += worth * self._frequency(len(own), self._lengths[row].words)
            is_in_summary = own[0] < self._lengths[row].opening and (row, "title") not in bonuses
            if is_in_summary and not term.is_common:
                self.scores[row] += SUMMARY_WEIGHT * worth
            if _near(own, self._last_positions.get(row, [])):
                self.scores[row] += NEAR_WEIGHT * min(worth, self._last_worth)
        self._last_positions, self._last_worth = positions, worth

    def _frequency(self, uses: int, length: int) -> float:
        """1 for one use in an entry of average length. Each further use adds less, as it does in a long entry."""
        relative_length = (length + PADDING_WORDS) / (self._index.average_length + PADDING_WORDS)
        damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * relative_length)
        return uses * (SATURATION + 1) / (uses + damping)


def _near(first: list[int], second: list[int]) -> bool:
    if not second:
        return False
    others = set(second)
    return any(not others.isdisjoint(range(at - NEAR_WORDS, at + NEAR_WORDS + 1)) for at in first)
