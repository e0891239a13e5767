"""What can be done to a session from any pane that shows one."""

from functools import partial
from typing import Any

from cells.agent import Agents
from cells.home import SessionRecord, clip, one_line
from cells.questions import Item, Questions
from console.views.face import Draft, Editing, Field
from console.views.terminal import own_tmux_socket
from console.views.view import View

TEXT_FIELD = Field("text", multiline=True, placeholder="Enter sends; Ctrl+J starts a new line")


def write_note(view: View[Any, Any], session: SessionRecord, corrects: Item | None = None) -> None:
    heading = f"Note to {session.label}"
    subject = None
    if corrects:
        said = one_line(corrects.answer or "cancel", 120)
        heading = f"Correct #{corrects.id} for {session.name}. You said: {said}"
        subject = corrects.identity

    def store_and_wake(text: str) -> Item:
        note = Questions(view.home).note(session.id, text, corrects=subject)
        Agents(view.home).wake_waiting([session.id])
        return note

    def send(editing: Editing) -> None:
        editing.save(
            partial(store_and_wake, editing.values["text"]),
            lambda note: view.face.flash(f"Note #{note.id} waits for {session.name}"),
        )

    view.face.edit(Draft(heading, [TEXT_FIELD], send, enter_submits=True, subject=f"{session.id} {subject}"))


def ask_to_stop(view: View[Any, Any], session: str, label: str) -> None:
    def stop_turn() -> None:
        view.face.perform(lambda: Agents(view.home).stop(session), view.face.flash)

    view.face.confirm(f"Stop the turn of {clip(label, 80)}?", "Stop", stop_turn)


def lacks_terminal(view: View[Any, Any], session: SessionRecord) -> str | None:
    """Why `go_to_terminal` is off."""
    if session.client:
        return None
    return f"No terminal is on record for {session.name}."


def go_to_terminal(view: View[Any, Any], session: SessionRecord) -> None:
    """The pane and the command come from the private folder: any agent could have written the home's record."""

    def copy(command: str | None) -> None:
        if command:
            view.face.copy(command)
            view.face.flash(f"Copied: {command}")

    view.face.perform(lambda: Agents(view.home).visit(session.id, own_tmux_socket()), copy)
