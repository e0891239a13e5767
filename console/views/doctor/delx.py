"""Where capsules go, and those that could not be sent."""

from cells.delx import Delx
from cells.home import Home, plural
from console.views.doctor.findings import Finding, Findings


def check(home: Home) -> Findings:
    cell = Delx(home)
    status = cell.status()
    if status.hosted and (status.held or not status.is_registered):
        yield Finding("warn", status.sends, status.next_step)
    else:
        yield Finding("ok", status.sends)
    _, damaged = cell.capsules()
    for refusal in damaged:
        yield Finding("fail", str(refusal), "Mend the file or move it away.")
    unsent = len(cell.unsent())
    if unsent:
        yield Finding("warn", f"{plural(unsent, 'capsule')} not yet sent", "celldeck delx send")
