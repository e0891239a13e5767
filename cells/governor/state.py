"""What the governor knows of one session, or of one subagent."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from cells.governor.attempts import FAILED, Attempt
from cells.governor.loops import strongest_cycle, turns, vain_retries
from cells.governor.recurrence import Failure
from cells.home.errors import DamagedFile
from cells.home.records import revive


@dataclass
class State:
    """Every member is immutable, so a shallow copy is a whole one."""

    session: str = ""
    agent: str = ""
    goal: str = ""
    updated: int = 0
    unfed: tuple[str, ...] = ()  # the signals that this session's client cannot feed
    seen: tuple[str, ...] = ()  # digests of the latest events' keys

    # For the whole session.
    tool_calls: int = 0
    tool_errors: int = 0
    escalations: int = 0
    recovered_without_help: int = 0
    dead_ends: tuple[Attempt, ...] = ()

    # Since the last prompt.
    attempts: tuple[Attempt, ...] = ()
    failures: tuple[Failure, ...] = ()  # the most often counted first

    # Since the last success.
    errors: int = 0  # rounds in which every call failed
    provider_errors: int = 0
    rounds: int = 0

    # The present round.
    round: str = ""
    round_announced: bool = False  # a `Round` began it, so results with no id belong to it
    round_start: int = 0  # the number of its first call
    round_results: int = 0
    round_unfinished: bool = False  # some of its results are still to come
    round_outcome: str = ""  # "ok" once a call has succeeded, else "failed" once one has failed

    # The trip, while there is one.
    signal: str = ""
    reason: str = ""
    loop: tuple[str, ...] = ()  # fingerprints of the calls that tripped it, which cannot clear it
    failure: str = ""  # the key of the failure that tripped it, if one did
    told: bool = False  # whether a tool result of this round has carried the packet
    told_with: str = ""  # the digest of that result's key

    @property
    def tripped(self) -> bool:
        return bool(self.signal)

    def counters(self, cycle_length: int) -> dict[str, int]:
        """What each signal has counted so far."""
        cycle = strongest_cycle(self.attempts, cycle_length)
        repeats = turns(self.attempts, 1)
        if not cycle.turns:  # a call that fails as part of a cycle is left to that signal
            repeats = max(repeats, vain_retries(self.attempts))
        return {
            "errors": self.failed_rounds(),
            "provider": self.provider_errors,
            "repeat": repeats,
            "cycle": cycle.turns,
            "failure": max((failure.times for failure in self.failures), default=0),
            "rounds": self.rounds,
        }

    def tripping_failure(self) -> Failure | None:
        return next((failure for failure in self.failures if failure.key == self.failure), None)

    def failed_rounds(self) -> int:
        """A round counts only once all its results are in, because the last may still succeed."""
        if self.round_unfinished and self.round_outcome == "failed":
            return max(self.errors - 1, 0)
        return self.errors


def read_state(members: Mapping[str, Any], name: object) -> State:
    try:
        attempts = _attempts(members.get("attempts"))
        dead_ends = _attempts(members.get("dead_ends"))
        failures = tuple(_failure(row) for row in members.get("failures") or ())
    except TypeError:
        raise DamagedFile(f"{name}: a list has the wrong shape: mend the file or remove it") from None
    if "dead_ends" not in members:
        dead_ends = _still_failing(attempts)
    return revive(
        State, {**members, "attempts": attempts, "dead_ends": dead_ends, "failures": failures}, name
    )


def _still_failing(attempts: tuple[Attempt, ...]) -> tuple[Attempt, ...]:
    """The dead ends of a state that was stored without any: the calls whose latest try failed."""
    latest = {attempt.hint: attempt for attempt in attempts}
    return tuple(attempt for attempt in latest.values() if attempt.outcome == FAILED)


def _failure(row: Any) -> Failure:
    failure = Failure(*row)
    if list(map(type, failure)) != list(map(type, Failure(""))):
        raise TypeError
    return failure


def _attempts(rows: Any) -> tuple[Attempt, ...]:
    return tuple(Attempt(*map(str, row)) for row in rows or ())
