"""Copilot CLI's permission prompts, questions and plans, as requests.

Its PermissionRequest hook fires before its rules are read, so it does not mean that anybody is asked.
Its Notification does, but has only a line of words: the whole request is in the transcript.
"""

import os

from cells.agent.activity import Activity
from cells.agent.clients.copilot import ASK_TOOL, CLIENT, PLAN_TOOL
from cells.agent.clients.copilot.forms import form_request
from cells.agent.clients.copilot.screen import RUN_COMMAND, USE_TOOL, read_dialog
from cells.agent.clients.copilot.transcript import open_permissions, until_written
from cells.agent.clients.event import Event
from cells.agent.clients.shared.described import UNKNOWN_KIND, patching_request, plan_from
from cells.agent.clients.shared.keyed_reach import only_in_tmux
from cells.agent.clients.shared.screens import with_shown_rule
from cells.agent.clients.shared.transcripts import Row, as_object
from cells.agent.terminals import Terminal
from cells.home.locks import PRIVATE, locked
from cells.home.sessions import shard
from cells.requests import Request, command_request, tool_request


def list_dialogs(event: Event, activity: Activity) -> None:
    agent = activity.current()
    if agent.headless:
        return
    terminal = Terminal.of(agent)
    for request in _requests_of(event, activity):
        request = request._replace(folder=event.text("cwd"))
        if terminal is None:
            request = request._replace(why_not=request.why_not or only_in_tmux(CLIENT))
        elif request.answerable:
            request = with_shown_rule(request, lambda: read_dialog(terminal.screen()))
        # The events of parallel calls come at once, and each finds all of their dialogs.
        with locked(event.home, f"{PRIVATE}listing-{shard(agent.id)}"):
            if request.route.get("id") not in _listed(activity):
                activity.list_request(request)


def permission_request(row: Row, folder: str) -> Request:
    data = as_object(row.get("data"))
    call = as_object(data.get("permissionRequest"))
    request = _described(as_object(data.get("promptRequest")) or call, call, folder)
    if call.get("requestSandboxBypass"):
        request = request._replace(text=f"Outside the sandbox: {request.text}")
    route = request.route | {"id": str(data.get("requestId"))}
    return request._replace(agent=str(row.get("agentId") or ""), route=route)


def _requests_of(event: Event, activity: Activity) -> list[Request]:
    arguments = as_object(event.arguments)
    if event.tool == ASK_TOOL:
        return [form_request(arguments)._replace(tool=ASK_TOOL)]
    if event.tool == PLAN_TOOL:
        return [plan_from(arguments.get("summary"))._replace(tool=PLAN_TOOL)]
    if event.text("notification_type") != "permission_prompt":
        return []
    listed = _listed(activity)
    for _ in until_written():
        rows = open_permissions(event.text("transcript_path"))
        requests = [permission_request(row, event.text("cwd")) for row in rows]
        unlisted = [request for request in requests if request.route["id"] not in listed]
        if unlisted:
            return unlisted
    return []


def _listed(activity: Activity) -> set[str]:
    return {request.route["id"] for request in activity.open_requests() if "id" in request.route}


def _described(shown: Row, call: Row, folder: str) -> Request:
    """`shown` is what its dialog asks, which may be only a part of the call, such as a path that it uses."""
    match shown.get("kind"):
        case "commands":
            request = command_request(str(shown.get("fullCommandText")))
            route = {"clues": [RUN_COMMAND], "boxed": True}
            return request._replace(tool="Bash", reason=str(shown.get("intention") or ""), route=route)
        case "write":
            path, diff = str(shown.get("fileName")), str(shown.get("diff"))
            request = patching_request(path, diff, folder)
            return request._replace(tool="Edit", route={"clues": [f"{os.path.basename(path)}?"]})
        case "mcp":
            name = str(shown.get("toolName"))
            request = tool_request(f"{name} ({shown.get('serverName')})", shown.get("args"))
            route = {"clues": [USE_TOOL, name], "boxed": bool(shown.get("args"))}
            return request._replace(tool=name, route=route)
        case "path" if isinstance(shown.get("paths"), list) and shown["paths"]:
            paths = [str(path) for path in shown["paths"]]
            purpose = call.get("fullCommandText") or call.get("diff") or call.get("intention")
            request = tool_request("the path", {"paths": ", ".join(paths), "for": purpose})
            return request._replace(route={"clues": ["Do you want to allow this?", *paths], "wordless": True})
    told = {name: value for name, value in shown.items() if name not in ("kind", "toolCallId")}
    return tool_request(str(shown.get("kind")), told)._replace(why_not=UNKNOWN_KIND)
