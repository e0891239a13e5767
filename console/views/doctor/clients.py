"""Whether each connected client is up to date, and still runs our hooks."""

from cells.agent import CLIENTS, check_connections
from cells.home import Home, Sessions, duration, find_project
from console.views.doctor.findings import Finding, Findings


def check(home: Home) -> Findings:
    find_project(home, ".")  # every hook needs this, so its refusal belongs here
    checked = check_connections(home)
    if not checked:
        yield Finding("ok", f"none is connected (celldeck connect {' | '.join(CLIENTS)})")
    records = Sessions(home).all().values()
    for connection, name, problems in checked:
        seen = [record.last_seen for record in records if record.client == connection.client]
        if problems:
            for problem in problems:
                yield Finding("warn", f"{name}: {problem.text}", problem.mend)
        elif seen:
            yield Finding("ok", f"{name}: its hook last ran {duration(home.clock() - max(seen))} ago")
        else:
            yield Finding("warn", f"{name}: its hook has never run", connection.adapter.afterwards)
