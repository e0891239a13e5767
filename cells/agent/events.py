"""Serving one hook event: the same function in the hook's own process and in a server."""

from contextlib import suppress
from typing import Any

from cells.agent.clients import client_named
from cells.agent.context import Context, NeedsOwnProcess
from cells.home import BadInput, Home
from cells.home.disk import FILE_LIMIT
from cells.home.jsontext import parse_json

# An agent is never kept waiting for a lock longer than this.
LOCK_WAIT = 1.0


def serve_event(home: Home, client: str, data: bytes, context: Context, part: str = "events") -> bool:
    """Let the client's module `part` handle the event. A failure is logged, and costs the agent nothing.

    Gives True if the handler did, which means that the agent is to be woken.
    """
    try:
        return bool(client_named(client).part(part).handle(home, _members(data), context))
    except NeedsOwnProcess:
        raise
    except Exception as error:  # noqa: BLE001
        log_hook_fault(home, client, error)
        return False


def log_hook_fault(home: Home, client: str, error: BaseException) -> None:
    with suppress(Exception):
        from cells.home.faults import log_error

        log_error(home, f"{client} hook".strip(), error)


def _members(data: bytes) -> dict[str, Any]:
    if len(data) > FILE_LIMIT:
        raise BadInput("the hook's input is over the limit of 64 MB")
    members = parse_json(data, "the hook's input")
    if not isinstance(members, dict):
        raise BadInput("the hook's input is not a JSON object")
    return members
