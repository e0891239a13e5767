import json

import pytest

from cells.home import ServiceError
from cells.nodecode import Gateway
from tests.support.loopback import serving
from tests.support.nodecode import GatewayStandIn, running_nodecode


@pytest.fixture
def stand_in(home):
    with running_nodecode(home) as gateway:
        yield gateway


async def test_titles_counters_goal_reset_and_restart(home, stand_in, monkeypatch):
    monkeypatch.setenv("HTTP_PROXY", "http://127.0.0.1:9")
    gateway = Gateway(home)
    assert [session.label for session in await gateway.sessions()] == ["shop · Move the orders"]
    stuck, clear = await gateway.counters()
    assert (stuck.tripped, stuck.reason, stuck.goal, clear.tripped, clear.calls) == (
        True,
        "12 rounds (no progress)",
        "Ship it",
        False,
        8,
    )
    await gateway.set_goal("s", "two\nlines")
    await gateway.reset()
    await gateway.restart("delx")
    assert stand_in.bodies()[1:] == [
        {"line": "/escalation-governor goal two lines", "session_id": "s"},
        {"line": "/escalation-governor reset"},
        {"name": "nodecode-delx-recovery"},
    ]


@pytest.mark.parametrize(
    ("text", "cause"), [("unknown command /x", "not running"), ("no such session", "refused: no such")]
)
async def test_a_refusal_that_comes_as_200(home, stand_in, text, cause):
    stand_in.slash_text = text
    with pytest.raises(ServiceError, match=cause):
        await Gateway(home).set_goal("s", "x")


async def test_a_refusing_or_slow_gateway(home, stand_in, monkeypatch):
    monkeypatch.setenv("NODECODE_OPERATOR_TOKEN", "a sandbox has its own")
    with pytest.raises(ServiceError, match="does not take our token"):
        await Gateway(home).sessions()
    stand_in.delay = 1
    with pytest.raises(ServiceError, match="no whole reply"):
        await Gateway(home, 0.1).sessions()


async def test_the_token_goes_only_to_a_gateway(home, stand_in):
    stand_in.health = {"ok": True}
    with pytest.raises(ServiceError, match="not its gateway"):
        await Gateway(home).sessions()
    assert [request.headers.get("authorization") for request in stand_in.requests] == [None]


async def test_an_owner_file_that_outlived_its_nodecode_is_not_believed(home):
    home.root.mkdir()
    with serving(stranger := GatewayStandIn()) as port:
        (home.root / "history.db.owner").write_text(json.dumps({"pid": 1, "port": port}))
        with pytest.raises(ServiceError, match="no Nodecode is running"):
            await Gateway(home).sessions()
    assert stranger.requests == []
