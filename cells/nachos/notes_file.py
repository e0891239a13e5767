"""One file of a project's own notes. It stays where it is, and its history is in the private folder."""

from pathlib import Path

from cells.home import BadInput, Home
from cells.home.locks import PRIVATE
from cells.nachos.document import Markdown
from cells.nachos.entries import Note, tidied_note
from cells.nachos.notebook import Notebook
from cells.nachos.notes_document import NotesDocument, notes_spliced
from cells.nachos.places import Place
from cells.nachos.shelf import Shelf
from cells.nachos.splice import Splice
from cells.nachos.store import Store


class _NotesStore(Store):
    LOCK = f"{PRIVATE}notes"

    def _empty(self) -> Markdown:
        return NotesDocument(self.place.path.name)

    def _spliced(self, document: Markdown, splice: Splice) -> Markdown:
        return notes_spliced(document, splice)


class NotesFile(Notebook):
    def __init__(self, home: Home, path: Path):
        self._own_store = _NotesStore(home, Place(path, is_in_home=False))

    @property
    def path(self) -> Path:
        return self._store.place.path

    def shelf(self) -> Shelf:
        return Shelf(self._store.read(), None)

    def peek(self) -> Markdown:
        """The file as it is now. Its history is not kept up."""
        return self._own_store.peek()

    @property
    def _store(self) -> Store:
        return self._own_store

    def _checked(self, note: Note) -> Note:
        name = self.path.name
        if note.category.strip() not in ("", name):
            raise BadInput(f"this entry is in {name} and stays there: leave that as its category")
        return tidied_note(note.title, name, note.body)._replace(category=name)
