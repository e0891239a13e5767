import json
from pathlib import Path

import pytest

from cells.agent.setup import MARK, OwnFile, SettingsFile, hook_group, yaml_edits
from cells.home import BadConfig, Conflict

OURS = "/bin/celldeck-hook claude --home /h || true"
SERVER = {"command": "/bin/celldeck", "args": ["--home", "/my: home #1"]}
YAML = SettingsFile(
    Path("config.yaml"),
    server=SERVER,
    servers_member="mcp_servers",
    items={("plugins", "enabled"): ["celldeck"]},
)


def test_an_event_that_we_no_longer_use_loses_only_our_hook():
    theirs = {"type": "command", "command": "tee -a log | celldeck-hook claude"}
    shared = {"hooks": [theirs, *hook_group(OURS, 1)["hooks"]]}
    before = json.dumps({"hooks": {"Old": [hook_group(OURS, 1)], "Shared": [shared]}}).encode()
    file = SettingsFile(Path("settings.json"), hooks={"Stop": [hook_group(OURS, 15)]})
    hooks = json.loads(file.connected(before, ()))["hooks"]
    assert hooks == {"Shared": [{"hooks": [theirs]}], "Stop": [hook_group(OURS, 15)]}


def test_a_server_may_stand_under_another_member_with_its_command_as_a_list():
    server = {"type": "local", "command": ["/bin/celldeck", "mcp"]}
    file = SettingsFile(Path("opencode.json"), server=server, servers_member="mcp")
    connected = file.connected(b'{"theme": "x"}', ())
    assert json.loads(connected) == {"theme": "x", "mcp": {"celldeck": server}}
    assert file.disconnected(connected, ()) == b'{"theme": "x"}'


def test_a_strangers_server_of_our_name_is_neither_replaced_nor_removed():
    theirs = b"mcp_servers:\n  celldeck:\n    command: other\n"
    with pytest.raises(Conflict, match="another MCP server"):
        YAML.connected(theirs, ())
    assert YAML.disconnected(theirs, ()) == theirs


def test_our_own_file_is_written_updated_and_removed():
    old, new = (OwnFile(Path("plugin.js"), f"// {MARK}\n{code}") for code in ("old()", "new()"))
    written = old.connected(b"", ())
    assert new.connected(written, ()) == new.text.encode()
    assert new.disconnected(written, ()) == b""


def test_a_strangers_file_in_the_place_of_ours_is_left_alone():
    file = OwnFile(Path("plugin.js"), f"// {MARK}\n")
    with pytest.raises(Conflict, match="not written by celldeck"):
        file.connected(b"mine()", ())
    assert file.disconnected(b"mine()", ()) == b"mine()"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "# only a comment",
        "model:   {default: m}   # why\n\n# the end\n",
        "\ufeff---\r\nmodel: 'ü 🎉'\r\nplugins:\r\n    enabled:\r\n    -   one  # first\r\n\r\n# next\r\nx: yes\r\n",
        "plugins:\n  enabled: []  # none\nmcp_servers: {}\n",
        "plugins:\n  enabled: [one,  'two']\n  disabled: [x]",
        "plugins: {enabled: [one]}\nmcp_servers: {other: {command: x}}\n",
        "plugins:\n  enabled:\n    - celldeck\n",
        "plugins:  # later\n  # enabled: [x]\nmcp_servers:\nlast: 1\n",
        "mcp_servers:\n  other:\n    args:\n    - a\n    note: |\n      text\n\n      more\n  # off: 1\nz: 0\n",
        "base: &b\n  command: x\nmcp_servers:\n  other: *b\n",
    ],
)
def test_yaml_keeps_the_users_bytes_and_comments(text):
    before = text.encode()
    theirs = YAML.inventory(before)
    connected = YAML.connected(before, theirs)
    members = yaml_edits.parse(connected, YAML.path)
    assert members["mcp_servers"]["celldeck"] == SERVER
    assert members["plugins"]["enabled"].count("celldeck") == 1
    assert YAML.connected(connected, theirs) == connected
    assert YAML.disconnected(connected, theirs) == before


@pytest.mark.parametrize("arguments", [" [old]", "\n    - old\n    - older", " null"])
def test_our_yaml_entry_is_updated_as_the_client_rewrote_it(arguments):
    before = f"mcp_servers:\n  celldeck:\n    args:{arguments}\n    command: /old/celldeck  # ours\n    timeout: 5\n"
    connected = YAML.connected(before.encode(), ())
    assert yaml_edits.parse(connected, YAML.path)["mcp_servers"]["celldeck"] == SERVER | {"timeout": 5}
    assert b"# ours" in connected


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("a: &shared\n  other: 1\nmcp_servers: *shared\n", "without changing something else"),
        ("plugins:\n  enabled: all\n", "plugins.enabled holds something else"),
        ("a: 1\nkey: [hunter22\n", "line 3"),
        ("key: hunter22\nkey: hunter22\n", "duplicate key"),
        ("- a\n", "does not hold a YAML mapping"),
    ],
)
def test_yaml_that_cannot_be_edited_safely_is_refused_without_quoting_it(text, cause):
    with pytest.raises(BadConfig, match=cause) as refusal:
        YAML.connected(text.encode(), ())
    assert "hunter22" not in str(refusal.value)
