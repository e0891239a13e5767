"""`celldeck doctor`."""

import click

from cells.home import Home, Refusal, one_line, plural
from console.cli import console_check
from console.cli.options import json_option, pass_home
from console.cli.output import progress, say, say_json
from console.views.doctor.examine import examine


@click.command()
@json_option
@pass_home
@progress("Checking")
def doctor(home: Home, as_json: bool) -> None:
    """Check the home, the config, the files and the clients, and say how to mend them."""
    findings = list(examine(home, {"console": console_check.check}))
    if as_json:
        say_json([{"check": name, **finding._asdict()} for name, finding in findings])
    else:
        for name, finding in findings:
            say(f"{finding.level:5} {name:10} {one_line(finding.text)}")
            if finding.mend:
                say(f"{'':16} → {finding.mend}")
    failed = sum(finding.level == "fail" for _, finding in findings)
    if failed:
        raise Refusal(f"{plural(failed, 'check')} failed")
