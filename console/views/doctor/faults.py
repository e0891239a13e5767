"""What the hook and the server could not do in the last day."""

from cells.home import Home, duration, recent_faults
from console.views.doctor.findings import Finding, Findings


def check(home: Home) -> Findings:
    faults = recent_faults(home)
    for fault in faults[-5:]:
        text = f"{duration(home.clock() - fault.at)} ago, {fault.source}: {fault.message}"
        yield Finding("warn", text, "The agent carried on. Mend the cause; this is shown for a day.")
    if not faults:
        yield Finding("ok", "none in the last day")
