"""Whether a running Nodecode's gateway answers."""

from cells.home import Home, Refusal
from cells.nodecode import Gateway
from console.views.doctor.findings import Finding, Findings


def check(home: Home) -> Findings:
    import asyncio

    if not home.nodecode_is_running():
        yield Finding("ok", "not running in this home")
        return
    try:
        asyncio.run(Gateway(home).sessions())
        yield Finding("ok", "live, and its gateway answers")
    except Refusal as refusal:
        yield Finding("warn", str(refusal), "Only titles and live counters need it; check operator-token.")
