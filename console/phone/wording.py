"""What a notice says of a wait, and which buttons it has. All text that leaves the machine is masked here."""

import re
import unicodedata
from pathlib import Path
from typing import NamedTuple

from cells.agent import DEFERRED, Wait
from cells.home import (
    FAILED,
    FINISHED,
    abbreviate,
    clip,
    command_excerpt,
    dump_json,
    harmless,
    mask,
    one_line,
)
from cells.requests import (
    ALLOW,
    ANSWER,
    COMMAND,
    DENY,
    PERMISSION,
    PLAN,
    QUESTION,
    Decision,
    Question,
    Request,
    command_request,
)
from console.phone.matters import STUCK

MOST_BUTTONS = 3
LABEL_CHARS = 30
GIST_CHARS = 90
OTHERS_LISTED = 5
# ntfy takes 4,095 bytes of text in 8,192 of JSON. These are bytes of JSON, and leave room for all else.
BODY_BYTES, PART_BYTES = 2000, 900
# A phone shows only the start of a long notice above its buttons, so more than this is not seen whole.
SEEN_CHARS, SEEN_LINES = 500, 10

HEADINGS = {
    PERMISSION: "asks permission",
    QUESTION: "asks",
    DEFERRED: "asks",
    PLAN: "has a plan",
    FAILED: "has failed",
    FINISHED: "has finished",
    STUCK: "is stuck",
}


class Button(NamedTuple):
    label: str
    decision: Decision


class Draft(NamedTuple):
    title: str
    text: str
    buttons: dict[str, Button] = {}  # in order, each under a name that never means another decision


def draft_of(wait: Wait, may_allow: bool) -> Draft:
    title = f"{_line(wait.place, 60)} {HEADINGS[wait.kind]}"
    request = wait.request
    if wait.item:
        text, buttons = _question(Question(wait.text, wait.options))
    elif request is None:
        text, buttons = _fitted(wait.text, PART_BYTES), {}
    elif request.kind != QUESTION:
        text, buttons = _permission(request, may_allow)
    elif len(request.questions) == 1 and request.answerable:
        text, buttons = _question(request.questions[0])
    else:
        text, buttons = _paragraphs(_line(request.text, 200), _only_at_the_desk(request)), {}
    return Draft(title, text or title, buttons)


def gist_of(wait: Wait) -> str:
    """One line, for a list or to say what an outcome is of."""
    request = wait.request
    if request and request.form == COMMAND:
        return _line(f"{_heading(request)} {command_excerpt(request.body, GIST_CHARS)}", GIST_CHARS)
    return _line(wait.text, GIST_CHARS)


def with_others(draft: Draft, others: list[Wait]) -> Draft:
    """The notice for a burst: one wait in full, and a line for each of the next few."""
    if not others:
        return draft
    lines = [f"• {_line(wait.place, 30)}: {gist_of(wait)}" for wait in others[:OTHERS_LISTED]]
    heading = f"{len(others):,} more, to follow once this one is settled:"
    listed = _cut("\n".join([heading, *lines]), PART_BYTES)
    return Draft(f"{draft.title} (and {len(others):,} more)", _paragraphs(draft.text, listed), draft.buttons)


