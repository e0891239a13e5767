"""What a stuck agent is told. No I/O."""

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
    """The reason, the goal, each attempt and how it ended, and the way out. The oldest attempts make room."""
    opening = [
        f"[escalation governor: {state.reason or 'not tripped'}]",
        f"Goal: {state.goal or 'not stated'}",
    ]
    failure = state.tripping_failure()
    if failure:
        opening.append(f"The failure: {failure.name}")
        opening.append(f"Changed for it: {', '.join(failure.edits.splitlines()) or 'nothing'}")
    way_out = _way_out(state)
    lines = [f"- {attempt.line()}" for attempt in state.attempts]
    for count in range(min(most_attempts, len(lines)), 0, -1):
        text = "\n".join([*opening, "Attempts, oldest first:", *lines[-count:], way_out]).strip()
        if len(text.encode(errors="replace")) <= min(cap, PACKET_BYTES):
            return text
    return "\n".join([*opening, way_out]).strip()


def ruled_out(state: State) -> list[str]:
    """The session's dead ends, oldest first: calls whose latest try failed, and edits that fixed nothing."""
    return list(dict.fromkeys(dead_end.line() for dead_end in state.dead_ends))


def _way_out(state: State) -> str:
    if not state.tripped:
        return ""
    if state.signal == "provider":
        return WAY_OUT_OF_OUTAGE
    return WAY_OUT
