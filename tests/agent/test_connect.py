import json
import shlex
import tomllib

import pytest

from cells.agent.clients import CLIENTS
from tests.support import CELLDECK, CELLDECK_HOOK, tree

THEIR_HOOK = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "mine"}]}], "SessionEnd": []}}
SETTINGS = {
    ".claude/settings.json": json.dumps(
        THEIR_HOOK | {"permissions": {"allow": ["mcp__celldeck__deferred_questions"]}}, indent=2
    ),
    ".claude.json": json.dumps({"mcpServers": {"other": {"command": "x"}}, "apiKey": "hunter22"}, indent=2),
    ".codex/hooks.json": json.dumps(THEIR_HOOK),
    ".codex/config.toml": '# mine\nmodel = "m"  # why\n\n[mcp_servers.other]\ncommand = "x"\n\n[tui]\nx = 1\n',
    ".gemini/settings.json": '{\r\n\t// mine\r\n\t"ui": {"theme": "x"}\r\n}\r\n',
}


def files(user):
    return {
        path: data for path, data in tree(user).items() if data is not None and ".cache" not in path.parts
    }


@pytest.fixture
def settled_user(scratch_user):
    for name, text in SETTINGS.items():
        (scratch_user / name).parent.mkdir(exist_ok=True)
        (scratch_user / name).write_bytes(text.encode())
    return scratch_user


@pytest.mark.parametrize("client", CLIENTS)
def test_connect_can_run_twice_and_disconnect_gives_back_the_same_bytes(cli, home, settled_user, client):
    before = files(settled_user)
    shown = cli(home, "connect", client, "--dry-run").stdout
    assert ("celldeck-hook" in shown, "hunter22" in shown, files(settled_user), home.root.exists()) == (
        True,
        False,
        before,
        False,
    )
    assert "Restart" in cli(home, "connect", client).stdout
    connected = files(settled_user)
    assert "connected already" in cli(home, "connect", client).stdout
    assert files(settled_user) == connected != before
    cli(home, "disconnect", client)
    assert files(settled_user) == before


@pytest.mark.parametrize("client", CLIENTS)
def test_a_project_is_connected_alone_and_files_that_we_made_go_again(
    cli, home, scratch_user, tmp_path, monkeypatch, client
):
    (project := tmp_path / "shop").mkdir()
    monkeypatch.chdir(project)
    cli(home, "connect", client, "--project")
    assert (bool(files(project)), files(scratch_user)) == (True, {})
    cli(home, "disconnect", client, "--project")
    assert files(project) == {}


def test_commands_are_absolute_and_name_the_home(cli, home, scratch_user):
    cli(home, "connect", "codex")
    hook = json.loads((scratch_user / ".codex/hooks.json").read_text())["hooks"]["Stop"][0]["hooks"][0]
    server = tomllib.loads((scratch_user / ".codex/config.toml").read_text())["mcp_servers"]["celldeck"]
    assert shlex.split(hook["command"]) == [CELLDECK_HOOK, "codex", "--home", str(home.root)]
    assert (server["command"], server["args"][:2], server["required"]) == (
        CELLDECK,
        ["--home", str(home.root)],
        True,
    )


def test_one_file_that_cannot_be_parsed_stops_every_change(cli, home, settled_user):
    (settled_user / ".claude.json").write_text("{")
    before = files(settled_user)
    result = cli(home, "connect", "claude")
    assert (result.exit_code, ".claude.json cannot be parsed" in result.stderr, files(settled_user)) == (
        1,
        True,
        before,
    )


def test_what_was_added_to_the_toml_since_stays(cli, home, settled_user):
    path, later = (
        settled_user / ".codex/config.toml",
        '\r\n# my note\r\n[projects."/x"]\r\ntrust_level = "trusted"\r\n',
    )
    path.write_bytes(b'model = "m"\r\n')
    cli(home, "connect", "codex")
    assert b"\n" not in path.read_bytes().replace(b"\r\n", b"")
    path.write_bytes(path.read_bytes() + later.encode())
    cli(home, "disconnect", "codex")
    assert path.read_bytes() == f'model = "m"\r\n{later}'.encode()
