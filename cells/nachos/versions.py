"""An earlier version of an entry, and which of today's entries it belongs to. No I/O."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from cells.nachos.document import Markdown
from cells.nachos.entries import GENERAL, Entry, Note, project_of
from cells.nachos.keys import slug
from cells.nachos.shelf import Shelf, last_of

US, OTHER = "celldeck", "other"
LOOSE_TITLE = "Text outside entries"


@dataclass(frozen=True)
class Version:
    """An entry as it was until `at`, when `by` replaced or removed it."""

    category: str = ""
    source: str = ""  # as it stood in the file
    at: int = 0
    by: str = US
    successor: str = ""  # the key of what took its place
    before: str = ""  # names the entry that followed it, so that it can go back in its place
    twins: int = 0  # how many others had its title
    nth: int = 0  # how many of those stood above it
    in_store: bool = True  # else it was in a notes file, which `category` names

    @cached_property
    def note(self) -> Note:
        raw = self.source.encode(errors="replace")
        if not self.in_store:
            from cells.nachos.notes_document import NotesDocument

            for entry in NotesDocument(self.category, raw).entries:
                return entry.note
        return Entry(raw, self.category, False).note

    @property
    def title(self) -> str:
        return self.note.title

    @property
    def body(self) -> str:
        return self.note.body

    @property
    def key(self) -> str:
        return slug(self.title)

    def was(self, entry: Entry, nth: int) -> bool:
        """Whether this may be a version of the entry that is the `nth` of several with its title."""
        if self.category != entry.category:
            return False
        if self.twins and self.successor:
            return self.nth == nth
        return True


def versions_of(entries: Sequence[Entry], document: Markdown, at: int, by: str) -> list[Version]:
    """Entries of `document` as versions that end now, each with its place among its namesakes."""
    candidates = document.entries
    if len(entries) == 1:
        candidates = document.titled(entries[0].slug)
    namesakes: dict[str, list[Entry]] = {}
    for entry in candidates:
        namesakes.setdefault(entry.slug, []).append(entry)
    places = {entry: place for group in namesakes.values() for place, entry in enumerate(group)}
    return [
        Version(
            entry.category,
            entry.raw.decode(),
            at,
            by,
            twins=len(namesakes[entry.slug]) - 1,
            nth=places[entry],
            in_store=entry.in_store,
        )
        for entry in entries
    ]


def lost_between(earlier: Markdown, now: Markdown, at: int) -> tuple[list[Version], list[Version]]:
    """What another program took out of a file: all that it replaced, and apart from that what it dropped.

    Dropped is text that Nodecode cannot read and that is now gone or cut short, not merely edited.
    """
    lost = earlier.entries_missing_from(now)
    versions = versions_of(lost, earlier, at, OTHER)
    if type(earlier) is not Markdown:  # a notes file, which Nodecode never writes
        return versions, []
    dropped = _dropped_loose_text(earlier, now, at)
    if not lost:
        return [], dropped

    from cells.nachos.hazards import nodecode_would_drop

    risks = nodecode_would_drop(earlier)
    gained = {entry.slug: entry for entry in now.entries_missing_from(earlier)}
    replaced = []
    for entry, version in zip(lost, versions, strict=True):
        heir = gained.get(entry.slug)
        if entry not in risks or not entry.body:
            replaced.append(version)
        elif heir is None:
            dropped.append(version)
        elif heir.body != entry.body and entry.body.startswith(heir.body):
            dropped.append(replace(version, successor=heir.slug))
        else:
            replaced.append(version)
    return replaced, dropped


def _dropped_loose_text(earlier: Markdown, now: Markdown, at: int) -> list[Version]:
    """Each as a version of an entry, the form in which Nodecode will keep it."""
    blocks = [
        block for block in earlier.blocks_not_shared_with(now) if not block.is_entry and block.loose_text
    ]
    if not blocks:
        return []
    still_loose = {block.category for block in now.blocks if not block.is_entry and block.loose_text}
    versions = []
    for block in blocks:
        if block.category in still_loose:
            continue
        title = LOOSE_TITLE
        if block.category != GENERAL:
            title += f" in {block.category}"
        versions.append(Version(block.category, f"## {title}\n{block.loose_text}\n", at, OTHER))
    return versions


def heir_of(version: Version, shelf: Shelf, key: str = "") -> Entry | None:
    """The entry that restoring the version would replace. None when it would be added.

    `key` is what the entry is called now, in case it was renamed more than once.
    """
    heirs = []
    was_renamed = version.successor not in ("", version.key)
    if was_renamed and key and slug(key) != version.key:
        heirs = shelf.titled(key)
    elif was_renamed:
        heirs = shelf.titled(version.successor)
    twins = shelf.titled(version.title)
    if not heirs and len(twins) > version.twins:
        heirs = [twins[version.nth]]
    in_place = [heir for heir in heirs if heir.category == version.category]
    if not version.successor:
        return last_of(in_place)
    # A namesake in another category is the same entry only if it was edited there, within one project.
    moved = [heir for heir in heirs if project_of(heir.category) == project_of(version.category)]
    return last_of(in_place, moved)
