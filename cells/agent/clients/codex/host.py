"""Which process runs a Codex session, and which one shows it.

A session usually runs in a daemon that many terminals share. Its hooks are children of that daemon, and have
the variables of whichever terminal started it. So the daemon is the process on record, and the session's own
terminal is kept among the record's facts.
"""

import os
from contextlib import suppress
from typing import Any

from cells.agent.activity import Activity
from cells.agent.clients.codex import CLIENT
from cells.agent.clients.event import Event
from cells.home.agents import AgentRecord, AgentRecords
from cells.home.processes import Process, arguments_of, exists, terminal_in

# The facts that we keep.
SOCKET = "socket"  # the daemon's
WATCHER = "watcher"  # the process of ours that lists this session's dialogs
TERMINAL = "terminal"  # the id and start of the process that shows it, or CLOSED
CLOSED = "closed"
# Any other fact is a subagent's transcript, under its id.

NO_DAEMON = "this Codex does not run on its shared daemon"
HEADLESS_COMMANDS = {"exec", "e", "review", "mcp-server"}


def whereabouts(event: Event) -> dict[str, Any]:
    where = event.whereabouts()
    known = AgentRecords(event.home).get(event.text("session_id"))
    if event.text("agent_id"):
        del where["transcript"]  # that is the subagent's
    arguments = arguments_of(where["pid"])
    if "app-server" not in arguments:
        return where | {"headless": bool(HEADLESS_COMMANDS & set(arguments[1:])), "facts": {}}
    # A new record is left to the watcher, which may be filling it in at this very moment.
    if known.pid not in (0, where["pid"]):
        return where | {"pane": "", "tmux_socket": "", "facts": {}}
    del where["pane"], where["tmux_socket"]
    if has_lost_its_terminal(known):
        where |= {"pane": "", "facts": known.facts | {TERMINAL: CLOSED}}  # and yet it goes on
    return where


def on_daemon(daemon: int, transcript: str) -> dict[str, Any]:
    """The whereabouts of a session that the daemon has told of, before any hook has."""
    process = Process.find(daemon)
    identity = {"pid": process.pid, "started": process.started, "is_client": True, "headless": False}
    return identity | {"transcript": transcript, "notes": CLIENT.notes}


def socket_of(pid: int) -> str:
    """Where the process listens, if it is Codex's shared daemon. An editor's own app-server has no socket."""
    import psutil

    arguments = arguments_of(pid)
    address = next((word for word in arguments if word.startswith("unix://")), "")
    if "app-server" not in arguments or not address:
        return ""
    if address != "unix://":
        return address.removeprefix("unix://")
    variables = dict(os.environ)
    with suppress(psutil.Error):
        variables = psutil.Process(pid).environ()
    folder = variables.get("CODEX_HOME") or os.path.expanduser("~/.codex")
    return os.path.join(folder, "app-server-control", "app-server-control.sock")


def listener_on(port: int) -> Process:
    """The Codex process that listens on the port, or the empty one. Each terminal serves its sessions a few tools."""
    import psutil

    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if not process.name().startswith("codex"):
                continue
            for connection in process.net_connections("tcp"):
                if connection.status == psutil.CONN_LISTEN and connection.laddr.port == port:
                    return Process.find(process.pid)
    return Process()


def pane_of(pid: int) -> dict[str, str]:
    import psutil

    with suppress(psutil.Error):
        return terminal_in(psutil.Process(pid).environ())
    return terminal_in({})


def terminal_process(agent: AgentRecord) -> Process:
    """The process that shows the session, or the empty one if none is known."""
    if SOCKET not in agent.facts:
        return agent.process
    pid, _, started = agent.facts.get(TERMINAL, "").partition(" ")
    if not started:
        return Process()
    return Process(int(pid), float(started))


def has_lost_its_terminal(agent: AgentRecord) -> bool:
    """The daemon keeps such a session for another minute, and tells nobody."""
    process = terminal_process(agent)
    return bool(process.pid) and not exists(process.pid)


def start_subagent(activity: Activity, kind: str, transcript: str) -> None:
    """Its transcript takes the place of those of the subagents that have finished."""
    agent = activity.current()
    finished = set(agent.facts) - {SOCKET, WATCHER, TERMINAL} - set(agent.subagents)
    activity.subagent_started(kind)
    activity.note_facts(**dict.fromkeys(finished, "") | {activity.agent: transcript})


def is_watched(agent: AgentRecord) -> bool:
    return exists(int(agent.facts.get(WATCHER) or 0))
