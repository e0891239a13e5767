"""Nachos: durable memory in one Markdown file, and the notes that projects already have."""

from typing import TYPE_CHECKING

from cells.home import lazy_exports

if TYPE_CHECKING:
    from cells.nachos.document import Markdown as Markdown
    from cells.nachos.entries import ENTRY_LIMIT as ENTRY_LIMIT
    from cells.nachos.entries import GENERAL as GENERAL
    from cells.nachos.entries import PROJECT_PREFIX as PROJECT_PREFIX
    from cells.nachos.entries import Block as Block
    from cells.nachos.entries import Entry as Entry
    from cells.nachos.entries import Note as Note
    from cells.nachos.entries import project_of as project_of
    from cells.nachos.entries import too_large as too_large
    from cells.nachos.hazards import nodecode_uses as nodecode_uses
    from cells.nachos.hazards import nodecode_would_drop as nodecode_would_drop
    from cells.nachos.index import require_fts5 as require_fts5
    from cells.nachos.keys import fold as fold
    from cells.nachos.manual import MANUAL as MANUAL
    from cells.nachos.merge import EditConflict as EditConflict
    from cells.nachos.notebook import Notebook as Notebook
    from cells.nachos.notes_file import NotesFile as NotesFile
    from cells.nachos.prefetch import LastPrefetch as LastPrefetch
    from cells.nachos.prefetch import Match as Match
    from cells.nachos.prefetch import NotIndexed as NotIndexed
    from cells.nachos.prefetch import Prefetch as Prefetch
    from cells.nachos.prefetch import fingerprint as fingerprint
    from cells.nachos.settings import NachosSettings as NachosSettings
    from cells.nachos.settings import Ranker as Ranker
    from cells.nachos.settings import RankerSettings as RankerSettings
    from cells.nachos.shelf import SEARCH_RESULTS as SEARCH_RESULTS
    from cells.nachos.shelf import Shelf as Shelf
    from cells.nachos.source import Source as Source
    from cells.nachos.sources import Sources as Sources
    from cells.nachos.splice import Splice as Splice
    from cells.nachos.verbs import Memory as Memory
    from cells.nachos.verbs import prefetch_key as prefetch_key
    from cells.nachos.versions import OTHER as OTHER
    from cells.nachos.versions import Version as Version
    from cells.nachos.versions import heir_of as heir_of
else:
    __getattr__ = lazy_exports(
        __name__,
        {
            "document": "Markdown",
            "entries": "ENTRY_LIMIT GENERAL PROJECT_PREFIX Block Entry Note project_of too_large",
            "hazards": "nodecode_uses nodecode_would_drop",
            "index": "require_fts5",
            "keys": "fold",
            "manual": "MANUAL",
            "merge": "EditConflict",
            "notebook": "Notebook",
            "notes_file": "NotesFile",
            "prefetch": "LastPrefetch Match NotIndexed Prefetch fingerprint",
            "settings": "NachosSettings Ranker RankerSettings",
            "shelf": "SEARCH_RESULTS Shelf",
            "source": "Source",
            "sources": "Sources",
            "splice": "Splice",
            "verbs": "Memory prefetch_key",
            "versions": "OTHER Version heir_of",
        },
    )
