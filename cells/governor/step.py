"""The decision: a pure function of a session's state and one event."""

from dataclasses import replace
from typing import NamedTuple

from cells.governor.attempts import FAILED, attempt_of
from cells.governor.events import Event, Prompt, ProviderError, Round, ToolResult
from cells.governor.settings import Limits
from cells.governor.state import State
from cells.home.masking import excerpt

TRIPPED, RECOVERED = "tripped", "recovered"
GOAL_CHARS = 600
MOST_ATTEMPTS = 500


class Verdict(NamedTuple):
    """`change` is "tripped", "recovered" or "". `reminder`: this round's packet was on a tool result too."""

    state: State
    change: str = ""
    packet_due: bool = False
    reminder: bool = False


def step(state: State, event: Event, limits: Limits) -> Verdict:
    if isinstance(event, Prompt):
        return Verdict(replace(started_again(state), goal=state.goal or excerpt(event.text, GOAL_CHARS)))
    if isinstance(event, ToolResult) and event.stopped:
        return Verdict(state)
    after = _counted(state, event, limits)
    change = RECOVERED if state.tripped and not after.tripped else ""
    if not (after.tripped or change):
        after = _tested(after, limits)
        change = TRIPPED if after.tripped else ""
    if not after.tripped or isinstance(event, ProviderError):
        return Verdict(after, change)
    if isinstance(event, Round):
        return Verdict(replace(after, told=False), change, True, after.told)
    # Where a client does not say when a round ends, each result is one.
    return Verdict(replace(after, told=True), change, not after.told or "rounds" in after.unfed)


def started_again(state: State) -> State:
    return replace(_progressed(state), attempts=())


def _counted(state: State, event: ToolResult | ProviderError | Round, limits: Limits) -> State:
    if isinstance(event, Round):
        return replace(state, rounds=state.rounds + 1)
    if isinstance(event, ProviderError):
        return replace(state, provider_errors=state.provider_errors + 1)
    attempt, thresholds = attempt_of(event), limits.thresholds
    needed = (
        12,
        limits.settings.max_packet_actions,
        thresholds["repeat"],
        thresholds["cycle"] * limits.cycle_length,
    )
    polling = bool(state.attempts) and attempt.moved_on_from(state.attempts[-1])
    attempts = (*state.attempts, attempt)[-min(max(needed), MOST_ATTEMPTS) :]
    state = replace(state, attempts=attempts, tool_calls=state.tool_calls + 1)
    if attempt.outcome == FAILED and polling:
        return replace(state, errors=max(state.errors, 1), rounds=0, tool_errors=state.tool_errors + 1)
    if attempt.outcome == FAILED:
        return replace(state, errors=state.errors + 1, tool_errors=state.tool_errors + 1)
    if attempt.fingerprint in state.loop:
        return replace(state, errors=0)
    return replace(_progressed(state), recovered_without_help=state.recovered_without_help + state.tripped)


def _progressed(state: State) -> State:
    return replace(state, errors=0, provider_errors=0, rounds=0, signal="", reason="", loop=(), told=False)


def _tested(state: State, limits: Limits) -> State:
    counters = state.counters(limits.cycle_length)
    for signal, threshold in limits.thresholds.items():
        # One call is not yet a repeat, whatever the threshold says.
        if threshold and (count := counters[signal]) >= max(threshold, 2 if signal == "repeat" else 1):
            length = {"repeat": 1, "cycle": state.cycle(limits.cycle_length)[1]}.get(signal, 0)
            reason = {
                "errors": f"{count} consecutive tool errors",
                "provider": f"provider outage: {count} failed model calls",
                "repeat": f"the same call with the same result {count} times",
                "cycle": f"a cycle of {length} calls with the same results {count} times",
                "rounds": f"{count} rounds without progress",
            }[signal]
            loop = tuple(attempt.fingerprint for attempt in state.attempts[-length:]) if length else ()
            escalations = state.escalations + 1
            return replace(state, signal=signal, reason=reason, loop=loop, escalations=escalations)
    return state
