"""Claude Code."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from cells.agent.clients.call import Call, as_text, handle_common
from cells.agent.session import Session
from cells.agent.tool_names import LOCAL_TOOLS, SERVER
from cells.governor import ToolResult
from cells.governor.claude_output import claude_result, text_of
from cells.home.sessions import IDLE, NEEDS_YOU

if TYPE_CHECKING:
    from cells.agent.clients.setup import Commands, SettingsFile

NAME = "Claude Code"
AFTERWARDS = "Restart Claude Code. It uses a project's own settings only once you trust that folder."
RESUME = "claude --resume"
PREFIX = f"mcp__{SERVER}__"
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
NOTIFICATIONS = {"permission_prompt": NEEDS_YOU, "elicitation_dialog": NEEDS_YOU, "idle_prompt": IDLE}


def handle(call: Call) -> None:
    session = call.session("claude", RESUME)
    match call.name:
        case "PreToolUse":
            if arguments := call.bound_arguments(PREFIX):
                call.reply(updatedInput=arguments)
        case "PostToolUse":
            session.tool_result(*_success(call, call.event.get("tool_response")))
        case "PostToolUseFailure":
            stopped = bool(call.event.get("is_interrupt"))
            session.tool_result(
                *claude_result(
                    call.tool, call.arguments, call.text("error"), failed=True, interrupted=stopped
                )
            )
        case "PostToolBatch":
            _end_round(session, call.event.get("tool_calls") or ())
        case "StopFailure":
            session.provider_error(call.text("error"), gave_up=True)
        case "Notification" if state := NOTIFICATIONS.get(call.text("notification_type")):
            session.mark(state)
        case _:
            handle_common(call, session)


def _success(call: Call, response: Any) -> ToolResult:
    if isinstance(response, dict) and "stdout" in response:
        output = f"{response['stdout']}{response.get('stderr', '')}{response.get('backgroundTaskId', '')}"
        return ToolResult(call.tool, call.arguments, output, stopped=bool(response.get("interrupted")))
    return ToolResult(call.tool, call.arguments, as_text(response))


def _end_round(session: Session, calls: Any) -> None:
    # An unknown tool, wrong arguments and an edit that does not apply fire no hook of their own.
    for made in calls:
        if (text := text_of(made.get("tool_response"))).startswith("<tool_use_error>"):
            session.count(
                claude_result(str(made.get("tool_name")), made.get("tool_input"), text, failed=True)
            )
    session.round(remind=False)


def settings(commands: "Commands", project: Path | None) -> "list[SettingsFile]":
    from cells.agent.clients.setup import SettingsFile, hook_group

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
