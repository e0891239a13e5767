"""Nodecode's ranker, exactly, so that the operator can see what a Nodecode agent sees."""

import math
import re
from collections import Counter
from collections.abc import Sequence

from cells.nachos.entries import Entry
from cells.nachos.keys import fold
from cells.nachos.prefetch import Match


def rank_tfidf(entries: Sequence[Entry], prompt: str, count: int) -> list[Match]:
    terms = dict.fromkeys(_tokens(prompt))
    whole = fold(prompt.strip())
    candidates = [entry for entry in entries if whole in entry.folded] or entries
    tokens = [_tokens(f"{entry.title} {entry.summary}") for entry in candidates]
    hits = [Counter(token for token in own if token in terms) for own in tokens]
    holders = Counter(term for found in hits for term in found)
    weight = {term: 1 + math.log((1 + len(candidates)) / (1 + held)) for term, held in holders.items()}
    matches = []
    for entry, own, found in zip(candidates, tokens, hits, strict=True):
        if found:
            score = sum(found[term] / len(own) * weight[term] for term in sorted(found))
            matches.append(Match(entry, score, tuple(found)))
    return sorted(matches, key=lambda match: -match.score)[:count]


def _tokens(text: str) -> list[str]:
    return re.findall("[a-z0-9]+", text.lower())
