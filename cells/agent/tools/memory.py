"""The tools with which an agent keeps and reads the memory."""

from pydantic import AliasChoices, ConfigDict, Field

from cells.agent.told import Told
from cells.agent.tools.tool import Caller, Tool
from cells.home import NotFound
from cells.home.text import clip
from cells.nachos import Entry, NachosSettings, Shelf, fingerprint, fold

PAGE = 200
FOUND_CHARS = 2000
NOTHING_FOUND = "No entry holds that text. Try one distinctive word, or no arguments for the list."


class Put(Tool):
    """Remember something for later sessions: a decision, a preference, a command that works, a pitfall.
    Not for passing state, and never for secrets. An existing title is replaced, so recall it first to add
    to it. Put the summary on the body's first line; use ### for headings and close every code fence."""

    # A model is asked for a title, but the `name` in a body's front matter will do.
    model_config = ConfigDict(json_schema_extra={"required": ["title", "body"]})

    NAME = "nachos_memory_put"
    CELL = NachosSettings

    title: str = Field("", description="Short and specific. It is the entry's key.")
    body: str = Field(description="Markdown.")
    summary: str = Field("", description="Only if the body's first line is not one.")
    category: str = Field(
        "", description="Leave it out for this project alone; any other reaches all projects."
    )

    def run(self, caller: Caller) -> str:
        old, new, *_ = caller.memory.put(self.title, self.body, summary=self.summary, category=self.category)
        assert new
        return f"{'Replaced' if old else 'Added'} {new.title!r} in {new.category}."


class Recall(Tool):
    """Read the memory. With key, one whole entry; with query, up to ten entries that hold that text; with
    neither, the list of every entry. Use it when the manifest names something that bears on your work."""

    NAME = "nachos_memory_recall"
    CELL = NachosSettings
    READ_ONLY = True

    key: str = Field("", description="An entry's title or key.")
    query: str = Field("", description="Exact text to look for, in any letter case.")
    category: str = Field("", description="List only this category.")
    offset: int = Field(0, ge=0, description="Where a long list goes on.")

    def run(self, caller: Caller) -> str:
        shelf = caller.memory.for_session(caller.session.id).shelf()
        if self.key.strip():
            return self._one(caller, shelf)
        if self.query.strip():
            found = [_shown(entry, _start_of(entry.body)) for entry in shelf.search(self.query)]
            return "\n\n".join(found) or NOTHING_FOUND
        return self._listing(shelf)

    def _one(self, caller: Caller, shelf: Shelf) -> str:
        entry = shelf.find(self.key)
        if not caller.subagent:
            Told(caller.home, caller.session.id).add([fingerprint(entry)])
        text = _shown(entry, entry.body)
        twins = [shelf.key(twin) for twin in shelf.titled(entry.title) if twin is not entry]
        if twins:
            text += f"\n\n(The same title also has: {', '.join(twins)})"
        return text

    def _listing(self, shelf: Shelf) -> str:
        entries = shelf.entries
        category = fold(self.category.strip())
        if category:
            entries = [entry for entry in entries if fold(entry.category) == category]
            if not entries:
                raise NotFound(f"no category {self.category!r}: call with no arguments to list every entry")
        end = self.offset + PAGE
        page = entries[self.offset : end]
        lines = [f"{entry.category} | {entry.title} | {clip(entry.summary, 80)}" for entry in page]
        if end < len(entries):
            lines.append(f"{len(entries) - end} more: call again with offset {end}.")
        return "\n".join(lines) or "The memory is empty."


class Remove(Tool):
    """Delete a memory entry that is wrong or no longer true. The operator can bring it back."""

    NAME = "nachos_memory_remove"
    CELL = NachosSettings

    key: str = Field(description="The entry's title or key.", validation_alias=AliasChoices("key", "title"))

    def run(self, caller: Caller) -> str:
        removed = caller.memory.for_session(caller.session.id).remove(self.key).old
        assert removed
        return f"Removed {removed.title!r}."


def _shown(entry: Entry, body: str) -> str:
    return f"## {entry.title} ({entry.category})\n{body}"


def _start_of(body: str) -> str:
    if len(body) <= FOUND_CHARS:
        return body
    return f"{body[:FOUND_CHARS]}… (recall it by key for the rest)"
