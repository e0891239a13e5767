import subprocess
import time

from cells.home import Home
from cells.questions import Questions
from tests.end_to_end import stress
from tests.support import CELLDECK, eventually
from tests.support.nodecode import holding, replace_without_lock


def test_beside_a_lock_free_writer_that_stalls(home, monkeypatch):
    # This writer never leaves the memory alone for as long as we wait for an editor's save.
    monkeypatch.setattr("cells.home.files.QUIET_SECONDS", 0)
    lost, at_stake = stress.beside_nodecode(home.root, 400, stall=0.1)
    # A rewrite that lands in the instant of our swap can deliver twice, and a busy machine stretches that
    # instant. docs/nodecode.md states the window.
    assert lost.pop("delivered twice") <= at_stake["answers and notes"] // 20
    assert not any(lost.values()), lost
    assert all(at_stake.values()), at_stake


def test_eight_writers_at_once(home):
    assert stress.writers_at_once(home.root, 8, 25) == {
        "entries": 200,
        "calls counted": 200,
        "winners": 25,
        "each delivered once": True,
    }


def test_kills_during_writes(home):
    assert stress.kills(home.root, 80) > 0


def test_beside_nodecode_the_cli_waits_until_its_write_has_survived(sample):
    home = Home(sample.root)
    ledger = Questions(home).path
    stale = ledger.read_bytes()
    with (
        holding(home),
        subprocess.Popen(
            [CELLDECK, "--home", home.root, "dq", "4", "main"], stdout=subprocess.DEVNULL
        ) as cli,
    ):
        eventually(lambda: b'"main"' in ledger.read_bytes())
        replace_without_lock(ledger, stale)
        undone = time.monotonic()
        assert cli.wait() == 0
        assert time.monotonic() - undone >= 1
    assert b'"main"' in ledger.read_bytes()
