import json
import sys

from cells.home.faults import recent_faults
from cells.home.notices import announce
from tests.support import configure, eventually


def test_the_notify_command_runs_once_an_event_with_the_message_as_plain_text(home, tmp_path):
    log = tmp_path / "log"
    script = "import json, sys; print(json.dumps([sys.argv[2], input()]), file=open(sys.argv[1], 'a'))"
    configure(home, {"celldeck": {"notify_command": [sys.executable, "-c", script, str(log), "{message}"]}})
    for event in ("one", "one", "two"):
        announce(home, event, f"-- @ {event} $(id) token=hunter22\n\x1b")
    eventually(lambda: log.exists() and log.read_text().count("\n") == 2)
    messages = sorted(map(json.loads, log.read_text().splitlines()))
    assert messages == [[f"{event} $(id) token=*** ␛"] * 2 for event in ("one", "two")]


def test_a_notify_command_that_cannot_start_is_a_logged_fault(home):
    configure(home, {"celldeck": {"notify_command": ["/no/such/program"]}})
    announce(home, "one", "hello")
    assert [fault.source for fault in recent_faults(home)] == ["notify_command"]
