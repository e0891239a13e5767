"""How a wait reads, on the screen and in `celldeck board` alike."""

import itertools
import re
from pathlib import Path

from cells.agent import Wait
from cells.home import FAILED, Home, NoticeSettings, abbreviate, load_settings, one_line
from cells.requests import COMMAND, DIFF, PLAN, Request
from console.views.lines import Line, Span, Tone, dotted
from console.views.prose import prose

DIFF_TONES: dict[str, Tone] = {"+": "good", "-": "bad", "@": "accent"}
SAME_FILE_HEADER = re.compile(r"--- (?P<path>.+)\n\+\+\+ (?P=path)\n")
REASON_CHARS = 300


def facts_of(wait: Wait) -> str:
    """Who asks, and where: "Bash, in ~/code/shop · claude"."""
    request = wait.request
    if request is None:
        return dotted(wait.place, wait.client, wait.kind)
    where = wait.place
    if request.folder:
        where = abbreviate(Path(request.folder))
    if request.kind == PLAN:
        where = f"A plan, in {where}"
    elif request.tool and not request.questions:
        where = f"{request.tool}, in {where}"
    return one_line(dotted(where, wait.client, request.agent and "a subagent"))


def notice_of(home: Home, wait: Wait) -> str:
    """What the bell says of a new wait, or "" to stay quiet. The agent's hook has run `notify_command`."""
    if wait.request:
        return f"{wait.place} needs you: {wait.text}"
    if wait.kind == FAILED or load_settings(home, NoticeSettings).announce_finished:
        return f"{wait.place} has {wait.kind}: {wait.text}"
    return ""


def reason_of(request: Request) -> list[Line]:
    if not request.reason:
        return []
    return [[Span(f"Its reason: {one_line(request.reason, REASON_CHARS)}", "dim")]]


def body_of(wait: Wait) -> Line:
    """All of the command, diff, plan or last message, as one paragraph."""
    request = wait.request
    if wait.kind == FAILED:
        return [Span(wait.message or wait.text, "bad")]
    if request is None:
        return prose(wait.message or wait.text)
    text = request.body or request.text
    if request.form == COMMAND:
        return [Span("$ ", "dim"), Span(text, "strong")]
    if request.form == DIFF:
        return _diff(text)
    if request.kind == PLAN:
        return prose(text)
    return [Span(text)]


def _tone_in_diff(line: str) -> Tone:
    return DIFF_TONES.get(line[:1], "plain")


def _diff(text: str) -> Line:
    """One span for each run of lines in the same tone. A header that names one file twice names it once."""
    spans = []
    header = SAME_FILE_HEADER.match(text)
    if header:
        spans.append(Span(f"{header['path']}\n", "strong"))
        text = text[header.end() :]
    lines = text.removesuffix("\n").split("\n")
    for tone, run in itertools.groupby(lines, _tone_in_diff):
        spans.append(Span("\n".join(run) + "\n", tone))
    spans[-1] = spans[-1]._replace(text=spans[-1].text[:-1])
    return spans
