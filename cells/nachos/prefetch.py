"""Which of the best entries a prompt gets inlined, and why. No I/O."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from cells.home.errors import Refusal
from cells.home.text import cache_key
from cells.nachos.entries import Entry
from cells.nachos.manifest import fits

HEADING = "Recalled memory"
REST = "(Only a part. nachos_memory_recall gives the rest by this title.)"

CLEAR_SCORE = 0.75  # what the best entry must reach for anything to be inlined
SHARE_OF_BEST = 0.75  # what any other must reach
FAIR_SHARE = 480  # the characters that each relevant entry gets before the best gets more
SHORTEST_EXCERPT = 60

WHOLE = "clearly relevant"
PART = "clearly relevant, but long: the part that matches"
TOO_WEAK = f"too weak a match: under {CLEAR_SCORE}"
FAR_BEHIND = "far behind the best"
NO_ROOM = "no room left"
TOLD = "this session has it already"
FITS = "it fits"


class NotIndexed(Refusal):
    """The word index lacks more than the caller would wait for."""


class Match(NamedTuple):
    entry: Entry
    score: float
    words: tuple[str, ...]
    inlined: bool = False
    why: str = ""
    stems: tuple[tuple[str, float], ...] = ()  # those that matched, each with its worth


class Prefetch(NamedTuple):
    """The best entries for a prompt, best first, and the text that inlines the relevant ones.

    `fingerprints` name what that text holds, so that the session need not get it again.
    """

    ranked: tuple[Match, ...]
    text: str
    fingerprints: tuple[str, ...] = ()

    @property
    def inlined(self) -> list[Entry]:
        return [match.entry for match in self.ranked if match.inlined]


@dataclass(frozen=True)
class LastPrefetch:
    session: str = ""
    at: int = 0
    keys: tuple[str, ...] = ()


class _Decision(NamedTuple):
    why: str
    text: str = ""
    passages: Sequence[str] = ()  # of an excerpt, the best match first


def fingerprint(entry: Entry) -> str:
    """Names an entry as it reads now."""
    return cache_key(f"{entry.title}\n{entry.body}".encode())


def inline_relevant(matches: Sequence[Match], chars: int, cap: int | None, told: Collection[str]) -> Prefetch:
    """Inline what is clearly relevant, within `chars` characters and `cap` bytes.

    What the session was `told` before keeps its place and its room, so asking again brings in nothing weaker.
    """
    relevant = [match.score >= SHARE_OF_BEST * matches[0].score for match in matches].count(True)
    passed_over = FAR_BEHIND
    if matches and matches[0].score < CLEAR_SCORE:
        relevant, passed_over = 0, TOO_WEAK
    while True:
        decisions = _share_out(matches[:relevant], chars - len(HEADING))
        decisions += [_Decision(passed_over)] * (len(matches) - relevant)
        prefetch = _assembled(matches, decisions, told)
        if not prefetch.text or fits(prefetch.text, cap):
            return prefetch
        chars = len(prefetch.text) * 4 // 5


def inline_what_fits(
    matches: Sequence[Match], chars: int, cap: int | None, told: Collection[str]
) -> Prefetch:
    """Nodecode's rule: each entry, whole, that there is still room for."""
    decisions = []
    text = HEADING
    for match in matches:
        whole = _heading(match.entry) + match.entry.body
        if len(text + whole) <= chars and fits(text + whole, cap):
            text += whole
            decisions.append(_Decision(FITS, whole))
        else:
            decisions.append(_Decision(NO_ROOM))
    return _assembled(matches, decisions, told)


def _share_out(matches: Sequence[Match], room: int) -> list[_Decision]:
    """Each gets a fair share while the room lasts, best first. What is left then goes to the best that need it."""
    wholes = [_heading(match.entry) + match.entry.body for match in matches]
    shares = []
    for match, whole in zip(matches, wholes, strict=True):
        least = len(_heading(match.entry)) + SHORTEST_EXCERPT + len(REST) + 1
        share = min(len(whole), max(FAIR_SHARE, least), room)
        if share < min(len(whole), least):
            share = 0
        shares.append(share)
        room -= share
    decisions = []
    for match, whole, share in zip(matches, wholes, shares, strict=True):
        if not share:
            decisions.append(_Decision(NO_ROOM))
            continue
        room += share
        decision = _Decision(WHOLE, whole)
        if len(whole) > room:
            decision = _part(match, room)
        decisions.append(decision)
        room -= len(decision.text)
    return decisions


def _part(match: Match, room: int) -> _Decision:
    from cells.nachos.excerpts import excerpt

    heading = _heading(match.entry)
    part = excerpt(match.entry.body, match.stems, room - len(heading) - len(REST) - 1)
    return _Decision(PART, f"{heading}{part.text}\n{REST}", part.passages)


def _assembled(matches: Sequence[Match], decisions: list[_Decision], told: Collection[str]) -> Prefetch:
    ranked = []
    texts = []
    fingerprints = []
    for match, decision in zip(matches, decisions, strict=True):
        if not decision.text:
            ranked.append(match._replace(why=decision.why))
            continue
        whole = fingerprint(match.entry)
        own = [cache_key(f"{whole}{passage}".encode()) for passage in decision.passages] or [whole]
        if whole in told or own[0] in told:
            ranked.append(match._replace(why=TOLD))
            continue
        ranked.append(match._replace(inlined=True, why=decision.why))
        texts.append(decision.text)
        fingerprints += own
    if not texts:
        return Prefetch(tuple(ranked), "")
    return Prefetch(tuple(ranked), HEADING + "".join(texts), tuple(fingerprints))


def _heading(entry: Entry) -> str:
    if entry.in_store:
        return f"\n\n## {entry.title}\n"
    return f"\n\n## {entry.title}\n(from {entry.category})\n"
