import sys
import threading

import pytest

from console.cli.output import progress, say


@pytest.mark.parametrize(
    ("terminal", "printing", "shown"), [(True, False, "Reading…\n"), (True, True, ""), (False, False, "")]
)
def test_slow_work_says_so_at_a_terminal_until_it_prints(capsys, monkeypatch, terminal, printing, shown):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    with progress("Reading"):
        if printing:
            say("a row")
        for thread in threading.enumerate():
            if isinstance(thread, threading.Timer):
                thread.join(5)
    assert capsys.readouterr().err == shown
