"""What can be done to a session from any pane that shows one."""

from typing import Any

from cells.home.sessions import SessionRecord
from cells.home.text import one_line
from cells.questions import Item, Questions
from console.panes.base import Pane
from console.terminal import visit
from console.widgets.editor import Editor, Field


async def write_note(pane: Pane[Any], session: SessionRecord, corrects: Item | None = None) -> None:
    def send(editor: Editor) -> None:
        text, subject = editor.values["text"], corrects.identity if corrects else None
        editor.save(
            lambda: Questions(pane.home).note(session.id, text, corrects=subject),
            lambda note: pane.flash(f"Note #{note.id} waits for {session.name}"),
        )

    heading = f"Note to {session.label}"
    if corrects:
        heading = f"Correct #{corrects.id} for {session.name}. You said: {one_line(corrects.answer or 'cancel', 120)}"
    await pane.edit(Editor(heading, text_field(), submit=send, enter_submits=True))


def text_field() -> Field:
    return Field("text", multiline=True, placeholder="Enter sends; Ctrl+J starts a new line")


def go_to_terminal(pane: Pane[Any], session: SessionRecord) -> None:
    def copy(resume: str | None) -> None:
        if resume:
            pane.app.copy_to_clipboard(resume)
            pane.flash(f"Copied: {resume}")

    pane.perform(lambda: visit(session), copy)
