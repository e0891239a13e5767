import json
import tomllib

import pytest

from cells.agent.clients import CLIENTS
from cells.agent.connect import Connection
from cells.home import Home, StorageError
from cells.home.files import StoredFile
from tests.support import CELLDECK, CELLDECK_HOOK, configure
from tests.support.connected import connect_as_0_1_0, settings_files, settle, write

FIRST_CLIENTS = ("claude", "codex", "gemini")


@pytest.fixture
def user(scratch_user):
    settle(scratch_user)
    return scratch_user


@pytest.fixture
def project(tmp_path):
    (tmp_path / "shop").mkdir()
    return tmp_path / "shop"


@pytest.mark.parametrize("client", CLIENTS)
def test_a_dry_run_shows_the_change_and_makes_none(cli, home, user, client):
    before = settings_files(user)
    shown = cli(home, "connect", client, "--dry-run").stdout
    assert "celldeck-hook" in shown
    assert "hunter22" not in shown
    assert settings_files(user) == before
    assert not home.root.exists()
    assert not home.private().exists()


@pytest.mark.parametrize("client", CLIENTS)
def test_connect_can_run_twice_and_disconnect_gives_back_the_same_bytes(cli, home, user, client):
    before = settings_files(user)
    assert "Restart" in cli(home, "connect", client).stdout
    connected = settings_files(user)
    assert "connected already" in cli(home, "connect", client).stdout
    assert settings_files(user) == connected != before
    cli(home, "disconnect", client)
    assert settings_files(user) == before


@pytest.mark.parametrize("client", FIRST_CLIENTS)
def test_a_project_is_connected_alone_and_files_that_we_made_go_again(home, scratch_user, project, client):
    Connection(home, client, project).connect()
    assert settings_files(project)
    assert [path for path in settings_files(scratch_user) if path.parent.name != "policies"] == []
    Connection(home, client, project).disconnect()
    assert settings_files(project) == settings_files(scratch_user) == {}


def test_commands_are_absolute_and_name_the_home(home, scratch_user):
    Connection(home, "codex").connect()
    hook = json.loads((scratch_user / ".codex/hooks.json").read_text())["hooks"]["Stop"][0]["hooks"][0]
    server = tomllib.loads((scratch_user / ".codex/config.toml").read_text())["mcp_servers"]["celldeck"]
    assert hook["command"].endswith(f"{CELLDECK_HOOK} codex --home '{home.root}' || true")
    assert server["command"] == CELLDECK
    assert server["args"][:2] == ["--home", str(home.root)]


def test_connecting_another_home_replaces_the_first(home, scratch_user, tmp_path):
    Connection(home, "claude").connect()
    Connection(Home(tmp_path / "it's other"), "claude").connect()
    assert not any(b"my home" in data for data in settings_files(scratch_user).values())


def test_one_file_that_cannot_be_parsed_stops_every_change(cli, home, user):
    write(user, ".claude.json", "{")
    before = settings_files(user)
    result = cli(home, "connect", "claude")
    assert result.exit_code == 1
    assert ".claude.json cannot be parsed" in result.stderr
    assert settings_files(user) == before


@pytest.mark.parametrize("has_settings", [True, False])
def test_one_file_that_cannot_be_written_undoes_the_others(home, scratch_user, monkeypatch, has_settings):
    if has_settings:
        settle(scratch_user)
    before, update = settings_files(scratch_user), StoredFile.update

    def failing(file, change):
        if file.path.name == ".claude.json":
            raise StorageError("read-only file system")
        return update(file, change)

    monkeypatch.setattr(StoredFile, "update", failing)
    with pytest.raises(StorageError):
        Connection(home, "claude").connect()
    assert settings_files(scratch_user) == before


def test_a_cut_emoji_is_kept(home, scratch_user):
    text = r'{"history": ["cut \ud83d", "\uDE00 whole \ud83d\ude00", "\\ud83d"], "\ud83d": 1}'
    path = write(scratch_user, ".claude.json", text)
    Connection(home, "claude").connect()
    assert path.read_text().startswith(text[:-1] + ', "mcpServers"')
    Connection(home, "claude").disconnect()
    assert path.read_text() == text


def test_a_link_stays_even_if_we_made_the_file_behind_it(home, scratch_user, tmp_path):
    link = scratch_user / ".claude.json"
    link.symlink_to(tmp_path / "dotfiles.json")
    Connection(home, "claude").connect()
    assert "celldeck" in (tmp_path / "dotfiles.json").read_text()
    Connection(home, "claude").disconnect()
    assert link.is_symlink()
    assert json.loads(link.read_text()) == {}


def test_what_was_added_to_the_toml_since_stays(home, user):
    path = write(user, ".codex/config.toml", 'model = "m"\r\n')
    later = '\r\n# my note\r\n[projects."/x"]\r\ntrust_level = "trusted"\r\n'
    Connection(home, "codex").connect()
    assert b"\n" not in path.read_bytes().replace(b"\r\n", b"")
    path.write_bytes(path.read_bytes() + later.encode())
    Connection(home, "codex").disconnect()
    assert path.read_bytes() == f'model = "m"\r\n{later}'.encode()


