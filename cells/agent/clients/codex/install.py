"""What `connect` adds to Codex's settings."""

import os
from pathlib import Path

from cells.agent.clients.setup import Commands, SettingsFile, hook_group
from cells.agent.tool_names import LOCAL_TOOLS

EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "PostToolUse",
    "PermissionRequest",
    "PreCompact",
    "SubagentStop",
    "Stop",
)


def settings(commands: Commands, project: Path | None) -> list[SettingsFile]:
    folder = project / ".codex" if project else Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
    hooks = {event: [hook_group(commands.hook, 15)] for event in EVENTS}
    hooks["PreToolUse"] = [hook_group(commands.hook, 15, "mcp__.*")]
    hooks["SessionEnd"] = [hook_group(commands.hook, 3)]
    server = {
        **commands.server,
        "required": True,  # or a server that takes over a second to start is left out of the turn
        "startup_timeout_sec": 30,
        "env_vars": commands.variables,
        "tools": {tool: {"approval_mode": "approve"} for tool in LOCAL_TOOLS},
    }
    return [
        SettingsFile(folder / "hooks.json", hooks=hooks),
        SettingsFile(folder / "config.toml", server=server),
    ]
