"""How a wait reads, on the screen and in `celldeck board` alike."""

import itertools
from collections.abc import Callable
from pathlib import Path

from cells.agent import Wait
from cells.home import FAILED, abbreviate, one_line
from cells.requests import COMMAND, DIFF, PLAN, Request
from console.views.lines import Line, Span, Tone, dotted

DIFF_TONES: dict[str, Tone] = {"+": "good", "-": "bad", "@": "accent"}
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
        return _prose(wait.message or wait.text)
    text = request.body or request.text
    if request.form == COMMAND:
        return [Span("$ ", "dim"), Span(text, "strong")]
    if request.form == DIFF:
        return _toned(text, lambda line: DIFF_TONES.get(line[:1], "plain"))
    if request.kind == PLAN:
        return _prose(text)
    return [Span(text)]


def _prose(text: str) -> Line:
    return _toned(text.strip(), _tone_of_prose)


def _tone_of_prose(line: str) -> Tone:
    if line.startswith("#"):
        return "strong"
    return "plain"


def _toned(text: str, tone_of: Callable[[str], Tone]) -> Line:
    """One span for each run of lines in the same tone."""
    runs = itertools.groupby(text.removesuffix("\n").split("\n"), tone_of)
    spans = [Span("\n" + "\n".join(lines), tone) for tone, lines in runs]
    spans[0] = spans[0]._replace(text=spans[0].text[1:])
    return spans