def test_a_toml_file_with_no_final_newline_comes_back_without_one(home, scratch_user):
    path = write(scratch_user, ".codex/config.toml", "[tui]\nx = 1")
    Connection(home, "codex").connect()
    Connection(home, "codex").disconnect()
    assert path.read_text() == "[tui]\nx = 1"


@pytest.mark.parametrize("client", FIRST_CLIENTS)
def test_the_delx_tools_are_allowed_only_in_local_mode(home, scratch_user, client):
    def allowed(tool):
        return any(tool in data for data in settings_files(scratch_user).values())

    Connection(home, client).connect()
    assert allowed(b"delx_seal")
    assert not allowed(b"delx_check")
    configure(home, {"delx": {}})  # having the section is what turns hosted mode on
    assert Connection(home, client).is_current()
    Connection(home, client).connect()
    assert not allowed(b"delx_seal")
    Connection(home, client).disconnect()
    assert settings_files(scratch_user) == {}


def test_the_users_own_startup_grace_is_kept(home, scratch_user):
    text = "mcp_optional_startup_grace_ms = 0\n"
    path = write(scratch_user, ".codex/config.toml", text)
    Connection(home, "codex").connect()
    assert path.read_text().startswith(text)
    Connection(home, "codex").disconnect()
    assert path.read_text() == text


def test_gemini_passes_a_token_variable_on_and_keeps_the_users_own(home, scratch_user):
    entry = {"command": "/old/celldeck", "env": {"MINE": "1"}}
    path = write(scratch_user, ".gemini/settings.json", json.dumps({"mcpServers": {"celldeck": entry}}))
    configure(home, {"fleet-policy": {"token_env": "MAIL_TOKEN"}})
    Connection(home, "gemini").connect()
    environment = json.loads(path.read_text())["mcpServers"]["celldeck"]["env"]
    assert environment == {"MINE": "1", "MAIL_TOKEN": "$MAIL_TOKEN"}


@pytest.mark.parametrize("user_first", [True, False])
def test_codex_has_one_set_of_hooks_for_the_user_and_a_project(home, scratch_user, project, user_first):
    for_user, for_project = Connection(home, "codex"), Connection(home, "codex", project)
    for connection in sorted([for_user, for_project], key=lambda each: (each is for_user) != user_first):
        connection.connect()
    assert (scratch_user / ".codex/hooks.json").exists()
    assert not (project / ".codex/hooks.json").exists()
    assert for_project.is_current()
    for_user.disconnect()
    assert "celldeck-hook" in (project / ".codex/hooks.json").read_text()
    assert for_project.is_current()


def test_a_project_at_the_users_own_folder_keeps_the_users_hooks(home, scratch_user):
    Connection(home, "codex").connect()
    Connection(home, "codex", scratch_user).connect()
    assert "celldeck-hook" in (scratch_user / ".codex/hooks.json").read_text()


@pytest.mark.parametrize("client", FIRST_CLIENTS)
def test_reconnecting_after_0_1_0_gives_the_settings_of_a_first_connect(home, scratch_user, client):
    def parsed():
        loads = {".json": json.loads, ".toml": tomllib.loads}
        return {
            path: loads[path.suffix](data.decode()) for path, data in settings_files(scratch_user).items()
        }

    Connection(home, client).connect()
    fresh = parsed()
    Connection(home, client).disconnect()
    connect_as_0_1_0(scratch_user, home, client)
    Connection(home, client).connect()
    assert parsed() == fresh
    Connection(home, client).disconnect()
    assert settings_files(scratch_user) == {}


@pytest.mark.parametrize("client", FIRST_CLIENTS)
def test_what_0_1_0_connected_is_disconnected_whole(home, scratch_user, client):
    connect_as_0_1_0(scratch_user, home, client)
    Connection(home, client).disconnect()
    assert settings_files(scratch_user) == {}


def test_a_receipt_in_the_home_cannot_keep_a_permission_alive(home, scratch_user):
    connect_as_0_1_0(scratch_user, home, "claude")
    forged = {
        str(scratch_user / ".claude/settings.json"): [
            "",
            "permissions allow mcp__celldeck__nachos_memory_put",
        ]
    }
    write(home.own(), "connections.json", json.dumps({"connections": {"claude": forged}}))
    Connection(home, "claude").disconnect()
    assert settings_files(scratch_user) == {}


def test_codex_is_told_to_restart_its_daemon_only_when_that_keeps_an_earlier_server(cli, home, scratch_user):
    step = "codex app-server daemon restart"
    assert step not in cli(home, "connect", "codex").stdout
    assert step not in cli(home, "connect", "codex").stdout
    assert step in cli(home, "disconnect", "codex").stdout
    connect_as_0_1_0(scratch_user, home, "codex")
    assert step in cli(home, "connect", "codex").stdout
