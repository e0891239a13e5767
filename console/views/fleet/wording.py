"""A watch in words, for the pane and the command line alike."""

from cells.fleet import Fleet, Watch, last_activity, server_label
from cells.home import duration
from console.views.lines import dotted


def last_checked(watch: Watch, now: float) -> str:
    at = last_activity(watch)
    if not at:
        return "never"
    return f"{duration(now - at)} ago"


def how_it_reads(watch: Watch) -> str:
    if watch.lines:
        return "by line"
    return f"by {watch.id_field}"


def facts(watch: Watch) -> str:
    arguments = "arguments not on record"
    if watch.arguments is not None:
        arguments = ", ".join(f"{name}={value}" for name, value in watch.arguments.items())
    return dotted(watch.tool, arguments, how_it_reads(watch), server_label(watch))


def what_it_does(fleet: Fleet, watch: Watch) -> list[str]:
    """What the operator is asked to confirm, one fact a line. Reads the settings."""
    return [f"{label:<9}{text}" for label, text in fleet.describe(watch)]
