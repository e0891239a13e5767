"""The daemon's threads as our sessions: which of them are ours, and putting those on record."""

import os
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from cells.agent.activity import Activity
from cells.agent.clients.codex import CLIENT, host
from cells.agent.clients.codex.daemon import Daemon
from cells.agent.clients.shared.transcripts import Row, as_object, objects_in
from cells.agent.session import Session
from cells.home import Home, Refusal
from cells.home.agents import AgentRecords
from cells.home.processes import exists
from cells.home.sessions import ENDED, IDLE


@dataclass
class Thread:
    id: str
    session: str
    subagent: str
    folder: str
    transcript: str
    name: str = ""  # a subagent's, as its parent knows it
    takes_input: bool = True  # the subagents of newer models hear only from their parent
    is_active: bool = False
    is_subscribed: bool = False
    runs_hooks: bool = False  # once this is known
    changes: dict[str, list[Row]] = field(default_factory=dict)  # of the edits under way, by item

    @staticmethod
    def described_by(about: Row) -> "Thread":
        id, folder, transcript = str(about["id"]), str(about["cwd"]), str(about.get("path") or "")
        if not about.get("parentThreadId"):
            return Thread(id, id, "", folder, transcript)
        thread = Thread(id, str(about.get("sessionId")), id, folder, transcript)
        spawned = as_object(as_object(as_object(about.get("source")).get("subAgent")).get("thread_spawn"))
        thread.name = str(spawned.get("agent_path") or about.get("agentNickname") or "")
        thread.takes_input = about.get("canAcceptDirectInput") is not False
        thread.is_subscribed = True  # the daemon subscribes everyone to a new subagent
        return thread


class Register:
    """Puts a session on record from its start, which is well before its first hook."""

    def __init__(self, home: Home, daemon: Daemon, daemon_pid: int, socket: str):
        self._home, self._daemon, self._daemon_pid, self._socket = home, daemon, daemon_pid, socket
        self.records = AgentRecords(home)

    def session(self, thread: Thread) -> Session:
        return Session(
            thread.session,
            self._home,
            folder=thread.folder,
            client=CLIENT.name,
            agent=thread.subagent,
            unfed=CLIENT.unfed,
            identify=lambda: host.on_daemon(self._daemon_pid, thread.transcript),
            hands_over=False,
        )

    def enter(self, thread: Thread, *, starts_turn: bool = False) -> None:
        """Cheap once the record is whole. A session whose terminal has closed counts only if it starts a turn."""
        known = self.records.get(thread.session)
        if known.state != ENDED and host.is_watched(known) and exists(host.terminal_process(known).pid):
            return
        terminal = self._find_terminal(thread)
        if terminal == host.CLOSED and not starts_turn:
            return
        session = self.session(thread)
        session.seen()
        session.activity.note_facts(socket=self._socket, watcher=str(os.getpid()), terminal=terminal)
        pid = host.terminal_process(session.activity.current()).pid
        self.records.record(thread.session, **host.pane_of(pid))

    def leave(self, thread: Thread) -> None:
        Activity(self._home, thread.session).note_facts(watcher="")

    def end_if_replaced(self, earlier: Thread, started: Thread) -> None:
        """After /clear or /new, Codex keeps the idle session that its terminal has left for another minute."""
        record = self.records.get(earlier.session)
        if record.state == IDLE and not record.subagents and self.share_a_terminal(earlier, started):
            self.session(earlier).end()

    def share_a_terminal(self, one: Thread, other: Thread) -> bool:
        process = host.terminal_process(self.records.get(one.session))
        return bool(process.pid) and process == host.terminal_process(self.records.get(other.session))

    def _find_terminal(self, thread: Thread) -> str:
        """A terminal offers its sessions an MCP server, and that server's port tells which process it is."""
        only = {"serverName": "codex_tui", "detail": "toolsAndAuthOnly"}
        port = None
        with suppress(Refusal):
            servers = self._daemon.call("mcpServerStatus/list", threadId=thread.id, **only)
            for server in objects_in(servers.get("data")):
                if server.get("name") == "codex_tui":
                    port = urlsplit(server.get("httpUrl") or "").port
        if not port:
            return ""
        process = host.listener_on(port)
        if not process.pid:
            return host.CLOSED
        return f"{process.pid} {process.started}"