def _question(question: Question) -> tuple[str, dict[str, Button]]:
    options = question.options[:MOST_BUTTONS]
    labels = [_line(option, LABEL_CHARS) for option in options]
    descriptions = [*question.descriptions, *[""] * MOST_BUTTONS]
    notes = []
    if labels != list(options) or any(descriptions):
        labels = [_line(f"{number} {option}", LABEL_CHARS) for number, option in enumerate(options, 1)]
        for number, (option, description) in enumerate(zip(options, descriptions, strict=False), 1):
            words = ": ".join(filter(None, [_line(option, 150), _line(description, 150)]))
            notes.append(_cut(f"{number} {words}", PART_BYTES // MOST_BUTTONS))
    if not options:
        notes.append("It takes a typed answer, so answer it at the desk.")
    if len(question.options) > MOST_BUTTONS:
        notes.append(
            f"There are more options at the desk: these are {MOST_BUTTONS} of {len(question.options)}."
        )
    if question.several:
        notes.append("A button chooses one. To choose several, answer at the desk.")
    buttons = {
        str(position): Button(label, Decision(ANSWER, answers=((option,),)))
        for position, (label, option) in enumerate(zip(labels, options, strict=True))
    }
    return _paragraphs(_fitted(question.text, BODY_BYTES), "\n".join(notes)), buttons


def _permission(request: Request, may_allow: bool) -> tuple[str, dict[str, Button]]:
    """To approve a plan is to allow it. "Always" is never offered."""
    shown, is_whole = _what_is_asked(request)
    reason = ""
    if request.reason:
        reason = f"Its reason: {_line(request.reason, 150)}"
    verbs = [DENY]
    if not request.answerable:
        note = _only_at_the_desk(request)
    elif not may_allow:
        note = "It can be allowed only at the desk."
    elif not is_whole:
        note = "It is too long for a phone, or part is hidden, so it can be allowed only at the desk."
    else:
        verbs.append(ALLOW)
        note = "There are more options at the desk." if request.rule else ""
    buttons = {
        decision.verb: Button(words, decision)
        for words, decision in request.choices
        if decision.verb in verbs
    }
    return _paragraphs(shown, _cut(reason, PART_BYTES // 2), note), buttons


def _what_is_asked(request: Request) -> tuple[str, bool]:
    """The text, and whether it is all of the request, exactly, in a length that a phone shows."""
    lines = [_heading(request), request.body.rstrip("\n")]
    if request.folder:
        lines.append(f"In {abbreviate(Path(request.folder))}")
    exact = "\n".join(filter(None, lines))
    if request.form == COMMAND:
        lines[1] = _masked_command(lines[1])
    shown = _fitted("\n".join(filter(None, lines)), BODY_BYTES)
    is_short = len(shown) <= SEEN_CHARS and shown.count("\n") < SEEN_LINES
    return shown, bool(request.body) and shown == exact and is_short and not _has_unseen_characters(shown)


def _heading(request: Request) -> str:
    """What the request's line says that its body does not, such as "Run outside the sandbox:"."""
    if request.kind == PLAN:
        return ""
    if request.form != COMMAND:
        return request.text
    command_in_line = command_request(request.body).text.partition(" ")[2]
    heading = request.text.removesuffix(command_in_line).rstrip(": ")
    return f"{command_excerpt(heading, 200)}:"


def _masked_command(command: str) -> str:
    """A command keeps only what is plainly harmless, as it does in the governor's report."""
    lines = []
    for line in mask(command[: 2 * BODY_BYTES]).split("\n"):
        kept = command_excerpt(line, BODY_BYTES)
        lines.append(line if kept == one_line(line) else kept)
    if len(command) > 2 * BODY_BYTES:
        lines.append("…")
    return "\n".join(lines)


def _has_unseen_characters(text: str) -> bool:
    visible = re.sub("[\n\t ]", "", text)
    return any(unicodedata.category(character)[0] in "CZ" for character in visible)


def _only_at_the_desk(request: Request) -> str:
    if request.answerable:
        return "It asks several things at once, so answer it at the desk."
    return f"It cannot be answered from here: {_line(request.why_not, 150)}."


def _paragraphs(*texts: str) -> str:
    return "\n\n".join(filter(None, texts))


def _line(text: str, limit: int) -> str:
    return one_line(harmless(mask(text[: limit + 1000])), limit)


def _fitted(text: str, size: int) -> str:
    """Masked before it is cut, so that no cut hides a secret's shape."""
    return _cut(harmless(mask(clip(text, size + 1000))), size)


def _cut(text: str, size: int) -> str:
    """At most `size` bytes as JSON."""
    text = clip(text, size)
    while (excess := len(dump_json(text)) - size) > 0:
        text = clip(text, len(text) - max(excess // 4, 1))
    return text
