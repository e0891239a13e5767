"""Each watch's health."""

from cells.fleet import Fleet
from cells.fleet.watches import health
from cells.home import Home, plural
from console.views.doctor.findings import Finding, Findings


def check(home: Home) -> Findings:
    watches = Fleet(home).watches()
    yield Finding("ok", plural(len(watches), "watch", "watches"))
    for watch in filter(health, watches):
        verb = "forget" if watch.problem else "preview"
        yield Finding(
            "fail" if watch.problem else "warn",
            f"{watch.name}: {health(watch)}",
            f"celldeck fleet {verb} {watch.name}",
        )
