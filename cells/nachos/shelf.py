"""The entries that one reader may see, and finding one among them. No I/O."""

import itertools
from collections import Counter
from functools import cached_property

from cells.home.errors import BadInput, NotFound
from cells.home.text import one_line
from cells.nachos.document import Markdown
from cells.nachos.entries import Entry, Note, project_of
from cells.nachos.keys import fold, slug

SEARCH_RESULTS = 10


class Shelf:
    """With `project` None, the operator's view: everything. With "", only what is for all projects."""

    def __init__(self, document: Markdown, project: str | None):
        self.document = document
        self.project = project

    def reaches(self, category: str) -> bool:
        return self.project is None or project_of(category) in (None, fold(self.project) or None)

    @cached_property
    def entries(self) -> list[Entry]:
        everything = self.document.entries
        hidden = {name for name in set(self.document.column("category")) if not self.reaches(name)}
        return [entry for entry in everything if entry.category not in hidden] if hidden else everything

    def key(self, entry: Entry) -> str:
        """Of entries with one title the last has the plain key, as in Nodecode; the others end in ~1, ~2."""
        return self._twin_keys.get(entry) or entry.slug

    def titled(self, title: str) -> list[Entry]:
        return [entry for entry in self.document.titled(slug(title)) if self.reaches(entry.category)]

    def find(self, key: str) -> Entry:
        """By title, by key, or by Nodecode's key when only one entry has it."""
        key = key.strip()
        found = self.titled(key)[-1:] or [entry for entry in self.entries if self.key(entry) == fold(key)]
        found = found or [entry for entry in self.entries if entry.nodecode_key == key.lower()]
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
        return last_of(same, nearby, [entry for entry in twins if entry.body == note.body])

    def search(self, text: str) -> list[Entry]:
        """The first ten entries that hold the text, in any letter case."""
        if not (wanted := fold(text.strip())):
            raise BadInput("the query is empty")
        return list(
            itertools.islice((entry for entry in self.entries if wanted in entry.folded), SEARCH_RESULTS)
        )

    @cached_property
    def _twin_keys(self) -> dict[Entry, str]:
        last = {entry.slug: entry for entry in self.entries}
        keys: dict[Entry, str] = {}
        seen: Counter[str] = Counter()
        for entry in self.entries if len(last) < len(self.entries) else ():
            if last[entry.slug] is not entry:
                seen[entry.slug] += 1
                keys[entry] = f"{entry.slug}~{seen[entry.slug]}"
        return keys


def last_of(*choices: list[Entry]) -> Entry | None:
    """The last entry of the first choice that has any."""
    return next((entries[-1] for entries in choices if entries), None)
