"""Each watch's health."""

from cells.fleet import Fleet, health
from cells.home import Home, plural
from console.views.doctor.findings import Finding, Findings


def check(home: Home) -> Findings:
    watches = Fleet(home).watches()
    yield Finding("ok", plural(len(watches), "watch", "watches"))
    for watch in filter(health, watches):
        text = f"{watch.name}: {health(watch)}"
        if watch.problem:
            yield Finding("fail", text, f"celldeck fleet forget {watch.name}")
        elif watch.unconfirmed:
            yield Finding("warn", text, f"celldeck fleet confirm {watch.name}")
        else:
            yield Finding("warn", text, f"celldeck fleet preview {watch.name}")
