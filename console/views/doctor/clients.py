"""Whether each connected client still runs our hooks."""

from cells.agent.connect import connections
from cells.home import Home, Sessions, abbreviate, duration, find_project
from console.views.doctor.findings import Finding, Findings


def check(home: Home) -> Findings:
    find_project(home, ".")
    records, known = Sessions(home).all().values(), connections(home)
    if not known:
        yield Finding("ok", "none is connected (celldeck connect claude, codex or gemini)")
    for connection in known:
        name = connection.adapter.title + (
            f" in {abbreviate(connection.project)}" if connection.project else ""
        )
        last = max((record.last_seen for record in records if record.client == connection.client), default=0)
        if connection.connect(dry_run=True):
            again = f"celldeck connect {connection.client}{' --project' if connection.project else ''}"
            yield Finding("warn", f"{name}: its settings are not what connect would write", again)
        elif last:
            yield Finding("ok", f"{name}: its hook last ran {duration(home.clock() - last)} ago")
        else:
            yield Finding("warn", f"{name}: its hook has never run", connection.adapter.afterwards)
