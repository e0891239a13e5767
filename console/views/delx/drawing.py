"""The Delx pane's lines."""

from collections.abc import Mapping
from pathlib import Path

from cells.delx import UNSENT, Kept, Status
from cells.home import abbreviate, one_line
from console.views.delx.listing import NOT_SET, account_facts, standing
from console.views.lines import Line, Span, Tone, dotted

GOAL_CHARS = 120
PLACE_CHARS = 28


def mode_line(status: Status) -> Line:
    if not status.hosted:
        return [Span("local", "good"), Span(" · capsules stay in this home", "dim")]
    facts = f" · capsules go to {status.host} · agent {status.agent or NOT_SET}"
    return [Span("hosted", "warn"), Span(facts, "dim")]


def capsule_row(kept: Kept, now: float) -> Line:
    tone: Tone = "bad" if kept.state == UNSENT else "dim"
    spans = [Span(one_line(kept.goal, GOAL_CHARS), flex=1), Span(f" {standing(kept, now)}", tone)]
    if kept.place:
        spans.insert(0, Span(f"{one_line(kept.place, PLACE_CHARS)} ", "accent"))
    return spans


def capsule_detail(kept: Kept) -> list[Line]:
    facts = kept.capsule.filled()
    facts["from"] = dotted(kept.project, kept.branch, kept.session[:12])
    if kept.worktree:
        facts["worktree"] = abbreviate(Path(kept.worktree))
    facts["id"] = kept.id
    lines = _fact_lines(facts)
    if kept.error:
        lines.insert(0, [Span(f"✗ {kept.error}", "bad")])
    return lines


def account_detail(status: Status) -> list[Line]:
    if not status.hosted:
        return []
    return [*_fact_lines(account_facts(status)), [Span(status.next_step, "dim")]]


def _fact_lines(facts: Mapping[str, str]) -> list[Line]:
    """A field of several lines stays in its column."""
    lines: list[Line] = []
    for name, text in facts.items():
        label = name
        for line in text.splitlines():
            lines.append([Span(f"{label:9}", "dim"), Span(line)])
            label = ""
    return lines
