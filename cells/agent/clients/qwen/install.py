"""What `connect` adds to Qwen Code's settings."""

import os
from collections.abc import Iterator
from pathlib import Path

from cells.agent.clients.qwen import CLIENT, PREFIX
from cells.agent.clients.qwen.host import users_folder
from cells.agent.setup import (
    ClientFile,
    Commands,
    Problem,
    SettingsFile,
    deciding_setting,
    disabled_hooks_problems,
    hook_group,
    server_list_problems,
)
from cells.agent.tool_names import SERVER

EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "PermissionRequest",
    "PostToolBatch",
    "PreCompact",
    "SubagentStart",
    "SubagentStop",
    "Stop",
    "StopFailure",
    "SessionEnd",
)
MATCHERS = {"PreToolUse": f"^{PREFIX}", "Notification": "permission_prompt|idle_prompt"}
TIMEOUT_SECONDS = 15
ALLOW_RULES = ("permissions", "allow")


def settings(commands: Commands, project: Path | None) -> list[ClientFile]:
    hooks = {
        event: [hook_group(commands.hook, TIMEOUT_SECONDS, MATCHERS.get(event, ""), name=SERVER)]
        for event in (*EVENTS, *MATCHERS)
    }
    return [
        SettingsFile(
            _settings_path(project),
            hooks=hooks,
            server={**commands.server, "alwaysLoadTools": True},
            items={ALLOW_RULES: [PREFIX + tool for tool in commands.allowed_tools]},
            retired_items={ALLOW_RULES: [PREFIX + tool for tool in commands.withdrawn_tools]},
        )
    ]


def problems(project: Path) -> Iterator[Problem]:
    paths = [_settings_path(project), _settings_path(None)]
    yield from disabled_hooks_problems(paths, CLIENT.title)
    yield from server_list_problems(paths, CLIENT.title)
    for path in paths:
        disabled = deciding_setting([path], "hooks", "disabled")
        if isinstance(disabled.value, list) and SERVER in disabled.value:
            yield Problem(
                f"hooks.disabled in {disabled.file} names our hooks, so they do not run",
                f"Remove {SERVER} from that list, and restart Qwen Code.",
            )


def _settings_path(project: Path | None) -> Path:
    if project:
        return project / ".qwen" / "settings.json"
    return users_folder(os.environ) / "settings.json"
