"""Codex CLI. Its hooks do not say whether a call failed, so that is read from the end of its transcript."""

import itertools
import os
from contextlib import suppress
from pathlib import Path
from typing import Any

from cells.agent.clients.call import Call, as_text, handle_common
from cells.agent.clients.codex import PREFIX
from cells.agent.session import Session
from cells.governor import ToolResult
from cells.home import Refusal
from cells.home.jsontext import parse_json
from cells.home.locks import locked
from cells.home.sessions import Sessions
from cells.home.tail import lines_before, opened

LINES_READ = 100


def handle(call: Call) -> None:
    session = call.session("codex", "codex resume", ("rounds", "provider"))
    if call.name == "PreToolUse" and (arguments := call.bound_arguments(PREFIX)):
        call.reply(permissionDecision="allow", updatedInput=arguments)  # it drops one without the other
    if call.name not in ("PreToolUse", "PostToolUse", "Stop"):
        return handle_common(call, session)
    items = _completed_items(call)
    _count_silent_failures(call, session, items)
    if call.name == "Stop":
        session.stop()
    elif call.name == "PostToolUse":
        item, response = items.get(call.text("tool_use_id"), {}), call.event.get("tool_response")
        exit_code = item["exit_code"] if type(item.get("exit_code")) is int else None
        failed = (
            bool(exit_code)
            or item.get("status") == "failed"
            or (isinstance(response, dict) and response.get("isError"))
        )
        session.tool_result(
            call.tool,
            call.arguments,
            as_text(response),
            bool(failed),
            exit_code,
            item.get("status") == "declined",
        )


def _completed_items(call: Call) -> dict[str, dict[str, Any]]:
    """This turn's latest finished calls by id, oldest first. The format is not stable, so anything goes."""
    items = []
    with suppress(Refusal, ValueError), opened(Path(call.text("transcript_path") or os.devnull)) as file:
        for line in itertools.islice(lines_before(file), LINES_READ):
            if line.data and b'"item_completed"' in line.data:
                with suppress(Refusal, LookupError, TypeError, AttributeError):
                    payload = parse_json(line.data, "the transcript")["payload"]
                    if payload.get("turn_id") in (None, call.text("turn_id")) or payload["item"][
                        "id"
                    ] == call.text("tool_use_id"):
                        items.append((str(payload["item"]["id"]), payload["item"]))
    return dict(reversed(items))


def _count_silent_failures(call: Call, session: Session, items: dict[str, dict[str, Any]]) -> None:
    """An MCP call that fails fires no hook, so the next hook counts it, once."""
    failed = {
        name: item
        for name, item in items.items()
        if item.get("type") == "McpToolCall"
        and item.get("status") == "failed"
        and name != call.text("tool_use_id")
    }
    if not failed:
        return
    sessions = Sessions(call.home)
    with locked(call.home, "sessions"):
        counted = sessions.get(session.id).counted.split()
        new = [name for name in failed if name not in counted]
        sessions.record(session.id, counted=" ".join([*counted, *new][-LINES_READ:]))
    for item in (failed[name] for name in new):
        tool = f"mcp__{item.get('server')}__{item.get('tool')}"
        session.count(
            ToolResult(tool, item.get("arguments"), as_text(item.get("error") or item.get("result")), True)
        )
