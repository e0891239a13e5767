import pytest

from cells.delx import Capsule, Delx
from cells.home import Refusal
from tests.support.delx_service import TOKEN
from tests.support.loopback import Reply
from tests.support.pilot import burst, press, running, screen_text, shows


async def test_the_delx_pane_calls_the_service_only_on_a_key(home, service):
    service.configure(home)
    service.scripted["leave_hive_note"] = [Reply({}, 503)]
    with pytest.raises(Refusal):
        await Delx(home).seal(Capsule("Ship", "Built", "Test"))
    service.requests.clear()
    async with running(home, "delx") as pilot:
        assert all(
            part in screen_text(pilot)
            for part in ("hosted", "1 unsent", "HTTP 503", "next     Test", "session  s1")
        )
        assert (service.requests, TOKEN in screen_text(pilot)) == ([], False)
        await press(pilot, "enter")
        assert "unsent" not in screen_text(pilot)
        await press(pilot, "r")
        assert "> goal: Ship" in screen_text(pilot)
        await press(pilot, "escape", "t")
        await burst(pilot, *"It loops", "enter")
        await shows(pilot, "Check the logs first.")
        await press(pilot, "escape", "R")
        assert "Replace the identity ag-1" in screen_text(pilot)
        await press(pilot, "y")
        await shows(pilot, "Registered as ag-7")
