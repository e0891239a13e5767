"""The form that seals a capsule."""

from typing import Any

from cells.delx import Capsule, Delx, Origin, Status
from cells.delx.capsules import FIELDS
from console.panes.base import Pane
from console.screens.form import Form
from console.widgets.editor import Editor, Field
from console.work import Cancellable


def open_seal_form(pane: Pane[Any], origin: Origin, draft: Capsule) -> None:
    def seal(editor: Editor) -> None:
        values = editor.values
        project = values.pop("project").strip()
        cell = Delx(pane.home, origin if project == origin.project else Origin(project))
        editor.save(Cancellable(lambda: cell.seal(Capsule(**values))), pane.flash)

    def open_form(status: Status) -> None:
        fields = [
            Field(name, name.title(), text, multiline=True) for name, text in zip(FIELDS, draft, strict=True)
        ]
        first_empty = next((field.name for field in fields if not field.value), "")
        editor = Editor(
            status.sends, *fields, Field("project", "Project", origin.project), submit=seal, focus=first_empty
        )
        pane.app.push_screen(Form("Seal a capsule", editor))

    pane.perform(Delx(pane.home).status, open_form)
