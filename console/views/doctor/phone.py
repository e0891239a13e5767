"""Whether notices get to the phone. It goes by what the sender last saw, and asks the server nothing."""

from cells.home import Home, Process
from console.views.doctor.findings import Finding, Findings
from console.views.phone_link import PhoneFile


def check(home: Home) -> Findings:
    file = PhoneFile(home)
    link = file.link()
    if link is None:
        yield Finding("ok", "off")
        return
    may = "may allow and deny" if link.allow else "may deny, but not allow"
    yield Finding("ok", f"set up with {link.host}; it {may}")
    if link.server.startswith("http:") and not link.is_loopback:
        mend = "Set it up again with an https:// address."
        yield Finding("warn", "on plain HTTP, the network can read the notices and press their buttons", mend)
    progress = file.progress()
    if not Process(*progress.get("sender", ())).is_running():
        yield Finding("warn", "nothing is sending", "Keep a console open, or run: celldeck phone run")
    elif progress.get("trouble"):
        yield Finding("fail", str(progress["trouble"]), "It keeps trying. To try too: celldeck phone test")
