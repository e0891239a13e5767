"""What can be done with any file of entries: the store, or a project's notes."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from cells.home import Conflict, NotFound, Refusal
from cells.nachos.document import Markdown
from cells.nachos.entries import Entry, Note
from cells.nachos.keys import fold, nodecode_key, slug
from cells.nachos.merge import EditConflict, merged
from cells.nachos.shelf import Shelf
from cells.nachos.splice import Splice
from cells.nachos.store import Store
from cells.nachos.versions import Version, heir_of

BLANK = Note("", "", "")


class Notebook(ABC):
    @property
    @abstractmethod
    def path(self) -> Path: ...

    @abstractmethod
    def shelf(self) -> Shelf:
        """The visible entries as they are on disk now."""

    @property
    @abstractmethod
    def _store(self) -> Store: ...

    @abstractmethod
    def _checked(self, note: Note) -> Note:
        """The note as this file would give it back, or `BadInput`."""

    def _shelf_of(self, document: Markdown) -> Shelf:
        """The entries that a change may touch."""
        return Shelf(document, None)

    def _check_return(self, note: Note) -> None:  # noqa: B027
        """Raise `BadInput` if an earlier version may not come back as it was."""

    def _change(self, decide: Callable[[Shelf], Splice]) -> Splice:
        return self._store.change(lambda document: decide(self._shelf_of(document)))

    def recall(self, key: str) -> Entry:
        """The entry with this key or title."""
        return self.shelf().find(key)

    def search(self, text: str) -> list[Entry]:
        """Up to ten entries that hold the text."""
        return self.shelf().search(text)

    def remove(self, key: str) -> Splice:
        return self._change(lambda shelf: Splice(shelf.find(key), None))

    def edit(self, base: Note | None, draft: Note | None) -> Splice:
        """Save a draft of the entry that was `base` when the edit began. No base creates; no draft deletes.

        What changed on disk meanwhile is merged in. Where that overlaps, raises `EditConflict`.
        """
        if draft is None:
            return self._change(lambda shelf: _deletion(shelf, base))
        mine = self._checked(draft)

        def decide(shelf: Shelf) -> Splice:
            old = shelf.successor(base) if base else None
            if base and old is None:
                message = "the entry was removed or renamed on disk: save again to add it"
                raise EditConflict(message, mine, None)
            new = merged(base or BLANK, mine, old.note if old else BLANK)
            keeps_title = old and old.slug == slug(new.title)
            taken = shelf.document.titled(slug(new.title))
            if taken and not keeps_title:
                raise Conflict(f"{taken[0].category} has an entry {taken[0].title!r}: choose another title")
            return Splice(old, self._checked(new))

        return self._change(decide)

    def undo(self, change: Splice) -> Splice:
        """Take back what `put`, `remove`, `edit` or `restore` did: the entry gets its bytes back."""

        def decide(shelf: Shelf) -> Splice:
            now = None
            if change.new:
                now = shelf.successor(change.new)
                if now is None or now.note != change.new:
                    raise Conflict("the entry has changed since: its history has every version")
            if change.old is None:
                return Splice(now, None)
            self._check_return(change.old.note)
            return Splice(now, change.old.note, change.before, change.old.raw)

        return self._change(decide)

    def history(self, key: str | None = None) -> list[Version]:
        """Earlier versions, latest first: all, or one entry's, through its renames and after its removal."""
        shelf = self.shelf()
        versions = [version for version in self._store.history.versions() if shelf.reaches(version.category)]
        if key is None:
            return versions
        names = {slug(key), fold(key)}
        with suppress(Refusal):
            entry = shelf.find(key)
            names = {entry.slug}
            versions = _without_namesakes(versions, entry, shelf)
        own = []
        for version in versions:
            if version.key in names or version.successor in names:
                names.add(version.key)
                own.append(version)
        return own or [version for version in versions if nodecode_key(version.title) == key]

    def overwritten(self, shelf: Shelf | None = None) -> list[Version]:
        """What another program replaced or dropped in the last day, and is not back."""
        shelf = shelf or self.shelf()
        return not_back(self._store.history.overwritten(), shelf)

    def restore(self, key: str, number: int = 1) -> Splice:
        """Bring back a version from `history(key)`; 1 is the latest."""
        versions = self.history(key)
        if not 1 <= number <= len(versions):
            raise NotFound(f"{key!r} has no version {number}: its history holds {len(versions)}")
        return self.restore_version(versions[number - 1], key)

    def restore_version(self, version: Version, key: str = "") -> Splice:
        """`key` names what the entry is called now."""
        self._check_return(version.note)
        return self._change(lambda shelf: restoration(shelf, version, key))


def restoration(shelf: Shelf, version: Version, key: str) -> Splice:
    heir = heir_of(version, shelf, key)
    if heir and heir.slug != version.key and shelf.titled(version.title):
        raise Conflict(f"another entry has the title {version.title!r} now: rename that one first")
    return Splice(heir, version.note, version.before, version.source.encode(errors="replace"))


def not_back(versions: list[Version], shelf: Shelf) -> list[Version]:
    """The versions that no entry of today equals."""
    if not versions:
        return []
    titles = {version.title for version in versions}
    present = {entry.note for entry in shelf.entries if entry.title in titles}
    return [version for version in versions if version.note not in present]


def _deletion(shelf: Shelf, base: Note | None) -> Splice:
    old = shelf.successor(base) if base else None
    if old is None or old.note != base:
        raise Conflict("the entry has just changed on disk: look at it again")
    return Splice(old, None)


def _without_namesakes(versions: list[Version], entry: Entry, shelf: Shelf) -> list[Version]:
    """The versions, less those of other entries that have this entry's title."""
    twins = shelf.titled(entry.title)
    if len(twins) == 1:
        return versions
    nth = twins.index(entry)
    return [version for version in versions if version.key != entry.slug or version.was(entry, nth)]
