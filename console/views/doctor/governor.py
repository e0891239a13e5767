"""The governor's states and its report."""

from cells.governor import SKIPPED, Governor
from cells.home import Home, plural
from console.views.doctor.findings import Finding, Findings


def check(home: Home) -> Findings:
    governor = Governor(home)
    stuck = governor.stuck()
    states, damaged = governor.survey()
    yield Finding("ok", f"{len(stuck)} stuck of {len(states)} tracked")
    for refusal in damaged:
        yield Finding("fail", str(refusal), "celldeck governor reset")
    bad = sum(line.event == SKIPPED for line in governor.report.last(500))
    if bad:
        yield Finding(
            "warn",
            f"the end of reports.jsonl has {plural(bad, 'bad line')}",
            "They are skipped; you may delete them.",
        )
