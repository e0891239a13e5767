"""Testing the counts against their thresholds, and wording a trip. No I/O."""

from cells.governor.dead_ends import with_vain_edits
from cells.governor.loops import strongest_cycle
from cells.governor.recurrence import Failure
from cells.governor.settings import Limits
from cells.governor.state import State


def trip_if_due(state: State, limits: Limits) -> bool:
    """Trip the state on the first signal that has reached its threshold. Gives whether one had."""
    counters = state.counters(limits.cycle_length)
    # A failure trips when it comes back, and not at some later call.
    counters["failure"] = _latest_failure(state).times
    for signal, threshold in limits.thresholds.items():
        # Once is not yet a repeat, whatever the threshold says.
        if signal in ("repeat", "failure") and counters[signal] < 2:
            continue
        if threshold and counters[signal] >= threshold:
            _trip(state, signal, counters[signal], limits)
            return True
    return False


def _trip(state: State, signal: str, count: int, limits: Limits) -> None:
    state.signal = signal
    state.escalations += 1
    match signal:
        case "errors":
            state.reason = f"{count} consecutive tool errors"
        case "provider":
            state.reason = f"provider outage: {count} failed model calls"
        case "repeat":
            state.reason = f"the same call with the same result {count} times"
            state.loop = _calls_between_repeats(state, count)
        case "cycle":
            length = strongest_cycle(state.attempts, limits.cycle_length).length
            state.reason = f"a cycle of {length} calls with the same results {count} times"
            state.loop = tuple(attempt.fingerprint for attempt in state.attempts[-length:])
        case "failure":
            failure = _latest_failure(state)
            state.failure = failure.key
            state.reason = f"the same failure {count} times"
            if failure.edits:
                state.reason += ", with edits between"
                state.dead_ends = with_vain_edits(state.dead_ends, failure)
        case "rounds":
            state.reason = f"{count} rounds without progress"


def _latest_failure(state: State) -> Failure:
    """Of the failures that the last call named, the one most often counted. With none, one counted 0 times."""
    for failure in state.failures:
        if failure.seen_at == state.tool_calls:
            return failure
    return Failure("")


def _calls_between_repeats(state: State, count: int) -> tuple[str, ...]:
    """The fingerprints of the last call, and of whatever came between its last `count` tries."""
    fingerprints = [attempt.fingerprint for attempt in state.attempts]
    places = [place for place, fingerprint in enumerate(fingerprints) if fingerprint == fingerprints[-1]]
    return tuple(dict.fromkeys(fingerprints[places[-count] :]))
