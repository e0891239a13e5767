"""What a stuck agent is told. No I/O."""

from cells.governor.attempts import FAILED
from cells.governor.state import State

# Statements, because a model may take an order in a tool result for an injection.
WAY_OUT = (
    "More of the same is unlikely to work. The way out is to hand the remaining work, with this packet, to a "
    "subagent or a stronger model; with neither, it is to stop and give this packet to the operator as the "
    "blocker report."
)
WAY_OUT_OF_OUTAGE = (
    "This is an outage at the model provider, and says nothing about the work so far. The way out is to wait "
    "and carry on, to use another model or provider, or to tell the operator."
)
PACKET_BYTES = 4500


def packet(state: State, most_attempts: int, cap: int = PACKET_BYTES) -> str:
    """The reason, the goal, each attempt and how it ended, and the way out."""
    heading = f"[escalation governor: {state.reason or 'not tripped'}]\nGoal: {state.goal or 'not stated'}"
    ending = "" if not state.tripped else WAY_OUT_OF_OUTAGE if state.signal == "provider" else WAY_OUT
    attempts = state.attempts[-most_attempts:] if most_attempts else ()
    lines = [f"- {attempt.hint}: {attempt.ending}" for attempt in attempts]
    while lines and len("\n".join([heading, *lines, ending]).encode()) > min(cap, PACKET_BYTES) - 30:
        del lines[0]
    return "\n".join([heading, *(["Attempts, oldest first:"] if lines else ()), *lines, ending]).strip()


def ruled_out(state: State) -> list[str]:
    """The session's dead ends: the calls whose latest try failed, each once, oldest first."""
    # A state stored by 0.1.0 has only its attempts.
    latest = {attempt.hint: attempt for attempt in state.dead_ends or state.attempts}
    return [f"{attempt.hint}: {attempt.ending}" for attempt in latest.values() if attempt.outcome == FAILED]
