"""The governor's states and its report."""

from cells.governor import Governor
from cells.governor.report import SKIPPED
from cells.home import Home, plural
from console.views.doctor.findings import Finding, Findings


def check(home: Home) -> Findings:
    governor = Governor(home)
    stuck, (states, damaged) = governor.stuck(), governor.survey()
    yield Finding("ok", f"{len(stuck)} stuck of {len(states)} tracked")
    yield from (Finding("fail", str(refusal), "celldeck governor reset") for refusal in damaged)
    if bad := sum(line.event == SKIPPED for line in governor.report.last(500)):
        yield Finding(
            "warn",
            f"the end of reports.jsonl has {plural(bad, 'bad line')}",
            "They are skipped; you may delete them.",
        )
