"""Qwen Code's permission prompts, questions and plans, as requests.

Its PermissionRequest hook can decide a call, but hides the dialog while it waits. So in tmux we let the
dialog show, list it at the Notification that follows, and answer it with keys. The hook waits only where
keys cannot serve: outside tmux, and for a subagent, which in the background is refused and never asks.
"""

import os
from typing import Any

from cells.agent.activity import Activity
from cells.agent.clients.event import Event
from cells.agent.clients.qwen import CLIENT, SHELL
from cells.agent.clients.qwen.results import REFUSED
from cells.agent.clients.qwen.screen import read_dialog
from cells.agent.clients.shared.begun_calls import keep_call, take_call
from cells.agent.clients.shared.described import plan_from, question_from, replacing_request, writing_request
from cells.agent.clients.shared.keyed_reach import only_in_tmux
from cells.agent.clients.shared.screens import with_shown_rule
from cells.agent.clients.shared.transcripts import Row, as_object, objects_in
from cells.agent.session import Session
from cells.agent.terminals import Terminal
from cells.requests import (
    ALLOW,
    PERMISSION,
    Decision,
    Request,
    command_request,
    question_request,
    tool_request,
)


def before_dialog(event: Event, session: Session) -> None:
    agent = session.activity.current()
    if agent.headless:
        return
    terminal = Terminal.of(agent)
    if terminal and not session.agent:
        keep_call(session.activity, event.tool, event.arguments)
        return
    event.require_own_process()

    def afterwards(request: Request) -> Request:
        if terminal:
            return request
        return request._replace(why_not=only_in_tmux(CLIENT))

    def reply_to(decision: Decision) -> dict[str, Any]:
        return event.specific(decision=_verdict(decision))

    request = request_of(event.tool, as_object(event.arguments), event.text("cwd"))
    if request.kind == PERMISSION:
        event.hold(session, request, reply_to, hides_dialog=True, afterwards=afterwards)
    else:  # a hook can neither answer a question nor approve a plan
        session.seen()
        session.activity.list_request(afterwards(request))


def list_dialog(event: Event, activity: Activity) -> None:
    """The Notification names only the tool. A call that another hook has allowed is kept too, but is earlier."""
    tool = event.text("message").rpartition(" ")[2]
    arguments = take_call(activity, tool, latest=True)
    if arguments is None:
        return
    request = request_of(tool, as_object(arguments), event.text("cwd"))
    agent = activity.current()
    terminal = Terminal(agent.tmux_socket, agent.pane)
    request = with_shown_rule(request, lambda: read_dialog(terminal.screen()))
    activity.list_request(request)


def request_of(tool: str, arguments: Row, folder: str) -> Request:
    reason = arguments.get("description") if tool == SHELL else ""
    request = _described(tool, arguments, folder)
    return request._replace(
        tool=tool, folder=str(arguments.get("directory") or folder), reason=str(reason or "")
    )


def _described(tool: str, arguments: Row, folder: str) -> Request:
    path = os.path.join(folder, str(arguments.get("file_path") or ""))
    questions = [question_from(asked) for asked in objects_in(arguments.get("questions"))]
    if tool == SHELL and isinstance(arguments.get("command"), str):
        return command_request(arguments["command"])
    if tool == "edit":
        return replacing_request(path, arguments, folder)._replace(route={"clues": [os.path.basename(path)]})
    if tool == "write_file":
        request = writing_request(path, str(arguments.get("content")), folder)
        return request._replace(route={"clues": [os.path.basename(path)]})
    if tool == "ask_user_question" and questions:
        return question_request(questions)
    if tool == "exit_plan_mode":
        return plan_from(arguments.get("plan"))
    return tool_request(tool, arguments)._replace(route={"clues": _clues(tool, arguments)})


def _clues(tool: str, arguments: Row) -> list[str]:
    """Words that the call's dialog has."""
    if tool.startswith("mcp__"):
        server, _, name = tool.removeprefix("mcp__").partition("__")
        return [server, name]
    subjects = [arguments.get("url"), arguments.get("command"), arguments.get("file_path")]
    return [tool, *(os.path.basename(str(subject).rstrip("/")) for subject in subjects if subject)]


def _verdict(decision: Decision) -> dict[str, str]:
    if decision.verb == ALLOW:
        return {"behavior": "allow"}
    if decision.message:
        return {"behavior": "deny", "message": f"{REFUSED} They said: {decision.message}"}
    return {"behavior": "deny", "message": f"{REFUSED} Do not try it another way."}
