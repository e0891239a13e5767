"""How often we may ask something of the server.

ntfy gives an address 60 requests at once and one more every 5 seconds, and ntfy.sh 250 messages a day. We use
less, because a phone on the same network shares that address, and its taps must get through.
"""

from dataclasses import dataclass

AT_ONCE, SECONDS_EACH = 30, 8
DAILY_ON_NTFY_SH = 200
FIRST_PAUSE, LONGEST_PAUSE = 1, 30
FIRST_PAUSE_IF_REFUSED, LONGEST_PAUSE_IF_REFUSED = 6, 300


@dataclass
class Allowance:
    """It is stored, so that starting again does not begin with a full one."""

    full_at: float = 0.0
    day: int = 0
    spent_that_day: int = 0

    def has_room(self, now: float) -> bool:
        self.full_at = min(self.full_at, now + AT_ONCE * SECONDS_EACH)  # the clock may have been set back
        return self.full_at - now <= (AT_ONCE - 1) * SECONDS_EACH

    def spent_today(self, now: float) -> int:
        if self.day != now // 86400:
            return 0
        return self.spent_that_day

    def spend(self, now: float) -> None:
        self.full_at = max(self.full_at, now) + SECONDS_EACH
        self.spent_that_day = self.spent_today(now) + 1
        self.day = int(now // 86400)


def pause_after(failures: int, *, was_refused: bool) -> float:
    """Doubles with each failure in a row. A server that said no is left alone longer than one that is away."""
    doubling: int = 2 ** min(failures - 1, 10)
    if was_refused:
        return min(FIRST_PAUSE_IF_REFUSED * doubling, LONGEST_PAUSE_IF_REFUSED)
    return min(FIRST_PAUSE * doubling, LONGEST_PAUSE)
