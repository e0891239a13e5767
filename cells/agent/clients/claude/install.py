"""What `connect` adds to Claude Code's settings."""

import os
from pathlib import Path

from cells.agent.clients.claude import PREFIX
from cells.agent.clients.setup import Commands, SettingsFile, hook_group
from cells.agent.tool_names import LOCAL_TOOLS, SERVER

EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
    "PermissionRequest",
    "Notification",
    "PreCompact",
    "SubagentStop",
    "Stop",
    "StopFailure",
    "SessionEnd",
)


def settings(commands: Commands, project: Path | None) -> list[SettingsFile]:
    moved = os.environ.get("CLAUDE_CONFIG_DIR")
    folder = project / ".claude" if project else Path(moved) if moved else Path.home() / ".claude"
    servers = project / ".mcp.json" if project else Path(moved or Path.home()) / ".claude.json"
    hooks = {event: [hook_group(commands.hook, 15)] for event in EVENTS}
    hooks["PreToolUse"] = [hook_group(commands.hook, 15, f"{PREFIX}.*")]
    hooks["Stop"].append(hook_group(f"exec {commands.hook} --wake", 7 * 86400, asyncRewake=True))
    items: dict[tuple[str, ...], list[str]] = {
        ("permissions", "allow"): [PREFIX + tool for tool in LOCAL_TOOLS]
    }
    if project:
        items["enabledMcpjsonServers",] = [SERVER]
    return [
        SettingsFile(folder / "settings.json", hooks=hooks, items=items),
        SettingsFile(servers, server={"type": "stdio", **commands.server, "alwaysLoad": True}),
    ]
