"""An entry as one line of the list."""

from collections.abc import Iterable
from typing import NamedTuple

from cells.home import ENDED, FAILED, FINISHED, NEEDS_YOU, SILENT, WORKING, duration
from console.views.agents.entries import STUCK, Entry
from console.views.lines import Line, Span, Tone

NEARLY_FULL = 0.8
# In a narrower list, the room is better spent on what an agent does than on which client it is.
CLIENT_NEEDS = 44


class Look(NamedTuple):
    mark: str
    tone: Tone
    name_tone: Tone = "plain"


LOOKS = {
    NEEDS_YOU: Look("!", "warn", "strong"),
    FAILED: Look("✗", "bad", "strong"),
    STUCK: Look("●", "bad", "strong"),
    WORKING: Look("▸", "accent"),
    FINISHED: Look("✓", "good"),
    SILENT: Look("○", "warn"),
    ENDED: Look("·", "dim", "dim"),
}
AT_REST = Look("○", "dim")


class Columns(NamedTuple):
    """The widths that the longest name and client need, and whether any client tells of its context."""

    name: int = 0
    client: int = 0
    has_context: bool = False

    @staticmethod
    def of(entries: Iterable[Entry]) -> "Columns":
        listed = list(entries)
        return Columns(
            max((len(_name(entry)) + len(_tag(entry)) for entry in listed), default=0),
            min(max((len(entry.agent.record.client) for entry in listed), default=0), 10),
            any(entry.agent.context_share is not None for entry in listed),
        )


def row_of(entry: Entry, columns: Columns, now: float, width: int) -> Line:
    look = _look(entry)
    name_width = min(columns.name, max(width // 3, 12))
    tag = _tag(entry)
    spans = [
        Span(f"{look.mark} ", look.tone),
        Span(_without_middle(_name(entry), name_width - len(tag)), look.name_tone, name_width - len(tag)),
        Span(f"{tag}  ", "dim"),
    ]
    if width >= CLIENT_NEEDS and columns.client:
        spans.append(Span(_client(entry), "dim", columns.client))
        spans.append(Span(" "))
    spans += _doing(entry, look)
    if columns.has_context:
        spans.append(_context(entry))
    spans.append(Span(duration(now - entry.since), "dim", 4, right=True))
    return spans


def _look(entry: Entry) -> Look:
    if entry.standing == NEEDS_YOU and entry.asks_a_question:
        return LOOKS[NEEDS_YOU]._replace(mark="?")
    if entry.subagent and entry.standing == WORKING:
        return Look(" ", "accent", "dim")
    return LOOKS.get(entry.standing, AT_REST)


def _name(entry: Entry) -> str:
    if entry.subagent:
        return f"↳ {entry.subagent.kind or 'subagent'}"
    return entry.name


def _tag(entry: Entry) -> str:
    if entry.subagent or not entry.tag:
        return ""
    return f" {entry.tag}"


def _client(entry: Entry) -> str:
    if entry.subagent:
        return ""
    return entry.agent.record.client


def _doing(entry: Entry, look: Look) -> list[Span]:
    if entry.runs_a_tool:
        return [Span(entry.about, flex=1)]
    return [Span(f"{entry.standing} ", look.tone), Span(entry.about, "dim", flex=1)]


def _context(entry: Entry) -> Span:
    share = entry.agent.context_share
    if share is None or entry.subagent:
        return Span("", width=5)
    if share >= NEARLY_FULL:
        return Span(f"{share:.0%}", "warn", 5, right=True)
    return Span(f"{share:.0%}", "dim", 5, right=True)


def _without_middle(name: str, room: int) -> str:
    """Branches of one project often differ only at the end, so both ends are kept."""
    if len(name) <= room or room < 5:
        return name
    start = (room - 1) // 2
    return f"{name[:start]}…{name[start + 1 - room :]}"
