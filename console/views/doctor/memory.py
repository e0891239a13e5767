"""The memory store."""

from cells.home import Home, plural
from cells.nachos import Memory, nodecode_would_drop
from console.views.doctor.findings import Finding, Findings


def check(home: Home) -> Findings:
    shelf = Memory(home).shelf()
    yield Finding("ok", plural(len(shelf.entries), "entry", "entries"))
    if (risks := nodecode_would_drop(shelf.document)) and (home.root / "history.db.lock").exists():
        text = f"Nodecode's next write would drop text in {plural(len(risks), 'place')}"
        yield Finding("warn", text, "The Memory pane marks each with ! and says why.")
