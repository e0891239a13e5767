"""The entries that one reader may see, and finding one among them. No I/O."""

import itertools
from collections import Counter
from collections.abc import Sequence
from functools import cached_property

from cells.home.errors import BadInput, NotFound
from cells.home.text import cache_key, one_line
from cells.nachos.document import Markdown
from cells.nachos.entries import Entry, Note, project_of
from cells.nachos.keys import fold, slug

SEARCH_RESULTS = 10


class Shelf:
    """With `project` None, the operator's view: everything. With "", only what is for all projects.

    `parents` are the projects that hold this one as a submodule. `borrowed` are entries of other files,
    which come after the document's own and never take a key from one of those.
    """

    def __init__(
        self,
        document: Markdown,
        project: str | None,
        parents: Sequence[str] = (),
        borrowed: Sequence[Entry] = (),
    ):
        self.document = document
        self.project = project
        self.parents = parents
        self.borrowed = borrowed
        self._reached = {None, *(fold(name) for name in (project, *parents) if name)}

    def reaches(self, category: str) -> bool:
        return self.project is None or project_of(category) in self._reached

    @cached_property
    def own_entries(self) -> list[Entry]:
        hidden = {name for name in set(self.document.column("category")) if not self.reaches(name)}
        if not hidden:
            return self.document.entries
        return [entry for entry in self.document.entries if entry.category not in hidden]

    @cached_property
    def entries(self) -> list[Entry]:
        if not self.borrowed:
            return self.own_entries
        return [*self.own_entries, *self.borrowed]

    @cached_property
    def by_content(self) -> dict[int, Entry]:
        return {entry.content_id: entry for entry in self.entries}

    @property
    def size(self) -> int:
        """In bytes, with what this reader may not see."""
        return len(self.document.data) + sum(entry.size for entry in self.borrowed)

    @cached_property
    def checksum(self) -> str:
        """Changes with any entry, also one that this reader may not see."""
        borrowed = repr([entry.content_id for entry in self.borrowed])
        return cache_key(self.document.data) + cache_key(borrowed.encode())

    def key(self, entry: Entry) -> str:
        """Of entries with one title the last has the plain key, as in Nodecode; the others end in ~1, ~2."""
        return self._twin_keys.get(entry) or entry.slug

    def titled(self, title: str) -> list[Entry]:
        """The entries with that title. The last is the one that has the plain key."""
        key = slug(title)
        own = [entry for entry in self.document.titled(key) if self.reaches(entry.category)]
        return [entry for entry in self.borrowed if entry.slug == key] + own

    def find(self, key: str) -> Entry:
        """By title, by key, or by Nodecode's key when only one entry has it."""
        key = key.strip()
        found = (
            self.titled(key)[-1:]
            or [entry for entry in self.entries if self.key(entry) == fold(key)]
            or [entry for entry in self.entries if entry.nodecode_key == key.lower()]
            # An index of notes names each by its file.
            or [entry for entry in self.borrowed if entry.category == key][:1]
        )
        if not found:
            raise NotFound(f"no entry has the key or title {one_line(key, 80)!r}: search for words in it")
        if len(found) > 1:
            keys = ", ".join(self.key(entry) for entry in found[:5])
            raise BadInput(f"{key!r} is Nodecode's key for {len(found)} entries: use one of {keys}")
        return found[0]

    def successor(self, note: Note) -> Entry | None:
        """The entry that once said this, as it is now."""
        twins = self.titled(note.title)
        same = [entry for entry in twins if entry.note == note]
        nearby = [entry for entry in twins if entry.category == note.category]
        # In another category it is the same entry only if it moved whole: it may be another project's.
        moved = [entry for entry in twins if entry.body == note.body]
        return last_of(same, nearby, moved)

    def search(self, text: str) -> list[Entry]:
        """The first ten entries that hold the text, in any letter case."""
        wanted = fold(text.strip())
        if not wanted:
            raise BadInput("the query is empty")
        found = (entry for entry in self.entries if wanted in entry.folded)
        return list(itertools.islice(found, SEARCH_RESULTS))

    @cached_property
    def _twin_keys(self) -> dict[Entry, str]:
        owners = {entry.slug: entry for entry in (*self.borrowed, *self.own_entries)}
        keys: dict[Entry, str] = {}
        if len(owners) == len(self.entries):
            return keys
        seen: Counter[str] = Counter()
        for entry in self.entries:
            if owners[entry.slug] is not entry:
                seen[entry.slug] += 1
                keys[entry] = f"{entry.slug}~{seen[entry.slug]}"
        return keys


def last_of(*choices: list[Entry]) -> Entry | None:
    """The last entry of the first choice that has any."""
    return next((entries[-1] for entries in choices if entries), None)
