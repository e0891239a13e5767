"""What `connect` adds to Claude Code's settings."""

import os
from collections.abc import Iterator
from pathlib import Path

from cells.agent.clients.claude import PREFIX
from cells.agent.setup import ClientFile, Commands, Problem, SettingsFile, disabled_hooks_problems, hook_group
from cells.agent.tool_names import SERVER

EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "PostToolBatch",
    "PreCompact",
    "SubagentStart",
    "SubagentStop",
    "Stop",
    "StopFailure",
    "SessionEnd",
)
# A turn that the user interrupts ends with no event, so a waiter must be running before it.
WAITER_EVENTS = ("SessionStart", "UserPromptSubmit", "Stop", "StopFailure")
TIMEOUT_SECONDS = 15
DAY_SECONDS = 86400
ALLOW_RULES = ("permissions", "allow")


def settings(commands: Commands, project: Path | None) -> list[ClientFile]:
    hooks = {event: [hook_group(commands.hook, TIMEOUT_SECONDS)] for event in EVENTS}
    hooks["PreToolUse"] = [hook_group(commands.hook, TIMEOUT_SECONDS, f"{PREFIX}.*")]
    hooks["PermissionRequest"] = [hook_group(commands.waiting_hook, DAY_SECONDS)]
    for event in WAITER_EVENTS:
        hooks[event].append(hook_group(commands.waiter, 7 * DAY_SECONDS, asyncRewake=True))
    items: dict[tuple[str, ...], list[str]] = {
        ALLOW_RULES: [PREFIX + tool for tool in commands.allowed_tools]
    }
    withdrawn = [PREFIX + tool for tool in commands.withdrawn_tools]
    if project:
        settings_path = project / ".claude" / "settings.json"
        servers_path = project / ".mcp.json"
        items[("enabledMcpjsonServers",)] = [SERVER]
    else:
        settings_path = _users_settings()
        servers_path = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home()) / ".claude.json"
    return [
        SettingsFile(settings_path, hooks=hooks, items=items, retired_items={ALLOW_RULES: withdrawn}),
        SettingsFile(servers_path, server={"type": "stdio", **commands.server, "alwaysLoad": True}),
    ]


def problems(project: Path) -> Iterator[Problem]:
    paths = [project / ".claude/settings.local.json", project / ".claude/settings.json", _users_settings()]
    yield from disabled_hooks_problems(paths, "Claude Code")


def _users_settings() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude") / "settings.json"
