"""After a deliberate change of looks: pytest tests/console/tui/test_snapshots.py --snapshot-update"""

import shutil
from dataclasses import replace

import pytest

from cells.home import Home
from console.tui.app import Celldeck
from tests.support import FIXTURES, configure
from tests.support.pilot import settle


def damage(home):
    (home.root / "nachos/memory.md").write_bytes(b"## Caf\xe9\n")
    (home.root / "fleet-policy/LIST_MAIL.state.json").write_text("{")
    ledger = home.root / "deferred-questions/questions.json"
    ledger.write_text(ledger.read_text().replace('"id":4', '"id":"four"'))
    with (home.root / "escalation-governor/reports.jsonl").open("a") as report:
        report.write("not json\n")
    configure(home, {"delx": {"language": "fr"}})


SCENES = {
    "wide": ((160, 48), lambda home: None),
    "narrow": ((80, 24), lambda home: None),
    "empty": ((160, 48), lambda home: shutil.rmtree(home.root)),
    "damaged": ((160, 48), damage),
}


@pytest.mark.parametrize("scene", SCENES)
def test_the_screen(snap_compare, clock, in_zone, scene):
    in_zone("UTC")
    home = replace(Home.find(), clock=clock)
    shutil.copytree(FIXTURES / "sample-home", home.root)
    size, prepare = SCENES[scene]
    prepare(home)
    assert snap_compare(Celldeck(home), terminal_size=size, run_before=settle)
