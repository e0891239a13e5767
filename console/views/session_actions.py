"""What can be done to a session from any pane that shows one."""

from typing import Any

from cells.home import SessionRecord, one_line
from cells.questions import Item, Questions
from console.views.face import Draft, Editing, Field
from console.views.terminal import visit
from console.views.view import View

TEXT_FIELD = Field("text", multiline=True, placeholder="Enter sends; Ctrl+J starts a new line")


def write_note(view: View[Any, Any], session: SessionRecord, corrects: Item | None = None) -> None:
    heading = f"Note to {session.label}"
    subject = None
    if corrects:
        said = one_line(corrects.answer or "cancel", 120)
        heading = f"Correct #{corrects.id} for {session.name}. You said: {said}"
        subject = corrects.identity

    def send(editing: Editing) -> None:
        text = editing.values["text"]
        editing.save(
            lambda: Questions(view.home).note(session.id, text, corrects=subject),
            lambda note: view.face.flash(f"Note #{note.id} waits for {session.name}"),
        )

    view.face.edit(Draft(heading, [TEXT_FIELD], send, enter_submits=True))


def lacks_terminal(view: View[Any, Any], session: SessionRecord) -> str | None:
    """Why `go_to_terminal` is off."""
    if session.pane or session.resume:
        return None
    return f"No terminal is on record for {session.name}."


def go_to_terminal(view: View[Any, Any], session: SessionRecord) -> None:
    def copy(resume: str | None) -> None:
        if resume:
            view.face.copy(resume)
            view.face.flash(f"Copied: {resume}")

    view.face.perform(lambda: visit(session), copy)
