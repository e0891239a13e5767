"""The part of a long entry that bears on a prompt. No I/O."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from cells.nachos.fences import marks
from cells.nachos.keys import fold

GAP = "\n…\n"
LONGEST_PASSAGE = 320


class Excerpt(NamedTuple):
    text: str
    passages: list[str]  # those that it holds, the best match first


def excerpt(body: str, stems: Sequence[tuple[str, float]], room: int) -> Excerpt:
    """At most `room` characters: the passages that match best and those around the best, in their order.

    `stems` are the prompt's stems that the entry holds, each with what a match on it is worth.
    """
    passages = list(_passages(body, min(room - 2 * len(GAP), LONGEST_PASSAGE)))
    scores = _scores(passages, stems)
    best = scores.index(max(scores))

    def priority(index: int) -> float:
        # What follows a passage explains it more often than what comes before.
        distance = index - best if index >= best else best - index + 0.5
        return scores[index] + (scores[best] + 0.01) / (1 + distance)

    chosen: list[int] = []
    room -= len(GAP)
    for index in sorted(range(len(passages)), key=priority, reverse=True):
        adjoins = index - 1 in chosen or index + 1 in chosen
        if chosen and not adjoins and scores[index] <= scores[best] / 2:
            continue
        cost = len(passages[index])
        if not adjoins:
            cost += len(GAP)
        if cost <= room:
            chosen.append(index)
            room -= cost
    return Excerpt(_joined(passages, sorted(chosen)), [passages[index] for index in chosen])


def _joined(passages: list[str], chosen: list[int]) -> str:
    text = ""
    expected = 0
    for index in chosen:
        if index != expected:
            text = text.rstrip() + GAP
        text += passages[index]
        expected = index + 1
    return text.strip("\n")


def _scores(passages: list[str], stems: Sequence[tuple[str, float]]) -> list[float]:
    """A stem that is all over the entry says little about where the answer is."""
    folded = [fold(passage) for passage in passages]
    scores = [0.0] * len(passages)
    for stem, worth in stems:
        pattern = re.compile(_spelling(stem))
        holders = [index for index, passage in enumerate(folded) if pattern.search(passage)]
        for index in holders:
            scores[index] += worth / math.sqrt(len(holders))
    return scores


def _spelling(stem: str) -> str:
    """A pattern for the words that have this stem: "polici" is policy's, and "cach" is in getCache."""
    if stem.isascii() and len(stem) <= 3:
        return f"(?<![a-z]){re.escape(stem)}"
    return re.escape(re.sub("[ei]$", "", stem))


def _passages(body: str, longest: int) -> Iterator[str]:
    """Code fences, paragraphs, list items and table rows, none longer than `longest`."""
    data = body.encode()
    done = 0
    for mark in marks(data, one_body=True):
        if mark.kind == "fence":
            yield from _prose(data[done : mark.start].decode(), longest)
            yield from _code(data[mark.start : mark.end].decode(), longest)
            done = mark.end + 1
    yield from _prose(data[done:].decode(), longest)


def _prose(text: str, longest: int) -> Iterator[str]:
    for passage in re.split(r"(?<=\n\n)(?!\n)|(?<=\n)(?=[-*+|#]|\d+[.)] )", text):
        if passage:
            yield from _cut(passage, longest, (r"(?<=\n)", r"(?<=[.!?] )|(?<=。)", r"(?<= )"))


def _code(fence: str, longest: int) -> Iterator[str]:
    """A long fence becomes several, so that none is left open."""
    if len(fence) < longest:
        yield f"{fence}\n"
        return
    opener, _, rest = fence.partition("\n")
    code, _, closer = rest.rpartition("\n")
    room = longest - len(opener) - len(closer) - 3
    if room < 20:
        yield from _prose(code, longest)
        return
    for piece in _cut(code, room, (r"(?<=\n)",)):
        yield f"{opener}\n{piece.rstrip()}\n{closer}\n"


def _cut(text: str, longest: int, boundaries: Sequence[str]) -> Iterator[str]:
    """Pieces that add up to the text, cut at the first kind of boundary that makes them short enough."""
    if len(text) <= longest:
        yield text
        return
    if not boundaries:
        yield from (text[start : start + longest] for start in range(0, len(text), longest))
        return
    piece = ""
    for part in re.split(boundaries[0], text):
        if piece and len(piece) + len(part) > longest:
            yield from _cut(piece, longest, boundaries[1:])
            piece = ""
        piece += part
    yield from _cut(piece, longest, boundaries[1:])
