"""Fleet watches: wake an agent only when an MCP read tool has something new."""

from typing import TYPE_CHECKING

from cells.home import lazy_exports

if TYPE_CHECKING:
    from cells.fleet.access import server_label as server_label
    from cells.fleet.definition import Definition as Definition
    from cells.fleet.definition import from_command_line as from_command_line
    from cells.fleet.definition import literal as literal
    from cells.fleet.definition import reference as reference
    from cells.fleet.definition import with_references as with_references
    from cells.fleet.job import crontab_line as crontab_line
    from cells.fleet.job import run_job as run_job
    from cells.fleet.manual import MANUAL as MANUAL
    from cells.fleet.news import GATE as GATE
    from cells.fleet.news import News as News
    from cells.fleet.offers import Offer as Offer
    from cells.fleet.offers import near_names as near_names
    from cells.fleet.pins import Entry as Entry
    from cells.fleet.pins import Pin as Pin
    from cells.fleet.pins import Place as Place
    from cells.fleet.pins import entries_named as entries_named
    from cells.fleet.pins import fingerprint as fingerprint
    from cells.fleet.reading import Reading as Reading
    from cells.fleet.reading import Sample as Sample
    from cells.fleet.settings import FleetDeadline as FleetDeadline
    from cells.fleet.settings import FleetSettings as FleetSettings
    from cells.fleet.store import count_unreported as count_unreported
    from cells.fleet.verbs import Fleet as Fleet
    from cells.fleet.watches import Query as Query
    from cells.fleet.watches import Watch as Watch
    from cells.fleet.watches import health as health
    from cells.fleet.watches import last_activity as last_activity
    from cells.fleet.watches import read_arguments as read_arguments
    from cells.fleet.watches import watch_name as watch_name
else:
    __getattr__ = lazy_exports(
        __name__,
        {
            "access": "server_label",
            "definition": "Definition from_command_line literal reference with_references",
            "job": "crontab_line run_job",
            "manual": "MANUAL",
            "news": "GATE News",
            "offers": "Offer near_names",
            "pins": "Entry Pin Place entries_named fingerprint",
            "reading": "Reading Sample",
            "settings": "FleetDeadline FleetSettings",
            "store": "count_unreported",
            "verbs": "Fleet",
            "watches": "Query Watch health last_activity read_arguments watch_name",
        },
    )
