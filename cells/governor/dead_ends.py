"""What a session has tried in vain. It outlasts prompts, for a compaction's recap and a capsule. No I/O."""

from cells.governor.attempts import FAILED, REPORTED_FAILURE, Attempt
from cells.governor.recurrence import Failure

MOST_DEAD_ENDS = 20


def with_attempt(dead_ends: tuple[Attempt, ...], attempt: Attempt) -> tuple[Attempt, ...]:
    """A call is a dead end while its latest try failed."""
    call = attempt.call
    others = [dead_end for dead_end in dead_ends if not dead_end.fingerprint.startswith(call)]
    if attempt.outcome in (FAILED, REPORTED_FAILURE):
        others.append(attempt)
    return tuple(others[-MOST_DEAD_ENDS:])


def with_vain_edits(dead_ends: tuple[Attempt, ...], failure: Failure) -> tuple[Attempt, ...]:
    """The edits that were made for a failure, up to the moment that it tripped."""
    hints = ", ".join(failure.edits.splitlines()[-3:])
    dead_end = Attempt(hints, FAILED, f"did not fix {failure.name}", fingerprint="")
    return (*dead_ends, dead_end)[-MOST_DEAD_ENDS:]
