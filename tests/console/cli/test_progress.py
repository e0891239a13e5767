import io
import sys

import pytest

from console.cli.output import agrees, progress, say
from tests.support import wait_for_timers


@pytest.mark.parametrize(
    ("terminal", "printing", "shown"), [(True, False, "Reading…\n"), (True, True, ""), (False, False, "")]
)
def test_slow_work_says_so_at_a_terminal_until_it_prints(capsys, monkeypatch, terminal, printing, shown):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: terminal)
    with progress("Reading"):
        if printing:
            say("a row")
        wait_for_timers()
    assert capsys.readouterr().err == shown


def test_work_that_prints_as_it_goes_still_says_so(capsys, monkeypatch):
    monkeypatch.setattr(sys.stderr, "isatty", lambda: True)
    with progress("Replaying", streaming=True):
        say("a row")
        wait_for_timers()
    assert capsys.readouterr().err == "Replaying…\n"


def test_a_question_shows_an_escape_as_a_mark(monkeypatch, capsys):
    monkeypatch.setattr("sys.stdin", io.StringIO("y\n"))
    assert agrees("\x1b]2;ops\a has that title. Edit again?")
    assert capsys.readouterr().err.startswith("␛]2;ops␇ has that title.")
