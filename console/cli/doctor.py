"""`celldeck doctor`."""

import click

from cells.home import Home, Refusal, one_line, plural
from console.cli.console_check import check
from console.cli.options import json_option, pass_home
from console.cli.output import progress, say, say_json


@click.command()
@json_option
@pass_home
@progress("Checking")
def doctor(home: Home, as_json: bool) -> None:
    """Check the home, the config, the files and the clients, and say how to mend them."""
    from console.views.doctor.examine import examine

    findings = list(examine(home, {"console": check}))
    if as_json:
        say_json([{"check": name, **finding._asdict()} for name, finding in findings])
    for name, finding in () if as_json else findings:
        say(
            f"{finding.level:5} {name:10} {one_line(finding.text)}"
            + (f"\n{'':16} → {finding.mend}" if finding.mend else "")
        )
    if failed := sum(finding.level == "fail" for _, finding in findings):
        raise Refusal(f"{plural(failed, 'check')} failed")
