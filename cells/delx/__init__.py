"""Delx recovery: a capsule that one session seals and the next resumes, kept here or by the service."""

from cells.delx.capsules import Capsule, Kept, Origin
from cells.delx.manual import MANUAL
from cells.delx.settings import CapsuleSettings, DelxSettings
from cells.delx.verbs import Delx, Status

__all__ = ["MANUAL", "Capsule", "CapsuleSettings", "Delx", "DelxSettings", "Kept", "Origin", "Status"]
