"""The decision: what one event does to a session's state. No I/O."""

import copy
from typing import NamedTuple

from cells.governor.attempts import FAILED, OK, Attempt, attempt_of
from cells.governor.events import Event, Prompt, ProviderError, Round, ToolResult
from cells.governor.loops import strongest_cycle
from cells.governor.settings import Limits
from cells.governor.state import State
from cells.home.masking import excerpt

# A trip is "recovered" when the agent gets out by itself, and "cleared" when anything else ends it.
TRIPPED, RECOVERED, CLEARED = "tripped", "recovered", "cleared"
GOAL_CHARS = 600
MOST_DEAD_ENDS = 20


class Verdict(NamedTuple):
    state: State
    change: str = ""  # "tripped", "recovered", "cleared" or ""
    packet_due: bool = False
    reminder: bool = False  # a tool result of the round before carried the packet too


def step(state: State, event: Event, limits: Limits) -> Verdict:
    """A pure function: the verdict holds a new state."""
    return advance(copy.copy(state), event, limits)


def advance(state: State, event: Event, limits: Limits) -> Verdict:
    """Like `step`, but changes `state` itself."""
    if isinstance(event, Prompt):
        state.goal = state.goal or excerpt(event.text, GOAL_CHARS)
        return start_again(state)

    was_tripped, was_told = state.tripped, state.told
    _count(state, event, limits)
    change = ""
    if was_tripped and not state.tripped:
        change = RECOVERED
        state.recovered_without_help += 1
    elif not was_tripped and _trip_if_due(state, limits):
        change = TRIPPED

    if not state.tripped or isinstance(event, ProviderError):
        return Verdict(state, change)
    if isinstance(event, Round):
        return Verdict(state, change, packet_due=True, reminder=was_told)
    if state.told or event.stopped:
        return Verdict(state, change)
    state.told = True
    return Verdict(state, change, packet_due=True)


def start_again(state: State) -> Verdict:
    """Zero the counts and end any trip. The goal, the totals and the dead ends stay."""
    was_tripped = state.tripped
    _note_progress(state)
    _begin_round(state, "")
    state.attempts = ()
    if was_tripped:
        return Verdict(state, CLEARED)
    return Verdict(state)


def _count(state: State, event: ToolResult | ProviderError | Round, limits: Limits) -> None:
    if isinstance(event, ProviderError):
        state.provider_errors += 1
    elif isinstance(event, Round):
        _begin_round(state, "", announced=True)
        state.rounds += 1
    else:
        _join_round(state, event)
        if not (event.stopped or event.not_run):
            _count_attempt(state, attempt_of(event), limits)


def _begin_round(state: State, name: str, *, announced: bool = False) -> None:
    state.round = name
    state.round_announced = announced
    state.round_results = 0
    state.round_unfinished = False
    state.round_outcome = ""
    state.told = False


def _join_round(state: State, result: ToolResult) -> None:
    """Put a result in its round. When nothing tells the rounds apart, each result is one."""
    if state.round_announced:
        state.round = result.round
        state.round_announced = not result.round
    elif not result.round:
        _begin_round(state, "")
    elif result.round != state.round:
        _begin_round(state, result.round)
        if not result.stopped:
            state.rounds += 1
    state.round_results += 1
    state.round_unfinished = state.round_results < result.round_size


def _count_attempt(state: State, attempt: Attempt, limits: Limits) -> None:
    is_moving = bool(state.attempts) and attempt.moved_on_from(state.attempts[-1])
    state.attempts = (*state.attempts, attempt)[-limits.attempts_kept :]
    state.tool_calls += 1
    _update_dead_ends(state, attempt)
    if attempt.outcome == FAILED:
        _count_error(state, is_moving)
        return
    state.round_outcome = OK
    state.errors = 0
    if attempt.fingerprint not in state.loop:
        _note_progress(state)


def _count_error(state: State, is_moving: bool) -> None:
    """`is_moving`: the call before was the same one, and it failed differently."""
    state.tool_errors += 1
    if is_moving:
        state.rounds = 0
    if state.round_outcome:
        return
    state.round_outcome = FAILED
    if is_moving:
        state.errors = max(state.errors, 1)
    else:
        state.errors += 1


def _update_dead_ends(state: State, attempt: Attempt) -> None:
    """Keep the calls whose latest try failed, each once, the latest last."""
    others = [dead_end for dead_end in state.dead_ends if dead_end.call != attempt.call]
    if attempt.outcome == FAILED:
        others.append(attempt)
    state.dead_ends = tuple(others[-MOST_DEAD_ENDS:])


def _note_progress(state: State) -> None:
    state.errors = state.provider_errors = state.rounds = 0
    state.signal = state.reason = ""
    state.loop = ()
    state.told = False


def _trip_if_due(state: State, limits: Limits) -> bool:
    counters = state.counters(limits.cycle_length)
    for signal, threshold in limits.thresholds.items():
        # One call is not yet a repeat, whatever the threshold says.
        if signal == "repeat" and counters[signal] < 2:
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
            state.loop = (state.attempts[-1].fingerprint,)
        case "cycle":
            length = strongest_cycle(state.attempts, limits.cycle_length).length
            state.reason = f"a cycle of {length} calls with the same results {count} times"
            state.loop = tuple(attempt.fingerprint for attempt in state.attempts[-length:])
        case "rounds":
            state.reason = f"{count} rounds without progress"
