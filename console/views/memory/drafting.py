"""The draft in which an entry is written or edited."""

from collections.abc import Callable

from cells.home import Refusal, abbreviate
from cells.nachos import EditConflict, Note, Notebook, NotesFile, Splice
from console.views.face import Draft, Editing, Field


def entry_draft(
    notebook: Notebook,
    base: Note | None,
    draft: Note,
    saved: Callable[[Splice], object],
    refusal: Refusal | None = None,
) -> Draft:
    """Edit `base`, or write a new entry. With `refusal`, `draft` is text that could not be saved."""

    def save(editing: Editing) -> None:
        mine = draft._replace(**editing.values)
        editing.save(lambda: notebook.edit(base, mine), saved, lambda why: show_both(editing, why))

    def show_both(editing: Editing, why: Refusal) -> None:
        nonlocal base
        if isinstance(why, EditConflict):
            base = why.base
            fill(editing, why.draft)

    def fill(editing: Editing, note: Note) -> None:
        editing.fill({field.name: getattr(note, field.name) for field in fields})

    def opened(editing: Editing) -> None:
        if refusal:
            fill(editing, draft)
            editing.refuse(str(refusal))
            show_both(editing, refusal)

    start = base or draft
    heading = ""
    fields = [Field("title", "Title", start.title)]
    if isinstance(notebook, NotesFile):
        heading = abbreviate(notebook.path)
    else:
        fields.append(Field("category", "Category", start.category))
    fields.append(Field("body", "", start.body, multiline=True, placeholder="The first line is the summary"))
    return Draft(heading, fields, save, focus="body" if base else "title", opened=opened)
