"""Gemini CLI's permission prompts, questions and plans, as requests.

Its Notification names the dialog, but has no arguments for a question, a plan or an MCP call. Those come
from the BeforeTool event before it, and wait in the agent's private record.
"""

from contextlib import suppress
from pathlib import Path

from cells.agent.activity import Activity
from cells.agent.clients.event import Event
from cells.agent.clients.gemini import CLIENT
from cells.agent.clients.shared.begun_calls import kept_calls, take_call
from cells.agent.clients.shared.described import UNKNOWN_KIND, patching_request, question_from
from cells.agent.clients.shared.keyed_reach import only_in_tmux
from cells.agent.clients.shared.transcripts import Row, as_object, objects_in
from cells.home import Refusal
from cells.home.disk import read_bytes
from cells.requests import (
    PLAN,
    QUESTION,
    Question,
    Request,
    command_request,
    plan_request,
    question_request,
    tool_request,
)

AMBIGUOUS = "it has begun several calls of this tool, and does not tell us which one it asks about"
UNSEEN = "we were not told what this call holds: run celldeck connect gemini again"


def call_ends(event: Event, activity: Activity) -> None:
    """Close the requests of this call alone: others of its round may still wait."""
    take_call(activity, event.tool)
    arguments = as_object(event.arguments)
    for request in activity.open_requests():
        subject = request.route.get("subject")
        names_the_file = str(subject).endswith(f"/{_file_name(arguments)}")
        if names_the_file or subject in (event.tool, arguments.get("command")):
            activity.answered_elsewhere(request)
            return


def list_dialog(event: Event, activity: Activity) -> None:
    from cells.agent.terminals import Terminal

    agent = activity.current()
    if agent.headless:
        return
    request = _request_of(event, activity)._replace(folder=event.text("cwd"))
    if request.answerable and not Terminal.of(agent):
        request = request._replace(why_not=only_in_tmux(CLIENT))
    activity.list_request(request)


def _request_of(event: Event, activity: Activity) -> Request:
    details = as_object(event.members.get("details"))
    match details.get("type"):
        case "exec":
            command = str(details.get("command"))
            route = {"subject": command, "always": "Allow for this session"}
            rule = f"{details['rootCommand']}, for this session" if details.get("rootCommand") else ""
            return command_request(command)._replace(tool="Shell", rule=rule, route=route)
        case "edit":  # its "for this session" would change the mode, so it has no rule
            path, diff = str(details.get("filePath")), str(details.get("fileDiff"))
            request = patching_request(path, diff, event.text("cwd"))
            return request._replace(tool="Edit", route={"subject": path, "clues": [Path(path).name]})
        case "mcp":
            return _mcp_request(details, activity)
        case "ask_user":
            asked = objects_in(as_object(take_call(activity, "ask_user")).get("questions"))
            request = Request(QUESTION, "A question", why_not=UNSEEN)
            if asked:
                request = question_request([_question(each) for each in asked])
            return request._replace(route={"subject": "ask_user"})
        case "exit_plan_mode":
            return _plan_request(event, activity)._replace(route={"subject": "exit_plan_mode"})
    told = {name: value for name, value in details.items() if name not in ("type", "title")}
    request = tool_request(str(details.get("title") or "a tool").removeprefix("Confirm "), told)
    addresses = details.get("urls")
    if not addresses or not isinstance(addresses, list):
        return request._replace(why_not=UNKNOWN_KIND)
    return request._replace(route={"subject": "web_fetch", "clues": [str(address) for address in addresses]})


def _mcp_request(details: Row, activity: Activity) -> Request:
    server, name = details.get("serverName"), details.get("toolName")
    tool = f"mcp_{server}_{name}"
    candidates = kept_calls(activity, tool)
    arguments = take_call(activity, tool)
    why_not = ""
    if arguments is None:
        why_not = UNSEEN
    elif any(candidate != arguments for candidate in candidates):
        arguments, why_not = {"one of these calls": candidates}, AMBIGUOUS
    route = {
        "subject": tool,
        "always": "Allow tool for this session",
        "clues": [f'MCP tool "{name}" from server "{server}"'],
    }
    request = tool_request(f"{name} ({server})", arguments)
    return request._replace(tool=tool, rule=f"{name}, for this session", route=route, why_not=why_not)


def _plan_request(event: Event, activity: Activity) -> Request:
    name = as_object(take_call(activity, "exit_plan_mode")).get("plan_filename")
    # A transcript is at PROJECT/chats/NAME, and the plans are in PROJECT/SESSION/plans.
    plans = Path(event.text("transcript_path")).parent.parent / activity.id / "plans"
    with suppress(Refusal, ValueError):
        text = read_bytes(plans / Path(str(name)).name)
        if text:
            return plan_request(text.decode(errors="replace"))
    return Request(PLAN, "A plan", why_not="we cannot find the file that holds its plan")


def _question(asked: Row) -> Question:
    if asked.get("type") == "yesno":
        asked = asked | {"options": [{"label": "Yes"}, {"label": "No"}], "multiSelect": False}
    elif asked.get("type") == "text":
        asked = asked | {"options": [], "multiSelect": False}
    return question_from(asked)


def _file_name(arguments: Row) -> str:
    return Path(str(arguments.get("file_path") or "\0")).name
