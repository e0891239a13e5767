"""When the board's selection moves by itself, and when its answer keys pause."""

import time
from collections.abc import Sequence

from cells.agent import BLOCKING, Wait
from cells.home import FAILED, FINISHED
from console.views import guard
from console.views.guard import KeyGuard
from console.views.questions.snapshot import Key, Snapshot
from console.views.rows import Rows

# A turn that the operator has just chosen is being read, so no new wait takes its place.
READING_SECONDS = 20


class Steering:
    """No key answers a row that has not been on screen, as it is now, for the length of the guard's pause."""

    def __init__(self, rows: Rows[Key], key_guard: KeyGuard):
        self.waiting: list[Key] = []  # those that the filter lets through
        self._rows = rows
        self._guard = key_guard
        self._arrived_at: dict[Key, float] = {}
        self._unvisited: set[Key] = set()  # blocked agents whose row has never been selected
        self._chosen: Key | None = None  # by hand, since the last load
        self._chosen_at = float("-inf")

    def show(
        self,
        waiting: list[Key],
        rest: Sequence[Key],
        snapshot: Snapshot,
        previous: Snapshot | None,
        *,
        is_editing: bool,
    ) -> None:
        before, was_waiting = self._rows.selected, self._rows.selected in self.waiting
        self.waiting = waiting
        fresh = set()
        if previous:
            fresh = _new_or_changed(snapshot, previous) - {self._chosen}
        self._chosen = None
        now = time.monotonic()
        self._arrived_at = {key: self._arrived_at.get(key, float("-inf")) for key in snapshot.waiting}
        self._arrived_at.update(dict.fromkeys(fresh, now))
        self._unvisited = (self._unvisited | fresh) & set(snapshot.of_kind(*BLOCKING))

        select = None
        if waiting and previous and not is_editing:
            select = self._destination(snapshot, previous, was_waiting)
        self._rows.show([*waiting, *rest], select)
        selected = self._rows.selected
        self._unvisited -= {selected}
        if previous and (selected != before or selected in fresh):
            self._guard.pause()

    def moved_by_hand(self) -> None:
        selected, now = self._rows.selected, time.monotonic()
        self._guard.resume()
        self._chosen, self._chosen_at = selected, now
        self._unvisited -= {selected}
        if selected in self._arrived_at and now - self._arrived_at[selected] < guard.PAUSE_SECONDS:
            self._guard.pause()

    def next_wait(self, is_here: bool) -> Key | None:
        """From another pane, the most urgent. From here, a blocked agent not yet looked at, else the next row."""
        selected = self._rows.selected
        others = [key for key in self.waiting if key != selected or not is_here]
        if not others:
            return None
        if not is_here or selected not in self.waiting:
            return others[0]
        for key in others:
            if key in self._unvisited:
                return key
        return self.waiting[(self.waiting.index(selected) + 1) % len(self.waiting)]

    def _destination(self, snapshot: Snapshot, previous: Snapshot, was_waiting: bool) -> Key | None:
        """The selection leaves a row that no longer waits, and comes to the first wait on an idle board.

        It never leaves a waiting row that takes digits, or a key meant for that row could allow a command.
        """
        selected, first = self._rows.selected, self.waiting[0]
        if was_waiting and selected not in self.waiting:
            pressing = set(snapshot.pressing)
            candidates = [key for key in self.waiting if key in pressing] or self.waiting
            if first in snapshot.of_kind(*BLOCKING):
                return first
            return candidates[min(self._rows.index, len(candidates) - 1)]
        is_reading = was_waiting and time.monotonic() - self._chosen_at < READING_SECONDS
        takes_digits = was_waiting and selected not in snapshot.of_kind(FAILED, FINISHED)
        is_first_new = first in snapshot.pressing and first not in previous.pressing
        if is_first_new and not (is_reading or takes_digits):
            return first
        if not previous.waiting:
            return first
        return None


def _new_or_changed(snapshot: Snapshot, previous: Snapshot) -> set[Key]:
    fresh = set(snapshot.waiting) - set(previous.waiting)
    for name, wait in snapshot.waits.items():
        if name in previous.waits and _as_shown(wait) != _as_shown(previous.waits[name]):
            fresh.add(name)
    return fresh


def _as_shown(wait: Wait) -> object:
    """Its request, without what a client's package notes on it for itself."""
    if wait.request is None:
        return None
    return wait.request._replace(route={}, holder=0)
