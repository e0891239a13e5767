"""The default ranker: BM25 over title and body, plus the category, plus words that stand close.

FTS5 picks the candidates. We score them, because its own score has fixed constants and gives nothing
for a word that half of the entries hold, which in a small store is every word.
"""

import itertools
import math
from collections import defaultdict
from collections.abc import Sequence

from cells.nachos.entries import Entry
from cells.nachos.index import Index
from cells.nachos.prefetch import Match
from cells.nachos.terms import is_one_ideograph

SATURATION, LENGTH_WEIGHT = 0.9, 0.4  # k1 and b, at the usual values for short passages
NEAR_WORDS, NEAR_WEIGHT = 3, 0.5
CANDIDATES = 100


def rank_bm25(index: Index, entries: Sequence[Entry], words: list[str], count: int) -> list[Match]:
    visible = {entry.content_id: entry for entry in entries}
    expression = " OR ".join(f'"{word}"*' if is_one_ideograph(word) else f'"{word}"' for word in words)
    found = filter(visible.__contains__, index.candidates(expression))
    lengths = index.lengths(list(itertools.islice(found, min(max(CANDIDATES, count), len(visible)))))
    scores: dict[int, float] = defaultdict(float)
    matched: dict[int, dict[str, None]] = defaultdict(dict)
    previous: dict[int, list[int]] = {}
    previous_rarity = 0.0
    for stem, word in index.stems(words).items():
        stems = (stem, f"{stem}\U0010ffff" if is_one_ideograph(stem) else stem)
        rarity = {field: _rarity(held, index.size) for field, held in index.holders(*stems).items()}
        positions: dict[int, list[int]] = defaultdict(list)
        for entry, field, position in index.places(*stems, lengths):
            matched[entry][word] = None
            if field == "text":
                positions[entry].append(position)
            else:
                scores[entry] += rarity[field]
        for entry, own in positions.items():
            damping = SATURATION * (1 - LENGTH_WEIGHT + LENGTH_WEIGHT * lengths[entry] / index.average_length)
            scores[entry] += rarity["text"] * len(own) * (SATURATION + 1) / (len(own) + damping)
            if _near(own, previous.get(entry, [])):
                scores[entry] += NEAR_WEIGHT * min(rarity["text"], previous_rarity)
        previous, previous_rarity = positions, rarity.get("text", 0.0)
    best = sorted(scores, key=lambda entry: (-scores[entry], visible[entry].title))[:count]
    return [Match(visible[entry], scores[entry], tuple(matched[entry])) for entry in best]


def _rarity(holders: int, total: int) -> float:
    return math.log(1 + (max(total - holders, 0) + 0.5) / (holders + 0.5))


def _near(first: list[int], second: list[int]) -> bool:
    others = set(second)
    return bool(others) and any(
        not others.isdisjoint(range(at - NEAR_WORDS, at + NEAR_WORDS + 1)) for at in first
    )
