"""Everything that can be done with the memory."""

import itertools
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from cells.home import BadInput, Conflict, Home, NotFound, Refusal
from cells.home.documents import Document, revive
from cells.home.settings import active_settings, load_settings
from cells.nachos.document import Markdown
from cells.nachos.entries import GENERAL, PROJECT_PREFIX, Entry, Note, checked_note
from cells.nachos.history import Version, heir_of
from cells.nachos.keys import fold, nodecode_key, slug
from cells.nachos.manifest import manifest
from cells.nachos.merge import EditConflict, merged
from cells.nachos.prefetch import LastPrefetch, Match, Prefetch, fit
from cells.nachos.settings import NachosSettings, Ranker, RankerSettings
from cells.nachos.shelf import Shelf, last_of
from cells.nachos.store import Splice, Store


class Memory:
    """With a `project`, the memory as that project's sessions see it; "" is a session with no project."""

    def __init__(self, home: Home, project: str | None = None):
        self.home = home
        self.project = project
        self.last_prefetch_file = Document(home, home.own("prefetch.json"), "prefetch")
        self._stores: dict[Path, Store] = {}
        self._views: dict[str | None, Memory] = {}
        self._shelf = Shelf(Markdown(), project)

    def within(self, project: str | None) -> "Memory":
        """Another project's view, which shares this one's parse of the file."""
        if project not in self._views:
            self._views[project] = Memory(self.home, project)
            self._views[project]._stores = self._stores
        return self._views[project]

    @property
    def settings(self) -> NachosSettings:
        return active_settings(self.home, NachosSettings)

    @property
    def path(self) -> Path:
        return self.home.resolve(self.settings.store_file or "nachos/memory.md")

    def shelf(self) -> Shelf:
        """The visible entries as they are on disk now."""
        document = self._store.read()
        if self._shelf.document is not document:
            self._shelf = Shelf(document, self.project)
        return self._shelf

    def recall(self, key: str) -> Entry:
        """The entry with this key or title."""
        return self.shelf().find(key)

    def search(self, text: str) -> list[Entry]:
        """Up to ten entries that hold the text."""
        return self.shelf().search(text)

    def manifest(self, marked: Collection[Entry] = (), cap: int | None = None) -> str:
        return manifest(self.shelf().entries, self.settings.manifest_chars, marked, cap)

    def rank(self, prompt: str, ranker: Ranker | None = None, *, cap: int | None = None) -> Prefetch:
        """What the prompt would get inlined. `cap` is in bytes."""
        settings, shelf = self.settings, self.shelf()
        count = settings.prefetch_top_n
        if (ranker or load_settings(self.home, RankerSettings).ranker) == "tfidf":
            from cells.nachos.tfidf import rank_tfidf

            matches = rank_tfidf(shelf.entries, prompt, count)
        else:
            matches = self._rank_bm25(shelf, prompt, count)
        return fit(matches, settings.prefetch_chars, cap)

    def prefetch(self, prompt: str, session: str, cap: int | None = None) -> Prefetch:
        """`rank`, for a session that is about to get the result; noted for the pane and `nachos status`."""
        result = self.rank(prompt, cap=cap)
        last = LastPrefetch(session, int(self.home.clock()), tuple(entry.slug for entry in result.inlined))
        with suppress(Refusal):  # the agent needs the entries more than the operator needs the note
            if self._shelf.entries:
                self.last_prefetch_file.edit(lambda members: members.update(asdict(last)))
        return result

    def last_prefetch(self) -> LastPrefetch | None:
        with suppress(Refusal):
            last = revive(LastPrefetch, self.last_prefetch_file.load(), "prefetch.json")
            return last if last.at else None
        return None

    def put(self, title: str, body: str, *, summary: str = "", category: str = "") -> Splice:
        """Add an entry, or replace the one with this title, which keeps its category unless one is named."""
        default = f"{PROJECT_PREFIX}{self.project}" if self.project else GENERAL
        note = checked_note(title, category.strip() or default, body, summary)
        if not note.body:
            raise BadInput("the body is empty: give one, or remove the entry")

        def decide(document: Markdown) -> Splice:
            shelf = Shelf(document, self.project)
            if not shelf.reaches(note.category):
                raise BadInput(f"{note.category} is another project's: name another category, or none")
            twins = shelf.titled(note.title)
            if not twins and (everything := Shelf(document, None)).titled(note.title):
                free = _free_title(everything, note.title, self.project or "")
                raise Conflict(f"another project has an entry with that title: use the title {free!r}")
            alike = [entry for entry in twins if category and fold(entry.category) == fold(note.category)]
            old = last_of(alike, twins)
            return Splice(
                old, Note(note.title, old.category, note.body) if old and not category.strip() else note
            )

        return self._store.change(decide)

    def remove(self, key: str) -> Splice:
        return self._store.change(lambda document: Splice(Shelf(document, self.project).find(key), None))

    def edit(self, base: Note | None, draft: Note | None) -> Splice:
        """Save a draft of the entry that was `base` when the edit began. No base creates; no draft deletes.

        What changed on disk meanwhile is merged in. Where that overlaps, raises `EditConflict`.
        """
        mine = checked_note(draft.title, draft.category, draft.body) if draft else None

        def decide(document: Markdown) -> Splice:
            shelf = Shelf(document, self.project)
            old = shelf.successor(base) if base else None
            if mine is None:
                if old is None or old.note != base:
                    raise Conflict("the entry has just changed on disk: look at it again")
                return Splice(old, None)
            if base and old is None:
                raise EditConflict(
                    "the entry was removed or renamed on disk: save again to add it", mine, None
                )
            new = merged(base or Note("", "", ""), mine, old.note if old else Note("", "", ""))
            if not (old and old.slug == slug(new.title)) and (
                taken := Shelf(document, None).titled(new.title)
            ):
                raise Conflict(f"{taken[0].category} has an entry {taken[0].title!r}: choose another title")
            return Splice(old, checked_note(new.title, new.category, new.body))

        return self._store.change(decide)

    def undo(self, change: Splice) -> Splice:
        """Take back what `put`, `remove`, `edit` or `restore` did: the entry gets its bytes back."""
        was = change.old

        def decide(document: Markdown) -> Splice:
            now = Shelf(document, self.project).successor(change.new) if change.new else None
            if (now.note if now else None) != change.new:
                raise Conflict("the entry has changed since: its history has every version")
            return Splice(now, was.note if was else None, change.before, was.raw if was else b"")

        return self._store.change(decide)

    def history(self, key: str | None = None) -> list[Version]:
        """Earlier versions, latest first: all, or one entry's, through its renames and after its removal."""
        shelf = self.shelf()
        versions = [version for version in self._store.history.versions() if shelf.reaches(version.category)]
        if key is None:
            return versions
        names, own = {slug(key), fold(key)}, []
        with suppress(Refusal):
            entry = shelf.find(key)
            names, twins = {entry.slug}, shelf.titled(entry.title)
            if len(twins) > 1:
                versions = [v for v in versions if v.key != entry.slug or v.was(entry, twins.index(entry))]
        for version in versions:
            if version.key in names or version.successor in names:
                names.add(version.key)
                own.append(version)
        return own or [version for version in versions if nodecode_key(version.title) == key]

    def overwritten(self, shelf: Shelf | None = None) -> list[Version]:
        """What another program replaced or dropped in the last day, and is not back."""
        entries = (shelf or self.shelf()).entries
        versions = self._store.history.overwritten()
        titles = {version.title for version in versions}
        present = {entry.note for entry in entries if entry.title in titles} if titles else ()
        return [version for version in versions if version.note not in present]

    def restore(self, key: str, number: int = 1) -> Splice:
        """Bring back a version from `history(key)`; 1 is the latest."""
        versions = self.history(key)
        if not 1 <= number <= len(versions):
            raise NotFound(f"{key!r} has no version {number}: its history holds {len(versions)}")
        return self.restore_version(versions[number - 1], key)

    def restore_version(self, version: Version, key: str) -> Splice:
        """`key` names what the entry is called now."""

        def decide(document: Markdown) -> Splice:
            heir = heir_of(version, shelf := Shelf(document, self.project), key)
            if heir and heir.slug != version.key and shelf.titled(version.title):
                raise Conflict(f"another entry has the title {version.title!r} now: rename that one first")
            return Splice(heir, version.note, version.before, version.source.encode())

        return self._store.change(decide)

    def _rank_bm25(self, shelf: Shelf, prompt: str, count: int) -> list[Match]:
        if not shelf.entries:
            return []
        from cells.nachos.bm25 import rank_bm25
        from cells.nachos.index import with_index
        from cells.nachos.terms import query_words

        if not (words := query_words(prompt)):
            return []
        return with_index(
            self.home, self.path, shelf.document, lambda index: rank_bm25(index, shelf.entries, words, count)
        )

    @property
    def _store(self) -> Store:
        path = self.path
        if path not in self._stores:
            self._stores.clear()
            self._stores[path] = Store(self.home, path)
        return self._stores[path]


def _free_title(everything: Shelf, title: str, project: str) -> str:
    suffixes = itertools.chain(
        [project] if project else [], (f"{project} {n}".strip() for n in itertools.count(2))
    )
    return next(free for suffix in suffixes if not everything.titled(free := f"{title} ({suffix})"))
