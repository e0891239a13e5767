"""Asking a running Nodecode for what its files do not hold."""

from cells.nodecode.gateway import CELL_NAMES, Gateway, LiveCounters

__all__ = ["CELL_NAMES", "Gateway", "LiveCounters"]
