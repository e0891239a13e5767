"""Requests for edits, plans and questions, from arguments that several clients write alike."""

from pathlib import Path

from cells.agent.clients.shared.transcripts import Row, objects_in
from cells.home import Refusal
from cells.home.disk import read_bytes
from cells.requests import Question, Request, diff_of, edit_request, plan_request

COMPARED_BYTES = 1 << 20
UNKNOWN_KIND = "this kind of dialog cannot be told from another on its screen"


def replacing_request(path: str, arguments: Row, folder: str) -> Request:
    """For `old_string`, `new_string` and `replace_all`."""
    return edit_request(path, _replacement_diff(path, arguments), folder)


def writing_request(path: str, content: str, folder: str) -> Request:
    return edit_request(path, diff_of(path, _present_text(path), content), folder)


def patching_request(path: str, patch: str, folder: str) -> Request:
    """For a client that gives the diff itself, perhaps with a preamble."""
    start = max(patch.find("--- "), 0)
    return edit_request(path, patch[start:], folder)


def plan_from(text: object) -> Request:
    return plan_request(str(text or "It gave no text for its plan."))


def question_from(asked: Row) -> Question:
    options = objects_in(asked.get("options"))
    return Question(
        str(asked.get("question")),
        tuple(str(option.get("label")) for option in options),
        tuple(str(option.get("description") or "") for option in options),
        header=str(asked.get("header") or ""),
        several=bool(asked.get("multiSelect")),
    )


def _replacement_diff(path: str, arguments: Row) -> str:
    """Against the file where that can be done, so that the operator sees the lines around the change."""
    old, new = str(arguments.get("old_string")), str(arguments.get("new_string"))
    present = _present_text(path)
    if old and old in present:
        return diff_of(path, present, present.replace(old, new, -1 if arguments.get("replace_all") else 1))
    diff = diff_of(path, old, new)
    if arguments.get("replace_all"):
        diff += "\n(everywhere that it occurs in the file)"
    return diff


def _present_text(path: str) -> str:
    try:
        return (read_bytes(Path(path), COMPARED_BYTES) or b"").decode(errors="replace")
    except (Refusal, ValueError):
        return "(what the file holds now, which is too large to show or cannot be read)"
