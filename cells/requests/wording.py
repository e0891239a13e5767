"""Requests for the usual kinds of call, so that every client's read the same."""

import json
import os
from typing import Any

from cells.home.masking import MASK, mask
from cells.home.text import one_line
from cells.requests.request import (
    ALLOW,
    ALWAYS,
    ANSWER,
    COMMAND,
    DIFF,
    PERMISSION,
    PLAN,
    QUESTION,
    Decision,
    Question,
    Request,
)

LINE_CHARS = 200


def command_request(command: str) -> Request:
    """Line ends are marked, or two commands would read as one."""
    marked = " ⏎ ".join(line for line in command.splitlines() if line.strip())
    return Request(PERMISSION, f"Run {one_line(marked, LINE_CHARS)}", command, COMMAND)


def edit_request(path: str, diff: str, folder: str = "") -> Request:
    shown = path.removeprefix(folder + os.sep) if folder else path
    return Request(PERMISSION, f"Edit {one_line(shown, LINE_CHARS)}", diff, DIFF)


def tool_request(tool: str, arguments: Any) -> Request:
    body = json.dumps(arguments, indent=2, ensure_ascii=False)
    return Request(PERMISSION, one_line(f"Use {tool} {_first_text(arguments)}", LINE_CHARS), body)


def _first_text(arguments: Any) -> str:
    """One whose name marks a credential is passed over: without that name, masking could not know it for one."""
    if not isinstance(arguments, dict):
        return ""
    for name, value in arguments.items():
        if isinstance(value, str) and MASK not in mask(f'"{name}": "x"'):
            return value
    return ""


def question_request(questions: list[Question]) -> Request:
    text = one_line(questions[0].text, LINE_CHARS)
    if len(questions) > 1:
        text += f" (and {len(questions) - 1} more)"
    return Request(QUESTION, text, questions=tuple(questions))


def plan_request(plan: str) -> Request:
    heading = plan.strip().partition("\n")[0].lstrip("# ")
    return Request(PLAN, f"Plan: {one_line(heading, LINE_CHARS)}", plan)


def decided_words(request: Request, decision: Decision) -> str:
    """For a timeline or a message: "allowed: Run npm test"."""
    if decision.verb == ANSWER:
        return "answered: " + "; ".join(", ".join(answer) for answer in decision.answers)
    if decision.verb == ALWAYS:
        return f"always allowed {request.rule}"
    if decision.verb == ALLOW:
        if request.kind == PLAN:
            return f"approved: {request.text}"
        return f"allowed: {request.text}"
    if decision.message:
        return f'denied, saying "{one_line(decision.message, 80)}": {request.text}'
    return f"denied: {request.text}"
