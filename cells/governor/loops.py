"""Finding calls that go round with the same results. No I/O."""

from collections.abc import Sequence
from typing import NamedTuple

from cells.governor.attempts import EDITED, FAILED, NOTHING_FOUND, OK, WAITED, Attempt


class Cycle(NamedTuple):
    turns: int = 0
    length: int = 0


def vain_retries(attempts: Sequence[Attempt]) -> int:
    """How often the last call has failed in this same way since the last edit, whatever came between."""
    if not attempts or attempts[-1].outcome != FAILED:
        return 0
    count = 0
    for attempt in reversed(attempts):
        if attempt.outcome == EDITED or attempt.moved_on_from(attempts[-1]):
            break
        count += attempt.fingerprint == attempts[-1].fingerprint
    return count


def turns(attempts: Sequence[Attempt], length: int) -> int:
    """How often in a row the last `length` calls have come with the same results."""
    if len(attempts) < length or _is_polling(attempts[-length:]):
        return 0
    matched = length
    while matched < len(attempts):
        earlier = attempts[-matched - 1]
        later = attempts[-matched - 1 + length]
        if earlier.fingerprint != later.fingerprint:
            break
        matched += 1
    return matched // length


def strongest_cycle(attempts: Sequence[Attempt], longest: int) -> Cycle:
    """Of the cycles of 2 to `longest` calls that have come round at least twice, the one with most turns."""
    strongest = Cycle()
    for length in range(2, min(longest, len(attempts) // 2) + 1):
        if attempts[-1].fingerprint != attempts[-1 - length].fingerprint:
            continue
        if len({attempt.fingerprint for attempt in attempts[-length:]}) == 1:
            continue  # one call again and again is a repeat
        count = turns(attempts, length)
        if count > max(strongest.turns, 1):
            strongest = Cycle(count, length)
    return strongest


def _is_polling(calls: Sequence[Attempt]) -> bool:
    """Whether one call waits and the rest only look. An edit, a build or a failure among them makes a loop."""
    outcomes = {call.outcome for call in calls}
    return WAITED in outcomes and outcomes <= {WAITED, OK, NOTHING_FOUND}
