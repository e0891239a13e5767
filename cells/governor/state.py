"""What the governor knows of one session, or of one subagent."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from cells.governor.attempts import WAITED, Attempt
from cells.home.documents import revive
from cells.home.errors import DamagedFile


@dataclass(frozen=True)
class State:
    session: str = ""
    agent: str = ""
    goal: str = ""
    updated: int = 0
    unfed: tuple[str, ...] = ()  # the signals that this session's client cannot feed

    tool_calls: int = 0
    tool_errors: int = 0
    escalations: int = 0
    recovered_without_help: int = 0

    # Since the last progress; `attempts` since the last prompt.
    errors: int = 0
    provider_errors: int = 0
    rounds: int = 0
    attempts: tuple[Attempt, ...] = ()

    # The trip, while there is one.
    signal: str = ""
    reason: str = ""
    loop: tuple[str, ...] = ()  # fingerprints of the calls that tripped it, which cannot clear it
    told: bool = False  # whether a tool result of this round has carried the packet

    @property
    def tripped(self) -> bool:
        return bool(self.signal)

    def counters(self, cycle_length: int) -> dict[str, int]:
        return {
            "errors": self.errors,
            "provider": self.provider_errors,
            "repeat": self.turns(1),
            "cycle": self.cycle(cycle_length)[0],
            "rounds": self.rounds,
        }

    def turns(self, length: int) -> int:
        """How often in a row the last `length` calls have come with the same results. Waiting is no loop."""
        marks = [attempt.fingerprint for attempt in reversed(self.attempts)]
        if len(marks) < length or any(attempt.outcome == WAITED for attempt in self.attempts[-length:]):
            return 0
        run = next((i for i in range(length, len(marks)) if marks[i] != marks[i - length]), len(marks))
        return run // length

    def cycle(self, longest: int) -> tuple[int, int]:
        """The turns and the length of the strongest cycle of several calls."""
        lengths = [n for n in range(2, longest + 1) if len({a.fingerprint for a in self.attempts[-n:]}) > 1]
        turns, length = max(((self.turns(n), -n) for n in lengths), default=(0, 0))
        return (turns, -length) if turns > 1 else (0, 0)


def read_state(members: Mapping[str, Any], name: object) -> State:
    try:
        attempts = tuple(Attempt(*map(str, row)) for row in members.get("attempts") or ())
    except TypeError:
        raise DamagedFile(f"{name}: attempts has the wrong shape: mend the file or remove it") from None
    return revive(State, {**members, "attempts": attempts}, name)
