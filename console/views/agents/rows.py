"""An entry as one line of the list."""

from collections.abc import Iterable
from typing import NamedTuple

from cells.home import ENDED, FAILED, FINISHED, NEEDS_YOU, SILENT, WORKING, duration
from console.views.agents.entries import STUCK, Entry
from console.views.lines import Line, Span, Tone, without_middle

NEARLY_FULL = 0.8
# In a narrower list, the client is named only where it tells agents apart; in a very narrow one, never.
ROOMY, CRAMPED = 70, 44
# Fewer characters than this say nothing.
LEAST_ABOUT = 9
AGE_WIDTH, CONTEXT_WIDTH = 4, 5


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
    """What the rows have in common: the width of the longest name, and their clients."""

    name: int = 0
    clients: frozenset[str] = frozenset()

    @staticmethod
    def of(entries: Iterable[Entry]) -> "Columns":
        listed = list(entries)
        return Columns(
            max((len(_name(entry)) + len(_tag(entry)) for entry in listed), default=0),
            frozenset(entry.agent.record.client for entry in listed) - {""},
        )

    def client_width(self, width: int) -> int:
        if not self.clients or width < CRAMPED or (width < ROOMY and len(self.clients) == 1):
            return 0
        return min(max(map(len, self.clients)), 10) + 1


def row_of(entry: Entry, columns: Columns, now: float, width: int) -> Line:
    look, tag = _look(entry), _tag(entry)
    name_width = max(min(columns.name, max(width // 3, 12)) - len(tag), 1)
    before = [
        Span(look.mark, look.tone, 2),
        Span(without_middle(_name(entry), name_width), look.name_tone, name_width),
        Span(tag, "dim", len(tag) + 2),
        Span(_client(entry), "dim", columns.client_width(width)),
    ]
    after = [*_context(entry), Span(duration(now - entry.since), "dim", AGE_WIDTH, right=True)]
    room = width - sum(span.width or 0 for span in before + after)
    return [*before, *_doing(entry, look, room), *after]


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


def _doing(entry: Entry, look: Look, room: int) -> list[Span]:
    if entry.runs_a_tool:
        return [Span(entry.about, flex=1)]
    standing = f"{entry.standing} "
    if room - len(standing) < LEAST_ABOUT:
        return [Span(standing, look.tone, flex=1)]
    return [Span(standing, look.tone), Span(entry.about, "dim", flex=1)]


def _context(entry: Entry) -> list[Span]:
    share = entry.agent.context_share
    if share is None or entry.subagent:
        return []
    if share >= NEARLY_FULL:
        return [Span(f"{share:.0%}", "warn", CONTEXT_WIDTH, right=True)]
    return [Span(f"{share:.0%}", "dim", CONTEXT_WIDTH, right=True)]
