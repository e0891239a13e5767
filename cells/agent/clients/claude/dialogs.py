"""Claude Code's permission prompts, questions and plans, which its PermissionRequest hook can answer."""

import time
from typing import Any

from cells.agent.clients.claude.results import SHELLS
from cells.agent.clients.claude.status import StatusFile
from cells.agent.clients.claude.transcript import CallWatch
from cells.agent.clients.event import Event
from cells.agent.clients.shared.described import plan_from, question_from, replacing_request, writing_request
from cells.agent.clients.shared.transcripts import Row, as_object, objects_in
from cells.agent.session import Session
from cells.requests import (
    ALWAYS,
    ANSWER,
    DENY,
    PERMISSION,
    PLAN,
    QUESTION,
    Decision,
    Request,
    command_request,
    question_request,
    tool_request,
)

# The governor knows a refusal by this opening, which is also Claude Code's own.
REFUSED = "The user doesn't want to proceed with this tool use."
KEEPS_SUBAGENTS_IN_FRONT = "CLAUDE_CODE_DISABLE_BACKGROUND_TASKS"
ONLY_IN_TMUX = "a subagent's dialog now shows in its own terminal, which we can reach only in tmux"


def hold_dialog(event: Event, session: Session) -> None:
    """Claude Code shows its dialog meanwhile, and does not tell us of a Yes there. So we watch for one."""
    session.seen()
    agent = session.activity.current()
    # A subagent in the background shows its dialog only once our hook has ended.
    hides_dialog = bool(session.agent) and not event.context.environment.get(KEEPS_SUBAGENTS_IN_FRONT)
    request = request_of(event)
    status = StatusFile(agent)
    call = CallWatch(agent.transcript, session.agent, event.tool, event.arguments)
    asked_at, has_shown = time.time(), False

    def still_asked(listed: Request) -> bool:
        nonlocal has_shown
        if call.has_ended():
            return False
        now = status.read()
        if hides_dialog or not now.status:
            return True
        if now.status == "waiting":
            has_shown = True
            return True
        return not has_shown and now.since < asked_at

    def reply_to(decision: Decision) -> dict[str, Any]:
        return event.specific(decision=_verdict(event, request, decision))

    def afterwards(released: Request) -> Request:
        from cells.agent.terminals import Terminal

        if released.kind == PERMISSION and Terminal.of(agent):
            return released
        return released._replace(why_not=ONLY_IN_TMUX)

    event.hold(
        session, request, reply_to, still_asked=still_asked, hides_dialog=hides_dialog, afterwards=afterwards
    )


def request_of(event: Event) -> Request:
    arguments, folder = as_object(event.arguments), event.text("cwd")
    request = _described(event.tool, arguments, folder)
    rule = ", ".join(_rule_words(rule) for update in _rule_updates(event) for rule in update["rules"])
    if request.kind != PERMISSION:
        rule = ""
    reason = arguments.get("description") if event.tool in SHELLS else ""
    return request._replace(tool=event.tool, folder=folder, rule=rule, reason=str(reason or ""))


def _described(tool: str, arguments: Row, folder: str) -> Request:
    path = str(arguments.get("file_path") or "")
    questions = [question_from(asked) for asked in objects_in(arguments.get("questions"))]
    if tool in SHELLS and isinstance(arguments.get("command"), str):
        request = command_request(arguments["command"])
        if arguments.get("dangerouslyDisableSandbox"):
            request = request._replace(text=request.text.replace("Run", "Run outside the sandbox:", 1))
        return request
    if tool == "Edit" and path:
        return replacing_request(path, arguments, folder)
    if tool == "Write" and path:
        return writing_request(path, str(arguments.get("content")), folder)
    if tool == "AskUserQuestion" and questions:
        return question_request(questions)
    if tool == "ExitPlanMode":
        return plan_from(arguments.get("plan"))
    return tool_request(tool, arguments)


def _rule_updates(event: Event) -> list[Row]:
    """The suggestions that only add rules to allow. Others would change the mode or add a folder."""
    return [
        {**suggestion, "rules": objects_in(suggestion.get("rules"))}
        for suggestion in objects_in(event.members.get("permission_suggestions"))
        if suggestion.get("type") == "addRules" and suggestion.get("behavior") == "allow"
    ]


def _rule_words(rule: Row) -> str:
    if rule.get("ruleContent"):
        return f"{rule.get('toolName')}({rule['ruleContent']})"
    return str(rule.get("toolName"))


def _verdict(event: Event, request: Request, decision: Decision) -> dict[str, Any]:
    if decision.verb == DENY:
        return {"behavior": "deny", "message": _refusal(request, decision.message)}
    if decision.verb == ALWAYS:
        return {"behavior": "allow", "updatedPermissions": _rule_updates(event)}
    if decision.verb == ANSWER:
        answered = zip(request.questions, decision.answers, strict=True)
        answers = {question.text: ", ".join(answer) for question, answer in answered}
        return {"behavior": "allow", "updatedInput": {**as_object(event.arguments), "answers": answers}}
    if request.kind == PLAN:
        return {"behavior": "allow", "updatedInput": event.arguments}  # it ignores a bare allow
    return {"behavior": "allow"}


def _refusal(request: Request, message: str) -> str:
    if message:
        return f"{REFUSED} They said: {message}"
    endings = {PLAN: "They did not approve the plan: keep planning.", QUESTION: "They declined to answer."}
    return f"{REFUSED} {endings.get(request.kind, 'They denied it, so do not try it another way.')}"
