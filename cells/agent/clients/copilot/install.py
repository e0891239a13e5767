"""What `connect` adds to Copilot CLI's settings."""

import json
import os
from collections.abc import Iterator
from pathlib import Path

from cells.agent.clients.copilot import CLIENT
from cells.agent.clients.copilot.host import users_folder
from cells.agent.setup import (
    MARK,
    ClientFile,
    Commands,
    OwnFile,
    Problem,
    SettingsFile,
    deciding_setting,
    disabled_hooks_problems,
)
from cells.agent.tool_names import SERVER

EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "Notification",
    "ErrorOccurred",
    "PreCompact",
    "Stop",
    "SessionEnd",
)
TIMEOUT_SECONDS = 15


def settings(commands: Commands, project: Path | None) -> list[ClientFile]:
    """Copilot has no user-wide setting that allows a tool, and a hook's allow would override the user's rules."""
    hook = {"type": "command", "command": commands.hook, "timeoutSec": TIMEOUT_SECONDS}
    hooks = {event: [hook] for event in EVENTS}
    text = json.dumps({"description": MARK, "version": 1, "hooks": hooks}, indent=2, ensure_ascii=False)
    if project:
        # Not .mcp.json, which it also reads: that file's entry is Claude Code's, and goes with its connection.
        folder, servers = project / ".github", "mcp.json"
    else:
        folder, servers = users_folder(os.environ), "mcp-config.json"
    return [
        OwnFile(folder / "hooks" / f"{SERVER}.json", f"{text}\n", runs_twice=True),
        SettingsFile(folder / servers, server={"type": "stdio", **commands.server, "tools": ["*"]}),
    ]


def problems(project: Path) -> Iterator[Problem]:
    paths = [
        project / ".github/copilot/settings.local.json",
        project / ".github/copilot/settings.json",
        users_folder(os.environ) / "settings.json",
    ]
    yield from disabled_hooks_problems(paths, CLIENT.title)
    disabled = deciding_setting(paths, "disabledMcpServers")
    if isinstance(disabled.value, list) and SERVER in disabled.value:
        yield Problem(
            f"disabledMcpServers in {disabled.file} names our server, so our tools are missing",
            f"Remove {SERVER} from that list, and restart Copilot CLI.",
        )
