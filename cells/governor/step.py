"""The decision: what one event does to a session's state. No I/O."""

import copy
from typing import NamedTuple

from cells.governor.attempts import FAILED, OK, Attempt, Reading, reading_of
from cells.governor.dead_ends import with_attempt
from cells.governor.events import Event, Prompt, ProviderError, Round, ToolResult
from cells.governor.recurrence import Check, after_a_check, after_an_edit, check_of, is_gone
from cells.governor.settings import Limits
from cells.governor.signals import trip_if_due
from cells.governor.state import State
from cells.home.masking import excerpt

# A trip is "recovered" when the agent gets out by itself, and "cleared" when anything else ends it.
TRIPPED, RECOVERED, CLEARED = "tripped", "recovered", "cleared"
GOAL_CHARS = 600


class Verdict(NamedTuple):
    state: State
    change: str = ""  # "tripped", "recovered", "cleared" or ""
    packet_due: bool = False
    reminder: bool = False  # a tool result of the round before carried the packet too


def step(state: State, event: Event, limits: Limits, reading: Reading | None = None) -> Verdict:
    """A pure function: the verdict holds a new state. A result's `reading` may be made beforehand."""
    return advance(copy.copy(state), event, limits, reading)


def advance(state: State, event: Event, limits: Limits, reading: Reading | None) -> Verdict:
    """Like `step`, but changes `state` itself."""
    if isinstance(event, Prompt):
        state.goal = state.goal or excerpt(event.text, GOAL_CHARS)
        return start_again(state)

    was_tripped, was_told = state.tripped, state.told
    _count(state, event, limits, reading)
    change = ""
    if was_tripped and not state.tripped:
        change = RECOVERED
        state.recovered_without_help += 1
    elif not was_tripped and trip_if_due(state, limits):
        change = TRIPPED

    if not state.tripped or isinstance(event, ProviderError) or _is_between_checks(state):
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
    _end_trip(state)
    _begin_round(state, "")
    state.errors = state.provider_errors = state.rounds = 0
    state.attempts = state.failures = ()
    if was_tripped:
        return Verdict(state, CLEARED)
    return Verdict(state)


def _is_between_checks(state: State) -> bool:
    """While the agent reads and edits, it is not told again. The packet comes when the failure does."""
    failure = state.tripping_failure()
    return failure is not None and failure.seen_at < state.tool_calls


def _count(
    state: State, event: ToolResult | ProviderError | Round, limits: Limits, reading: Reading | None
) -> None:
    if isinstance(event, ProviderError):
        state.provider_errors += 1
    elif isinstance(event, Round):
        _begin_round(state, "", announced=True)
        state.rounds += 1
    else:
        _join_round(state, event)
        if not (event.stopped or event.not_run):
            _count_result(state, reading or reading_of(event), event, limits)


def _begin_round(state: State, name: str, *, announced: bool = False) -> None:
    state.round = name
    state.round_announced = announced
    state.round_start = state.tool_calls + 1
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


def _count_result(state: State, reading: Reading, result: ToolResult, limits: Limits) -> None:
    call, attempt, failures = reading
    is_moving = bool(state.attempts) and attempt.moved_on_from(state.attempts[-1])
    # The same call twice in one reply is one attempt: the model had not seen the first result.
    if state.round_results == 1 or state.attempts[-1:] != (attempt,):
        state.attempts = (*state.attempts, attempt)[-limits.attempts_kept :]
    state.dead_ends = with_attempt(state.dead_ends, attempt)
    state.tool_calls += 1
    if attempt.outcome == FAILED:
        _count_error(state, is_moving)
    else:
        _count_success(state, attempt)
    if failures or state.failures or attempt.outcome == FAILED:
        check = check_of(call, result.output, attempt, failures, state.tool_calls, state.round_start)
        _follow_failures(state, check)


def _count_success(state: State, attempt: Attempt) -> None:
    """A success ends a trip, unless it is part of the loop. Edits always are, while a failure comes back."""
    state.round_outcome = OK
    state.errors = 0
    if attempt.fingerprint in state.loop:
        return
    state.provider_errors = state.rounds = 0
    if not state.failure:
        _end_trip(state)


def _follow_failures(state: State, check: Check) -> None:
    if check.is_edit:
        state.failures = after_an_edit(state.failures, check.attempt.hint)
    tripping = state.tripping_failure()
    if tripping and is_gone(tripping, check):
        state.failures = ()
    state.failures = after_a_check(state.failures, check)
    if state.failure and not state.tripping_failure():
        _end_trip(state)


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


def _end_trip(state: State) -> None:
    state.signal = state.reason = state.failure = ""
    state.loop = ()
    state.told = False
