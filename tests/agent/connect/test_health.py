import json

import pytest

from cells.agent.connect import Connection, check_connections
from cells.home import DamagedFile
from tests.support.connected import connect_as_0_1_0, write


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def complaints(home):
    return {health.name: [problem.text for problem in health.problems] for health in check_connections(home)}


@pytest.mark.parametrize("still_listed", [True, False])
@pytest.mark.parametrize("client", ["claude", "codex", "gemini"])
def test_a_connection_of_0_1_0_is_out_of_date_until_it_is_made_again(
    home, scratch_user, client, still_listed
):
    connect_as_0_1_0(scratch_user, home, client)
    if not still_listed:
        home.own("connections.json").unlink()
    ((complaint,),) = complaints(home).values()
    assert "run connect again" in complaint
    Connection(home, client).connect()
    assert list(complaints(home).values()) == [[]]
    Connection(home, client).disconnect()
    assert complaints(home) == {}


def test_a_folder_that_only_the_home_names_is_not_read(home, tmp_path):
    write(tmp_path, "shop/.mcp.json", "{ not JSON")
    write(home.own(), "connections.json", json.dumps({"connections": {f"claude {tmp_path}/shop": {}}}))
    ((complaint,),) = complaints(home).values()
    assert "run connect again" in complaint
    assert "parsed" not in complaint


@pytest.mark.parametrize(
    "damage",
    ["{", "[]", '{"connections": 3}', '{"connections": {"codex": 1}}', '{"connections": {"x y": {}}}'],
)
def test_a_damaged_list_in_the_home_stops_nothing(home, damage):
    write(home.own(), "connections.json", damage)
    Connection(home, "codex").connect()
    assert complaints(home) == {"Codex": []}


@pytest.mark.parametrize("damage", ["{", '{"connections": []}', '{"connections": {"codex": {"a": 1}}}'])
def test_damaged_receipts_are_named(home, damage):
    write(home.private(), "connections.json", damage)
    with pytest.raises(DamagedFile, match=r"connections\.json"):
        check_connections(home)


@pytest.mark.parametrize(
    ("client", "name", "text", "cause"),
    [
        ("claude", ".claude/settings.json", '{"disableAllHooks": true}', "disableAllHooks"),
        ("codex", ".codex/config.toml", "[features]\nhooks = false\n", "features.hooks"),
        ("gemini", ".gemini/settings.json", '{"hooksConfig": {"enabled": false}}', "hooksConfig.enabled"),
        ("gemini", ".gemini/settings.json", '{"mcp": {"allowed": ["other"]}}', "mcp.allowed"),
        ("gemini", ".gemini/settings.json", '{"mcp": {"excluded": ["celldeck"]}}', "mcp.excluded"),
    ],
)
def test_a_setting_that_turns_us_off_is_named(home, scratch_user, client, name, text, cause):
    write(scratch_user, name, text)
    Connection(home, client).connect()
    ((complaint,),) = complaints(home).values()
    assert cause in complaint
    assert f"~/{name}" in complaint


def test_a_project_may_turn_hooks_on_again(home, scratch_user, tmp_path):
    write(scratch_user, ".claude/settings.json", '{"disableAllHooks": true}')
    write(tmp_path, "shop/.claude/settings.local.json", '{"disableAllHooks": false}')
    assert Connection(home, "claude", tmp_path / "shop").problems() == []
