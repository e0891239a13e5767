"""Everything that can be done with the memory."""

import functools
import itertools
from collections import Counter
from collections.abc import Collection
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from cells.home import BadInput, Conflict, Home, Refusal
from cells.home.documents import FORMAT_VERSION, Document, private_document
from cells.home.jsontext import dump_json
from cells.home.projects import parents_of
from cells.home.records import revive
from cells.home.settings import active_settings, load_settings
from cells.home.text import cache_key
from cells.nachos.borrowing import Borrowed
from cells.nachos.document import Markdown
from cells.nachos.entries import (
    GENERAL,
    PROJECT_PREFIX,
    Entry,
    Note,
    checked_note,
    opens_with_heading,
    project_of,
)
from cells.nachos.keys import fold
from cells.nachos.manifest import fits, heading_for, least_bytes, manifest
from cells.nachos.notebook import Notebook, not_back, restoration
from cells.nachos.places import DEFAULT_STORE, PRIVATE_INDEXES, Place, place_of_store
from cells.nachos.prefetch import LastPrefetch, Match, Prefetch, inline_relevant, inline_what_fits
from cells.nachos.settings import NachosSettings, Ranker, RankerSettings
from cells.nachos.shelf import Shelf, last_of
from cells.nachos.splice import Splice
from cells.nachos.store import Store
from cells.nachos.versions import LOOSE_TITLE, Version

VIEWS_KEPT = 16


