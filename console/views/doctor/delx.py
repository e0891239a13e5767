"""Where capsules go, and those that could not be sent."""

from cells.delx import Delx
from cells.home import Home, plural
from console.views.doctor.findings import Finding, Findings


def check(home: Home) -> Findings:
    cell = Delx(home)
    status, damaged = cell.status(), cell.shelf.all()[1]
    lacking = status.hosted and not (status.agent and status.has_token)
    yield Finding("warn", status.sends, status.next_step) if lacking else Finding("ok", status.sends)
    yield from (Finding("fail", str(refusal), "Mend the file or move it away.") for refusal in damaged)
    if unsent := len(cell.unsent()):
        yield Finding("warn", f"{plural(unsent, 'capsule')} could not be sent", "celldeck delx send")
