"""The dialogs of Hermes's terminal, as requests."""

from cells.agent.clients.shared.transcripts import Row
from cells.requests import QUESTION, Question, Request, command_request, question_request

# Its own "always" would allow the whole kind of command in every session to come.
FOR_THE_SESSION = "session"
SECRETS = {"sudo": "Type the password for sudo", "secret": "Type a secret that a skill needs"}
NEWER_QUESTION = "we cannot yet answer a form of Hermes's with several questions or choices"
TYPED_THERE = "a secret is typed only in its own terminal"


def request_of(dialog: Row) -> Request:
    kind = str(dialog.get("kind"))
    choices = tuple(str(choice) for choice in dialog.get("choices") or ())
    if kind == "clarify":
        request = question_request([Question(str(dialog.get("question")), choices)])
        if dialog.get("questions") or dialog.get("multi_select"):
            return request._replace(why_not=NEWER_QUESTION)
        return request
    if kind != "approval":
        return Request(QUESTION, SECRETS[kind], why_not=TYPED_THERE)
    danger = str(dialog.get("description") or "")
    rule = ""
    if FOR_THE_SESSION in choices and danger:
        rule = f"{danger}, in this session"
    return command_request(str(dialog.get("command")))._replace(tool="terminal", reason=danger, rule=rule)
