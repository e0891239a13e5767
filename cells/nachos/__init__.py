"""Nachos: durable memory in one Markdown file."""

from cells.nachos.entries import Entry, Note
from cells.nachos.history import Version
from cells.nachos.manual import MANUAL
from cells.nachos.merge import EditConflict
from cells.nachos.prefetch import Match, Prefetch
from cells.nachos.settings import NachosSettings, RankerSettings
from cells.nachos.verbs import Memory

__all__ = [
    "MANUAL",
    "EditConflict",
    "Entry",
    "Match",
    "Memory",
    "NachosSettings",
    "Note",
    "Prefetch",
    "RankerSettings",
    "Version",
]
