"""OpenCode's permission prompts and questions, as requests."""

from cells.agent.clients.shared.described import question_from
from cells.agent.clients.shared.transcripts import Row, as_object, objects_in, texts_in
from cells.requests import Question, Request, command_request, edit_request, question_request, tool_request

# "Always" would add a folder, allow every edit or turn its loop guard off, which is more than a rule for a call.
ONLY_ONCE = ("external_directory", "edit", "doom_loop")
SUMMARIES = {"external_directory": "Reach outside its folder:", "doom_loop": "Repeat the same call again:"}


def permission_of(asked: Row, call: Row, folder: str) -> Request:
    """`call` is the tool call that asks. A prompt for an MCP tool says nothing of its arguments."""
    name, metadata = str(asked.get("permission")), as_object(asked.get("metadata"))
    arguments = as_object(call.get("input"))
    command = metadata.get("command") or arguments.get("command")
    patterns = texts_in(asked.get("patterns"))
    reason = ""
    if name == "bash" and isinstance(command, str):
        request = command_request(command)
        reason = str(arguments.get("description") or "")
    elif name == "edit" and isinstance(metadata.get("diff"), str):
        request = edit_request(str(metadata.get("filepath")), metadata["diff"], folder)
    elif name in SUMMARIES:
        request = tool_request(", ".join(patterns), {**arguments, **metadata})
        request = request._replace(text=request.text.replace("Use", SUMMARIES[name], 1))
    else:
        request = tool_request(name, arguments or metadata or {"patterns": patterns})
    rule = ""
    if name not in ONLY_ONCE:
        rule = ", ".join(f"{name}({pattern})" for pattern in texts_in(asked.get("always")))
    return request._replace(tool=str(call.get("tool") or name), rule=rule, reason=reason)


def questions_of(asked: Row) -> Request:
    return question_request([_question(each) for each in objects_in(asked.get("questions"))])


def _question(asked: Row) -> Question:
    several, takes_text = bool(asked.get("multiple")), asked.get("custom") is not False
    return question_from(asked)._replace(several=several, takes_text=takes_text)
