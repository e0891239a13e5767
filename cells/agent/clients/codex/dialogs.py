"""Codex's dialogs as requests for the board, and the operator's decisions as the answers that Codex takes."""

import os
import shlex
from contextlib import suppress
from typing import Any

from cells.agent.clients.shared.described import question_from
from cells.agent.clients.shared.transcripts import Row, as_object, objects_in
from cells.requests import (
    ALWAYS,
    DENY,
    Decision,
    Question,
    Request,
    command_request,
    diff_of,
    edit_request,
    question_request,
    tool_request,
)

COMMAND = "item/commandExecution/requestApproval"
FILE_CHANGE = "item/fileChange/requestApproval"
USER_INPUT = "item/tool/requestUserInput"
ELICITATION = "mcpServer/elicitation/request"
PERMISSIONS = "item/permissions/requestApproval"
METHODS = (COMMAND, FILE_CHANGE, USER_INPUT, ELICITATION, PERMISSIONS)

RULE = "acceptWithExecpolicyAmendment"
SHELLS = ("bash", "zsh", "sh")
SYSTEM_FOLDERS = ("/bin", "/usr/bin", "/usr/local/bin", "/opt/homebrew/bin")
PATCHED_FILE = ("*** Add File: ", "*** Update File: ", "*** Delete File: ")
DECLINED = "The operator declined to answer."


def request_of(method: str, asked: Row, changes: list[Row], folder: str) -> Request:
    """`asked` are the parameters of one of `METHODS`. An edit's `changes` came earlier, with its item."""
    folder = str(asked.get("cwd") or folder)
    if method == COMMAND:
        request = _command(asked)
    elif method == FILE_CHANGE:
        request = _file_change(changes, folder)
    elif method == USER_INPUT:
        request = _questions(asked)
    elif method == ELICITATION:
        request = _elicitation(asked)
    else:
        request = tool_request("more permissions", asked.get("permissions"))
        request = request._replace(why_not="it would widen the sandbox for more than one call")
    return request._replace(folder=folder, reason=str(asked.get("reason") or ""))


def result_of(method: str, asked: Row, decision: Decision) -> Row:
    """A denial has no room for words, except that of a question."""
    if method == USER_INPUT:
        names = [question.get("id") for question in objects_in(asked.get("questions"))]
        answers = decision.answers or [(decision.message or DECLINED,)] * len(names)
        return {"answers": {name: {"answers": answer} for name, answer in zip(names, answers, strict=True)}}
    if method == ELICITATION:
        if decision.verb == DENY:
            return {"action": "decline"}
        if decision.verb == ALWAYS:
            return {"action": "accept", "content": {}, "_meta": {"persist": "always"}}
        return {"action": "accept", "content": {}}
    if decision.verb == DENY:
        return {"decision": "decline"}
    if decision.verb == ALWAYS:
        return {"decision": _offered_rule(asked)}
    return {"decision": "accept"}


def request_of_hook(tool: str, arguments: Any, folder: str) -> Request:
    """For a session with no daemon, where the PermissionRequest hook is all that we have."""
    command = as_object(arguments).get("command")
    if tool == "apply_patch" and isinstance(command, str):
        paths = [line.partition(": ")[2] for line in command.splitlines() if line.startswith(PATCHED_FILE)]
        request = _edit(paths, command, folder)
    elif tool == "Bash" and isinstance(command, str):
        request = command_request(command)._replace(reason=str(arguments.get("description") or ""))
    else:
        request = tool_request(tool, arguments)
    return request._replace(tool=tool, folder=folder)


def hook_decision(decision: Decision) -> Row:
    if decision.verb == DENY:
        return {"behavior": "deny", "message": decision.message or "The operator denied this."}
    return {"behavior": "allow"}


def _command(asked: Row) -> Request:
    command = asked.get("command")
    # What else a yes would grant must be in sight too.
    extras = {
        name: asked[name] for name in ("networkApprovalContext", "additionalPermissions") if asked.get(name)
    }
    if asked.get("kind", "command") != "command":
        extras["kind"] = asked["kind"]
    if extras or not isinstance(command, str):
        return tool_request("Bash", {"command": command, **extras})._replace(tool="Bash")
    request = command_request(_script_of(command))._replace(tool="Bash")
    prefix = as_object(_offered_rule(asked).get(RULE)).get("execpolicy_amendment")
    if not isinstance(prefix, list):
        return request
    return request._replace(rule=f"commands that start with {shlex.join(map(str, prefix))}")


def _script_of(command: str) -> str:
    """Codex wraps each command in a shell. The model may choose that program, so only the system's is hidden."""
    with suppress(ValueError):
        program, flag, script = shlex.split(command)
        folder, name = os.path.split(program)
        if folder in SYSTEM_FOLDERS and name in SHELLS and flag in ("-c", "-lc"):
            return script
    return command


def _offered_rule(asked: Row) -> Row:
    return next((offer for offer in objects_in(asked.get("availableDecisions")) if RULE in offer), {})


def _file_change(changes: list[Row], folder: str) -> Request:
    if not changes:
        return edit_request("files", "")._replace(why_not="Codex did not tell us what the edit changes")
    paths = [str(change.get("path")) for change in changes]
    return _edit(paths, "\n".join(map(_diff, changes)), folder)._replace(tool="apply_patch")


def _edit(paths: list[str], diff: str, folder: str) -> Request:
    request = edit_request(next(iter(paths), "files"), diff, folder)
    if len(paths) > 1:
        return request._replace(text=f"{request.text} (and {len(paths) - 1} more)")
    return request


def _diff(change: Row) -> str:
    """For a new or a deleted file, Codex's "diff" is the file's text."""
    path, text, kind = str(change.get("path")), str(change.get("diff")), as_object(change.get("kind"))
    if kind.get("type") == "add":
        return diff_of(path, "", text) or f"--- /dev/null\n+++ {path}"
    if kind.get("type") == "delete":
        removed = diff_of(path, text, "").splitlines()[2:]
        return "\n".join([f"--- {path}", "+++ /dev/null", *removed])
    return f"--- {path}\n+++ {kind.get('move_path') or path}\n{text.rstrip()}"


def _questions(asked: Row) -> Request:
    listed = objects_in(asked.get("questions"))
    request = question_request([question_from(question) for question in listed])
    if any(question.get("isSecret") for question in listed):
        return request._replace(why_not="it asks for a secret")
    return request


def _elicitation(asked: Row) -> Request:
    about = as_object(asked.get("_meta"))
    if about.get("codex_approval_kind") != "mcp_tool_call":
        request = question_request([Question(str(asked.get("message")))])
        return request._replace(why_not=f"it is a form of the MCP server {asked.get('serverName')}")
    tool = f"mcp__{asked.get('serverName')}__{about.get('tool_name')}"
    request = tool_request(tool, about.get("tool_params"))._replace(tool=tool)
    if "always" in (about.get("persist") or ()):
        return request._replace(rule=f"the tool {tool}")
    return request
