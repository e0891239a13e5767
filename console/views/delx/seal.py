"""The form that seals a capsule."""

from typing import Any

from cells.delx import Capsule, Delx, Origin, Status
from cells.delx.capsules import FIELDS
from console.views.face import Draft, Editing, Field
from console.views.view import View
from console.views.work import Cancellable


def open_seal_form(view: View[Any, Any], origin: Origin, draft: Capsule) -> None:
    def seal(editing: Editing) -> None:
        values = editing.values
        project = values.pop("project").strip()
        cell = Delx(view.home, origin if project == origin.project else Origin(project))
        editing.save(Cancellable(lambda: cell.seal(Capsule(**values))), view.face.flash)

    def open_form(status: Status) -> None:
        fields = [
            Field(name, name.title(), text, multiline=True) for name, text in zip(FIELDS, draft, strict=True)
        ]
        first_empty = next((field.name for field in fields if not field.value), "")
        fields.append(Field("project", "Project", origin.project))
        view.face.edit(Draft(status.sends, fields, seal, focus=first_empty, title="Seal a capsule"))

    view.face.perform(Delx(view.home).status, open_form)
