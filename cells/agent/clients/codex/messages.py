"""Waits that Codex settles by a message, not by a dialog's answer: a plan, and a question that does not block."""

import json
from typing import TYPE_CHECKING, Any

from cells.agent.clients.codex import ASKING_TOOL
from cells.agent.clients.shared.transcripts import as_object, objects_in
from cells.home import Conflict
from cells.requests import (
    ALLOW,
    ANSWER,
    Decision,
    Question,
    Request,
    plan_request,
    question_request,
    too_late,
)

if TYPE_CHECKING:
    from cells.agent.clients.codex.daemon import Daemon

REPLY_TAG = "send_user_message_question_reply"
GO_AHEAD = "Implement the plan."  # as its own menu says it


def request_of_plan(plan: str, turn: str) -> Request:
    return plan_request(plan)._replace(route={"turn": turn})


def request_of_questions(arguments: Any, call: str) -> Request:
    questions = [
        Question(str(question.get("title")), tuple(map(str, question.get("options") or ())))
        for question in objects_in(as_object(arguments).get("questions"))
    ]
    return question_request(questions)._replace(tool=ASKING_TOOL, route={"call": call})


def require_latest(daemon: "Daemon", plan: Request) -> None:
    if daemon.latest_turn(plan.session).get("id") != plan.route["turn"]:
        raise Conflict(too_late(plan))


def settle(daemon: "Daemon", request: Request, decision: Decision) -> None:
    """A denial with no words sends nothing."""
    if decision.verb == ALLOW:
        daemon.say(request.session, GO_AHEAD, collaborationMode=_working_mode(daemon, request.session))
    elif decision.verb == ANSWER:
        daemon.say(request.session, _reply(request, decision))
    elif decision.message:
        daemon.say(request.session, decision.message)


def _working_mode(daemon: "Daemon", thread: str) -> dict[str, Any]:
    """Plan mode has a reasoning effort of its own, so the user's usual one is put back."""
    about = daemon.thread(thread)
    config = as_object(daemon.call("config/read", cwd=about.get("cwd")).get("config"))
    settings = {"model": about.get("model"), "reasoning_effort": config.get("model_reasoning_effort")}
    return {"mode": "default", "settings": settings}


def _reply(request: Request, decision: Decision) -> str:
    """In the form of the terminal's own answer, so that it shows there as one."""
    answers = []
    for number, (question, (answer,)) in enumerate(zip(request.questions, decision.answers, strict=True)):
        name = json.dumps([ASKING_TOOL, request.route["call"], number], separators=(",", ":"))
        answers.append({"answer": answer, "question": question.text, "questionItemId": name})
    return f"<{REPLY_TAG}>\n{json.dumps(answers, ensure_ascii=False)}\n</{REPLY_TAG}>"
