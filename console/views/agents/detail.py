"""All that is known of one agent, as lines."""

import textwrap
import time
from collections.abc import Sequence
from pathlib import Path

from cells.home import ENDED, Moment, abbreviate, clip, one_line
from console.views.agents.entries import Entry
from console.views.lines import Line, Span, Tone, dotted

# In the pane, long texts are cut so that the timeline stays in sight.
PROMPT_LINES, MESSAGE_LINES, OTHER_LINES = 2, 4, 2
TODOS_SHOWN = 4
LABEL_WIDTH = 6

TODO_MARKS: dict[str, tuple[str, Tone]] = {"completed": ("✓", "dim"), "in_progress": ("▸", "strong")}
MOMENT_MARKS: dict[str, tuple[str, Tone]] = {
    "prompt": ("›", "accent"),
    "tool": ("·", "plain"),
    "failure": ("✗", "bad"),
    "asked": ("?", "warn"),
    "decided": ("=", "good"),
    "trip": ("●", "bad"),
    "subagent": ("↳", "dim"),
}


def detail_of(entry: Entry, timeline: Sequence[Moment], now: float, width: int | None = None) -> list[Line]:
    """With a `width`, each text is cut to a few lines of it. Without one, nothing is cut."""
    lines: list[Line] = [[Span(_cut(_facts(entry), width), "dim")]]
    for text in entry.asks:
        lines += _labelled("Asks", text, width, tone="warn")
    lines += _labelled("Stuck", entry.stuck, width, tone="bad")
    if entry.runs_a_tool:
        lines += _labelled("Runs", entry.progress.tool, width, tone="strong")
    if entry.subagent:
        lines += _labelled("Agent", entry.progress.message, width, MESSAGE_LINES)
        timeline = [moment for moment in timeline if moment.agent == entry.subagent.id]
    else:
        lines += _labelled("You", entry.agent.record.prompt, width, PROMPT_LINES)
        lines += _labelled("Agent", entry.agent.message, width, MESSAGE_LINES)
        lines += _todos(entry, width)
    if timeline:
        lines.append([Span("")])
    return lines + [_moment(moment, now, width) for moment in timeline]


def _facts(entry: Entry) -> str:
    agent = entry.agent
    if entry.subagent:
        return dotted(f"Subagent of {entry.label}", entry.progress.model, _tokens(entry))
    facts = [agent.model or agent.record.client, _tokens(entry)]
    if not agent.record.pid and agent.state != ENDED:
        facts.append("no process on record")
    if agent.record.folder:
        facts.append(abbreviate(Path(agent.record.folder)))
    return dotted(*facts)


def _tokens(entry: Entry) -> str:
    count = entry.progress.tokens
    if not count:
        return ""
    if count < 1000:
        return f"{count} tokens"
    return f"{count / 1000:,.0f}k tokens"


def _labelled(
    label: str, text: str, width: int | None, most_lines: int = OTHER_LINES, tone: Tone = "plain"
) -> list[Line]:
    """The text in a column beside its label. An empty text gives no line."""
    if width is None:
        texts = text.strip().splitlines()
    else:
        texts = _wrapped(text, max(width - LABEL_WIDTH, 10), most_lines)
    lines: list[Line] = []
    for line in texts:
        lines.append([Span(label.ljust(LABEL_WIDTH), "accent"), Span(line, tone)])
        label = ""
    return lines


def _wrapped(text: str, width: int, most_lines: int) -> list[str]:
    """Of a text that is too long, keep both ends: it starts with what was done, and ends with what is asked."""
    words = one_line(text)
    lines = textwrap.wrap(words[: width * (most_lines + 2)], width)
    if len(lines) <= most_lines:
        return lines
    return [*lines[: most_lines - 1], f"…{words[1 - width :]}"]


def _todos(entry: Entry, width: int | None) -> list[Line]:
    todos = list(entry.agent.record.todos.values())
    if not todos:
        return []
    left = [(status, words) for status, words in todos if status != "completed"]
    lines = _labelled("To do", f"{len(todos) - len(left)} of {len(todos)} done", width, tone="dim")
    if width is not None:
        todos = left[:TODOS_SHOWN]
    for status, words in todos:
        mark, tone = TODO_MARKS.get(status, ("○", "plain"))
        lines.append([Span(_cut(f"{'':{LABEL_WIDTH}}{mark} {words}", width), tone)])
    return lines


def _moment(moment: Moment, now: float, width: int | None) -> Line:
    mark, tone = MOMENT_MARKS.get(moment.kind, ("─", "dim"))
    if moment.agent and moment.kind != "subagent":
        mark = f"↳ {mark}"
    when = f"{_clock(moment.at, now)} "
    return [Span(when, "dim"), Span(_cut(f"{mark} {moment.text}", width and width - len(when)), tone)]


def _clock(at: float, now: float) -> str:
    when = time.localtime(at)
    if when[:3] == time.localtime(now)[:3]:
        return time.strftime("%H:%M", when)
    return time.strftime("%b %d %H:%M", when)


def _cut(text: str, width: int | None) -> str:
    if width is None:
        return text
    return clip(text, width)
