"""Fleet watches: wake an agent only when an MCP read tool has something new."""

from cells.fleet.manual import MANUAL
from cells.fleet.news import GATE, News
from cells.fleet.settings import FleetDeadline, FleetSettings
from cells.fleet.verbs import Fleet
from cells.fleet.watches import Query, Watch

__all__ = ["GATE", "MANUAL", "Fleet", "FleetDeadline", "FleetSettings", "News", "Query", "Watch"]
