"""Delx recovery: a capsule that one session seals and the next resumes, kept here or by the service."""

from cells.delx.account import Status
from cells.delx.capsules import (
    FIELDS,
    LOCAL,
    RECEIVED,
    REQUIRED_FIELDS,
    SENT,
    UNSENT,
    Capsule,
    Kept,
    Origin,
)
from cells.delx.handing import handing_note
from cells.delx.manual import MANUAL
from cells.delx.places import worktree_of
from cells.delx.settings import CapsuleSettings, DelxSettings
from cells.delx.verbs import ERROR, INTENTS, Delx

__all__ = [
    "ERROR",
    "FIELDS",
    "INTENTS",
    "LOCAL",
    "MANUAL",
    "RECEIVED",
    "REQUIRED_FIELDS",
    "SENT",
    "UNSENT",
    "Capsule",
    "CapsuleSettings",
    "Delx",
    "DelxSettings",
    "Kept",
    "Origin",
    "Status",
    "handing_note",
    "worktree_of",
]
