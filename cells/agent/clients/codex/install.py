"""What `connect` adds to Codex's settings."""

import os
from collections.abc import Iterator
from pathlib import Path

from cells.agent.clients.codex import PREFIX
from cells.agent.setup import ClientFile, Commands, Problem, SettingsFile, deciding_setting, hook_group
from cells.agent.tool_names import SERVER

EVENTS = (
    "SessionStart",
    "UserPromptSubmit",
    "PostToolUse",
    "PermissionRequest",
    "PreCompact",
    "SubagentStart",
    "SubagentStop",
    "Stop",
)
TIMEOUT_SECONDS = 15
ENDING_TIMEOUT_SECONDS = 3  # the most that Codex gives these hooks

# Codex strips a server's environment of all that its entry does not name.
PASSED_ON = ["SSL_CERT_FILE", "XDG_CACHE_HOME", "HTTPS_PROXY", "NO_PROXY"]

# By default Codex leaves a server out of the first turn if it needs over a second to start. With
# `required` it would wait too, but it would not start at all once celldeck is uninstalled.
STARTUP_GRACE = "mcp_optional_startup_grace_ms"
STARTUP_GRACE_MS = 10_000


def settings(commands: Commands, project: Path | None) -> list[ClientFile]:
    hooks = {event: [hook_group(commands.hook, TIMEOUT_SECONDS)] for event in EVENTS}
    hooks["PreToolUse"] = [hook_group(commands.hook, TIMEOUT_SECONDS, f"{PREFIX}.*")]
    for event in ("Interrupt", "SessionEnd"):
        hooks[event] = [hook_group(commands.hook, ENDING_TIMEOUT_SECONDS)]
    server = {
        **commands.server,
        "startup_timeout_sec": 30,
        "tools": {tool: {"approval_mode": "approve"} for tool in commands.allowed_tools},
    }
    config = SettingsFile(
        _folder(project) / "config.toml",
        server=server,
        servers_member="mcp_servers",
        items={("mcp_servers", SERVER, "env_vars"): [*PASSED_ON, *commands.token_variables]},
        defaults={(STARTUP_GRACE,): STARTUP_GRACE_MS},
        retired_server_members=[("required",), *(("tools", tool) for tool in commands.withdrawn_tools)],
    )
    return [SettingsFile(_folder(project) / "hooks.json", hooks=hooks, runs_twice=True), config]


def problems(project: Path) -> Iterator[Problem]:
    paths = [_folder(project) / "config.toml", _folder(None) / "config.toml"]
    mend = "Remove that setting, and restart Codex."
    hooks = deciding_setting(paths, "features", "hooks")
    if hooks.value is False:
        yield Problem(f"features.hooks is off in {hooks.file}, so our hooks do not run", mend)
    server = deciding_setting(paths, "mcp_servers", SERVER, "enabled")
    if server.value is False:
        yield Problem(f"our server has enabled = false in {server.file}, so our tools are missing", mend)


def _folder(project: Path | None) -> Path:
    if project:
        return project / ".codex"
    return Path(os.environ.get("CODEX_HOME") or Path.home() / ".codex")