class Memory(Notebook):
    """With a `project`, the memory as that project's sessions see it; "" is a session with no project."""

    def __init__(self, home: Home, project: str | None = None):
        self.home = home
        self.project = project
        self._borrowed = Borrowed(home)
        self._stores: dict[Place, Store] = {}
        self._views: dict[tuple[str | None, Borrowed], Memory] = {}
        self._shelf = Shelf(Markdown(), project)

    def within(self, project: str | None) -> "Memory":
        """Another project's view, which shares this one's parse of the file."""
        return self._view(project, self._borrowed)

    def for_session(self, session: str) -> "Memory":
        """This view, with the notes that the operator has shared with that session's project and client."""
        return self._view(self.project, self._borrowed.for_session(session))

    def with_shared_notes(self) -> "Memory":
        """This view, with all the notes that are shared with its project, whichever client's they are."""
        return self._view(self.project, self._borrowed.for_project(self.project))

    @property
    def settings(self) -> NachosSettings:
        return active_settings(self.home, NachosSettings)

    @property
    def path(self) -> Path:
        return self.home.resolve(self.settings.store_file or DEFAULT_STORE)

    def shelf(self) -> Shelf:
        """The visible entries as they are on disk now."""
        document = self._store.read()
        parents = parents_of(self.home, self.project)
        borrowed = self._borrowed.entries()
        known = self._shelf
        if (known.document, known.parents, known.borrowed) != (document, parents, borrowed):
            self._shelf = Shelf(document, self.project, parents, borrowed)
        return self._shelf

    def manifest(
        self, marked: Collection[Entry] = (), cap: int | None = None, shelf: Shelf | None = None
    ) -> str:
        """Give a `shelf` that was just read, to save another look at the files."""
        shelf = shelf or self.shelf()
        text = _kept_manifest(shelf, self.settings.manifest_chars, tuple(marked), cap)
        longer = f"{text}\n{self._borrowed.mention(shelf.borrowed)}".strip()
        if fits(longer, cap):
            return longer
        return text

    def outgrown(self, cap: int, shelf: Shelf | None = None) -> list[str]:
        """Says of each manifest whose titles alone pass `cap` bytes that it does."""
        shelf = shelf or self.shelf()
        sizes = least_bytes(shelf.own_entries)
        heading = len(heading_for(len(shelf.own_entries)))
        by_project: Counter[str | None] = Counter()
        for category, size in sizes.items():
            by_project[project_of(category)] += size
        common = heading + by_project.pop(None, 0)
        needs = {"every project": common}
        if common <= cap:
            needs = {}
            for project, size in by_project.items():
                inherited = sum(by_project[fold(parent)] for parent in parents_of(self.home, project))
                needs[str(project)] = common + size + inherited
        return [
            f"the manifest for {whose} needs {size:,} bytes for its titles, and an agent sees {cap:,}"
            for whose, size in needs.items()
            if size > cap
        ]

    def rank(
        self,
        prompt: str,
        ranker: Ranker | None = None,
        *,
        cap: int | None = None,
        told: Collection[str] = (),
        shelf: Shelf | None = None,
        most_indexed: int | None = None,
    ) -> Prefetch:
        """What the prompt would get inlined. `cap` is in bytes. `told` are earlier results' fingerprints.

        Raises `NotIndexed` if more than `most_indexed` bytes of entries would have to be indexed first.
        """
        settings = self.settings
        shelf = shelf or self.shelf()
        ranker = ranker or load_settings(self.home, RankerSettings).ranker
        if ranker == "tfidf":
            from cells.nachos.tfidf import rank_tfidf

            matches = rank_tfidf(shelf.entries, prompt, settings.prefetch_top_n)
            return inline_what_fits(matches, settings.prefetch_chars, cap, told)
        matches = self._rank_bm25(shelf, prompt, settings.prefetch_top_n, most_indexed)
        return inline_relevant(matches, settings.prefetch_chars, cap, told)

    def prefetch(
        self,
        prompt: str,
        session: str,
        cap: int | None = None,
        told: Collection[str] = (),
        shelf: Shelf | None = None,
        most_indexed: int | None = None,
    ) -> Prefetch:
        """`rank`, for a session that is about to get the result; noted for the pane and `nachos status`."""
        result = self.rank(prompt, cap=cap, told=told, shelf=shelf, most_indexed=most_indexed)
        last = LastPrefetch(session, int(self.home.clock()), tuple(map(prefetch_key, result.inlined)))
        if self._shelf.entries:
            stored = dump_json({"version": FORMAT_VERSION, **asdict(last)})
            with suppress(Refusal):  # the agent needs the entries more than the operator needs the note
                self.last_prefetch_file.update(lambda _: (stored, None))
        return result

    @property
    def last_prefetch_file(self) -> Document:
        """It is private, because its keys are titles, and those may be from files outside the home."""
        return private_document(self.home, "prefetch.json", durable=False)

    def last_prefetch(self) -> LastPrefetch | None:
        of_version_0_1 = Document(self.home, self.home.own("prefetch.json"), "prefetch")
        for file in (self.last_prefetch_file, of_version_0_1):
            with suppress(Refusal):
                last = revive(LastPrefetch, file.load(), file.path)
                if last.at:
                    return last
        return None

    def put(self, title: str, body: str, *, summary: str = "", category: str = "") -> Splice:
        """Add an entry, or replace the one with this title, which keeps its category unless one is named.

        If the body opens with front matter, its `name` and `description` stand in for the title and summary.
        """
        from cells.nachos.front_matter import lift_front_matter

        title, body, summary = lift_front_matter(title, body, summary)
        category = category.strip()
        default = f"{PROJECT_PREFIX}{self.project}" if self.project else GENERAL
        note = checked_note(title, category or default, body, summary)

        def decide(shelf: Shelf) -> Splice:
            if not shelf.reaches(note.category):
                raise BadInput(f"{note.category} is another project's: name another category, or none")
            twins = shelf.titled(note.title)
            everything = Shelf(shelf.document, None)
            if not twins and everything.titled(note.title):
                free = _free_title(everything, note.title, self.project or "")
                raise Conflict(f"another project has an entry with that title: use the title {free!r}")
            if twins and not category:
                return Splice(twins[-1], note._replace(category=twins[-1].category))
            alike = [entry for entry in twins if fold(entry.category) == fold(note.category)]
            return Splice(last_of(alike, twins), note)

        return self._change(decide)

    def remove(self, key: str) -> Splice:
        if self._borrowed.paths:
            entry = self.recall(key)
            if not entry.in_store:
                raise BadInput(
                    f"that is in {entry.category}, which is only shared with you: tell the operator"
                )
        return super().remove(key)

    def dropped(self, shelf: Shelf | None = None) -> list[Version]:
        """Text that Nodecode could not read and dropped. It is listed until it is restored or dismissed."""
        shelf = shelf or self.shelf()
        return not_back(self._store.history.dropped(), shelf)

    def dismiss(self, version: Version) -> None:
        """Take a version off the list of `dropped`. It stays in the history."""
        self._store.history.settle(version)

    def restore_version(self, version: Version, key: str = "") -> Splice:
        """Dropped text comes back in a form that Nodecode keeps, where there is one."""
        if version not in self._store.history.dropped():
            return super().restore_version(version, key)
        self._check_return(version.note)

        def decide(shelf: Shelf) -> Splice:
            splice = restoration(shelf, version, key)._replace(source=b"")
            if version.title.startswith(LOOSE_TITLE) and shelf.titled(version.title):
                return Splice(None, version.note._replace(title=_free_title(shelf, version.title, "")))
            return splice

        change = self._change(decide)
        self.dismiss(version)
        return change

    def _rank_bm25(self, shelf: Shelf, prompt: str, count: int, most_indexed: int | None) -> list[Match]:
        if not shelf.entries:
            return []
        from cells.nachos.terms import query_terms

        terms = query_terms(prompt)
        if not terms:
            return []
        from cells.nachos.bm25 import rank_bm25
        from cells.nachos.index import with_index

        # One index for each set of folders, so that a new note in one of them does not start another.
        folders = self._borrowed.folders
        name = cache_key(ascii([str(self.path), *folders]).encode())
        kept_in = self.home.cache
        if folders or not self._store.place.is_in_home:
            kept_in = self.home.private(PRIVATE_INDEXES)  # an index holds a copy of the text
        rank = functools.partial(rank_bm25, visible=shelf.by_content, terms=terms, count=count)
        return with_index(self.home, kept_in / name, shelf, rank, most_indexed)

    def _view(self, project: str | None, borrowed: Borrowed) -> "Memory":
        if (project, borrowed) == (self.project, self._borrowed):
            return self
        view = self._views.get((project, borrowed))
        if view is None:
            if len(self._views) >= VIEWS_KEPT:  # each new note makes a view, which holds a parse of the store
                self._views.clear()
            view = Memory(self.home, project)
            view._stores, view._borrowed = self._stores, borrowed
            self._views[project, borrowed] = view
        return view

    def _shelf_of(self, document: Markdown) -> Shelf:
        return Shelf(document, self.project, parents_of(self.home, self.project))

    def _checked(self, note: Note) -> Note:
        return checked_note(note.title, note.category, note.body)

    def _check_return(self, note: Note) -> None:
        from cells.nachos.hazards import nodecode_uses

        if (not note.body or opens_with_heading(note.body)) and nodecode_uses(self.home):
            raise BadInput("that version would break Nodecode's memory: its body is empty, or opens with a #")

    @property
    def _store(self) -> Store:
        place = place_of_store(self.home, self.path)
        store = self._stores.get(place)
        if store is None:
            store = Store(self.home, place)
            self._stores.clear()
            self._stores[place] = store
        return store


@functools.lru_cache(maxsize=16)
def _kept_manifest(shelf: Shelf, budget: int, marked: tuple[Entry, ...], cap: int | None) -> str:
    """A server is asked for it at every prompt, and a shelf is the same object while its files are unchanged."""
    return manifest(shelf.own_entries, budget, marked, cap)


def prefetch_key(entry: Entry) -> str:
    """What `LastPrefetch.keys` calls an entry."""
    if entry.in_store:
        return entry.slug
    return f"{entry.category}#{entry.slug}"


def _free_title(everything: Shelf, title: str, project: str) -> str:
    numbered = (f"{project} {number}".strip() for number in itertools.count(2))
    suffixes = filter(None, itertools.chain([project], numbered))
    titles = (f"{title} ({suffix})" for suffix in suffixes)
    return next(candidate for candidate in titles if not everything.titled(candidate))
