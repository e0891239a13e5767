import json

import pytest

from cells.agent import Session
from cells.delx import Delx
from cells.governor import Governor
from cells.questions import Questions
from tests.support import configure
from tests.support.capsules import last_capsule
from tests.support.nodecode import running_nodecode
from tests.support.pilot import burst, press, running, screen_text, shows, until


def lines(numbers):
    return "".join(
        json.dumps({"event": "tripped", "session": "s", "reason": f"line {n}."}) + "\n" for n in numbers
    )


def append(path, text):
    with path.open("a") as file:
        file.write(text)


@pytest.fixture
def stuck(sample, tmp_path):
    (tmp_path / "shop").mkdir()
    session = Session("s", sample, folder=tmp_path / "shop", unfed=("provider",))
    session.prompt("Fix the build")
    for _ in range(3):
        session.tool_result("Bash", {"command": "make"}, "no rule", True, 2)
    return session


async def test_the_report_follows_through_half_lines_truncation_and_rotation(sample):
    path = Governor(sample).report_path
    async with running(sample, "governor") as pilot:
        assert "tripped 22m ago" in screen_text(pilot)
        assert "stuck" not in screen_text(pilot).lower()
        append(path, "junk\n" + lines([1])[:20])
        await shows(pilot, "skipped")
        append(path, lines([1])[20:])
        await shows(pilot, "line 1.")
        path.write_text(lines([2]))
        await until(pilot, lambda: "line 2." in screen_text(pilot) and "line 1." not in screen_text(pilot))
        path.rename(path.with_suffix(".1"))
        path.write_text(lines([3]))
        await shows(pilot, "line 3.")


async def test_all_of_a_long_report_can_be_reached_and_searched(sample):
    path = Governor(sample).report_path
    path.write_text(lines(range(30_000)))
    async with running(sample, "governor", (100, 24)) as pilot:
        assert "line 29999." in screen_text(pilot)
        await press(pilot, "pageup")
        append(path, lines([30_000]))
        await press(pilot, "pageup")
        assert ("line 29960." in screen_text(pilot), "line 30000." in screen_text(pilot)) == (True, False)
        await press(pilot, "g")
        assert "line 0." in screen_text(pilot)
        await press(pilot, "pagedown")
        assert "line 25." in screen_text(pilot)
        await press(pilot, "f")
        await shows(pilot, "line 30000.")
        await burst(pilot, "slash", *"line 1234.")
        await shows(pilot, "line 21234.")
        assert "line 11234." in screen_text(pilot)


async def test_acting_on_a_stuck_session(sample, stuck):
    configure(sample, {})
    async with running(sample, "governor") as pilot:
        assert all(
            part in screen_text(pilot)
            for part in ("shop · Fix the build", "STUCK", "errors 3/3  provider n/a", "1 stuck")
        )
        await press(pilot, "enter", "y", "escape")
        assert pilot.app.clipboard.startswith("[escalation governor: 3 consecutive tool errors]")
        await burst(pilot, "n", *"Try cmake", "enter")
        await burst(pilot, "o", *" today", "enter")
        await press(pilot, "s")
        await shows(pilot, "Its last prompt: Fix the build")
        await press(pilot, "ctrl+s")
        await shows(pilot, "Hand “")
        await press(pilot, "escape", "r")
        assert "STUCK" not in screen_text(pilot)
    assert "Try cmake" in stuck.answers()
    capsule = last_capsule(Delx(sample), "shop").capsule
    assert (capsule.goal, capsule.refuted) == ("Fix the build today", "Bash(make): failed (exit 2): no rule")


async def test_a_running_nodecode_gives_titles_and_counters_and_a_reset_asks_first(sample):
    with running_nodecode(sample) as gateway:
        async with running(sample) as pilot:
            await shows(pilot, "12 rounds (no progress)")
            assert "Nodecode live" in screen_text(pilot)
            await shows(pilot, "#3 shop")
            await press(pilot, "f3", "r")
            assert {"line": "/escalation-governor reset"} not in gateway.bodies()
            await press(pilot, "y")
            assert {"line": "/escalation-governor reset"} in gateway.bodies()


@pytest.mark.parametrize(
    ("only", "config", "rings"),
    [(None, {}, 2), ("governor", {}, 1), (None, {"celldeck": {"alerts": False}}, 0)],
)
async def test_alerts_come_once_an_event_and_never_for_history(
    sample, stuck, monkeypatch, only, config, rings
):
    written = []
    monkeypatch.setattr(
        "textual.drivers.headless_driver.HeadlessDriver.write", lambda self, data: written.append(data)
    )
    configure(sample, config)
    async with running(sample, only) as pilot:
        Questions(sample).ask("New \x1b]0;?", session="s")
        stuck.prompt("Again")
        for _ in range(4):
            stuck.tool_result("Bash", {"command": "ninja"}, "no rule", True, 2)
        await shows(pilot, "Bash(ninja)")
        await until(pilot, lambda: only or "4 waiting" in screen_text(pilot))
        await press(pilot, "j")
    notices = [data for data in written if data.startswith("\a\x1b]9;")]
    assert len(notices) == rings
    assert all(notice.count("\x1b") == 1 for notice in notices)
    assert any("1 stuck · celldeck" in data for data in written) == bool(rings)


async def test_a_paused_report_says_so_again_after_a_passing_message(sample, stuck):
    async with running(sample, "governor") as pilot:
        await press(pilot, "f", "y")
        await shows(pilot, "f follows")
        await press(pilot, "f")
        await until(pilot, lambda: "f follows" not in screen_text(pilot))
