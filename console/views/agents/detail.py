"""All that is known of one agent, as lines."""

import time
from collections.abc import Sequence
from pathlib import Path

from cells.home import ENDED, Moment, clip, one_line
from console.views.agents.entries import Entry
from console.views.lines import Line, Span, Tone, dotted

# The timeline should be in sight without scrolling, so longer texts are cut until they are asked for.
PROMPT_CHARS, MESSAGE_CHARS = 240, 400
TODOS_SHOWN = 6
LABEL_WIDTH = 6

TODO_MARKS: dict[str, tuple[str, Tone]] = {"completed": ("✓", "dim"), "in_progress": ("▸", "strong")}
MOMENTS: dict[str, tuple[str, Tone]] = {
    "prompt": ("›", "accent"),
    "tool": ("·", "plain"),
    "failure": ("✗", "bad"),
    "asked": ("?", "warn"),
    "decided": ("=", "good"),
    "trip": ("●", "bad"),
    "subagent": ("↳", "dim"),
}


def detail_of(entry: Entry, timeline: Sequence[Moment], now: float, *, whole: bool = False) -> list[Line]:
    """Unless `whole`, long texts and a long to-do list are cut."""
    lines: list[Line] = [[Span(_facts(entry), "dim")]]
    if entry.stuck:
        lines.append(_labelled("Stuck", entry.stuck, "bad"))
    lines += [_labelled("Asks", text, "warn") for text in entry.asks]
    if entry.runs_a_tool:
        lines.append(_labelled("Runs", entry.progress.tool, "strong"))
    lines += _conversation(entry, whole)
    if entry.subagent:
        timeline = [moment for moment in timeline if moment.agent == entry.subagent.id]
    else:
        lines += _todos(entry, whole)
    return lines + [_moment(moment, now) for moment in timeline]


def short_count(count: int) -> str:
    """840, 82k, 1.2M."""
    if count < 1000:
        return str(count)
    if count < 999_500:
        return f"{count / 1000:.0f}k"
    return f"{count / 1_000_000:.1f}M"


def _facts(entry: Entry) -> str:
    agent = entry.agent
    if entry.subagent:
        return dotted(f"Subagent of {entry.label}", entry.progress.model, _tokens(entry))
    hearsay = ""
    if not agent.record.pid and agent.state != ENDED:
        hearsay = "no process on record here"
    return dotted(agent.model or agent.record.client, _tokens(entry), _folder(agent.record.folder), hearsay)


def _tokens(entry: Entry) -> str:
    if not entry.progress.tokens:
        return ""
    words = f"{short_count(entry.progress.tokens)} tokens"
    share = entry.agent.context_share
    if share is None or entry.subagent:
        return words
    return f"{words}, {share:.0%} full"


def _folder(folder: str) -> str:
    user_home = str(Path.home())
    if folder == user_home or folder.startswith(f"{user_home}/"):
        return f"~{folder.removeprefix(user_home)}"
    return folder


def _conversation(entry: Entry, whole: bool) -> list[Line]:
    prompt, message = entry.agent.record.prompt, entry.agent.message
    if entry.subagent:
        prompt, message = "", entry.progress.message
    if not whole:
        prompt, message = one_line(prompt, PROMPT_CHARS), _both_ends(one_line(message), MESSAGE_CHARS)
    lines = []
    if prompt:
        lines.append(_labelled("You", prompt))
    if message:
        lines.append(_labelled("Agent", message))
    return lines


def _both_ends(text: str, limit: int) -> str:
    """A message starts with what was done, and ends with what the agent asks."""
    if len(text) <= limit:
        return text
    return f"{clip(text, limit // 2)} {text[-limit // 2 :]}"


def _todos(entry: Entry, whole: bool) -> list[Line]:
    todos = list(entry.agent.record.todos.values())
    if not todos:
        return []
    left = [todo for todo in todos if todo[0] != "completed"]
    lines = [_labelled("To do", f"{len(todos) - len(left)} of {len(todos)} done", "dim")]
    if not whole:
        todos = left[:TODOS_SHOWN]
    for status, words in todos:
        mark, tone = TODO_MARKS.get(status, ("○", "plain"))
        lines.append([Span(f"{'':{LABEL_WIDTH}}{mark} {words}", tone)])
    return lines


def _moment(moment: Moment, now: float) -> Line:
    mark, tone = MOMENTS.get(moment.kind, ("─", "dim"))
    text = moment.text
    if moment.agent and moment.kind != "subagent":
        text = f"↳ {text}"
    return [Span(f"{_clock(moment.at, now)} ", "dim"), Span(f"{mark} {text}", tone)]


def _clock(at: float, now: float) -> str:
    when = time.localtime(at)
    if when[:3] == time.localtime(now)[:3]:
        return time.strftime("%H:%M", when)
    return time.strftime("%b %d %H:%M", when)


def _labelled(label: str, text: str, tone: Tone = "plain") -> Line:
    return [Span(f"{label:{LABEL_WIDTH}}", "accent"), Span(text, tone)]
