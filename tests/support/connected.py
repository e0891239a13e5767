"""Clients' settings, as a user has them and as celldeck 0.1.0 left them."""

import json
import sys
from pathlib import Path

from tests.support import FIXTURES, tree

THEIR_HOOK = {"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "mine"}]}], "SessionEnd": []}}
THEIR_SETTINGS = {
    ".claude/settings.json": json.dumps(
        THEIR_HOOK | {"permissions": {"allow": ["mcp__celldeck__deferred_questions"]}}, indent=2
    ),
    ".claude.json": json.dumps({"mcpServers": {"other": {"command": "x"}}, "apiKey": "hunter22"}, indent=2),
    ".codex/hooks.json": json.dumps(THEIR_HOOK),
    ".codex/config.toml": '# mine\nmodel = "m"  # why\n\n[mcp_servers.other]\ncommand = "x"\n\n[tui]\nx = 1\n',
    ".gemini/settings.json": '{\r\n\t// mine\r\n\t"ui": {"theme": "x"}\r\n}\r\n',
}


def write(folder, name, text):
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def settle(user):
    for name, text in THEIR_SETTINGS.items():
        write(user, name, text)


def connect_as_0_1_0(user, home, client):
    """Write what `celldeck connect CLIENT` wrote in 0.1.0, beside any other settings that the user has."""
    recorded = FIXTURES / "connected-v1"
    receipt = {}
    for path in recorded.rglob("*.*"):
        name = str(path.relative_to(recorded))
        if name.startswith(client):
            text = path.read_text().replace("@BIN@", str(Path(sys.executable).parent))
            text = _added_to(user / f".{name}", text.replace("@HOME@", str(home.root)))
            receipt[str(write(user, f".{name}", text))] = []
    write(home.own(), "connections.json", json.dumps({"version": 1, "connections": {client: receipt}}))


def _added_to(path, text):
    if not path.exists():
        return text
    if path.suffix == ".toml":
        return f"{path.read_text()}\n{text}"
    return json.dumps(json.loads(path.read_text()) | json.loads(text))


def settings_files(folder):
    """Each file's bytes, but for celldeck's own cache and private folder."""
    return {
        path: data
        for path, data in tree(folder).items()
        if data is not None and path.relative_to(folder).parts[0] not in (".cache", ".local")
    }
