"""Follows Codex's daemon from within our MCP server, which lives exactly as long as a session does.

The daemon tells every connection when a thread's status changes. We subscribe to a thread only while its turn
runs, because a subscriber keeps a closed session loaded.
"""

import os
import threading
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from cells.agent.activity import Activity
from cells.agent.clients.codex import CLIENT, dialogs, host
from cells.agent.clients.codex.daemon import Daemon, Unreachable, connected
from cells.agent.clients.codex.open_dialog import OpenDialog
from cells.agent.clients.transcripts import Row, as_object, objects_in, parsed
from cells.agent.session import Session
from cells.home import Home, Refusal
from cells.home.agents import AgentRecords
from cells.home.faults import log_error
from cells.home.locks import PRIVATE, locked
from cells.home.processes import exists
from cells.home.sessions import ENDED
from cells.home.text import digest

TAKE_OVER_EVERY = 0.25
RECONNECT_AFTER = 2.0
LOOK_EVERY = 0.5


@dataclass
class Thread:
    id: str
    session: str
    subagent: str
    folder: str
    transcript: str
    is_active: bool = False
    is_subscribed: bool = False
    changes: dict[str, list[Row]] = field(default_factory=dict)  # of the edits under way, by item


def watch(
    home: Home, daemon_pid: int, socket: str, stopping: threading.Event, look_again: Callable[[str], object]
) -> None:
    """The daemon starts a server for each session. One of them watches for all, and another takes over from it."""
    pause = 0.0
    while not stopping.wait(pause):
        pause = TAKE_OVER_EVERY
        with suppress(Refusal), locked(home, f"{PRIVATE}codex-{digest(socket)[:12]}", 0):
            pause = RECONNECT_AFTER
            with connected(socket) as daemon:
                Watcher(home, daemon, daemon_pid, socket, look_again).run(stopping)


class Watcher:
    def __init__(
        self, home: Home, daemon: Daemon, daemon_pid: int, socket: str, look_again: Callable[[str], object]
    ):
        self._home, self._daemon, self._daemon_pid, self._socket = home, daemon, daemon_pid, socket
        self._records = AgentRecords(home)
        self._look_again = look_again
        self._threads: dict[str, Thread | None] = {}  # None for one of Codex's own helpers
        self._dialogs: dict[object, OpenDialog] = {}

    def run(self, stopping: threading.Event) -> None:
        try:
            for name in self._daemon.loaded_threads():
                self._handle({"method": "thread/started", "params": {"thread": {"id": name}}})
            while not stopping.is_set():
                self._handle(self._daemon.receive(LOOK_EVERY))
                self._let_closed_sessions_go()
        finally:
            for dialog in self._dialogs.values():
                dialog.withdraw()
            for thread in self._sessions():
                host.keep_facts(self._records, thread.session, {host.WATCHER: ""})

    def _handle(self, message: Row) -> None:
        """The protocol is marked experimental, so a message that we misread costs only itself."""
        try:
            self._dispatch(str(message.get("method")), as_object(message.get("params")), message.get("id"))
        except Unreachable:
            raise
        except Exception as error:  # noqa: BLE001
            log_error(self._home, CLIENT.name, error)

    def _dispatch(self, method: str, told: Row, request_id: object) -> None:
        name = told.get("threadId") or as_object(told.get("thread")).get("id")
        status = as_object(told.get("status"))
        if method == "thread/closed" or status.get("type") == "notLoaded":
            self._threads.pop(str(name), None)
            return
        if method in ("thread/started", "thread/status/changed") and name not in self._threads:
            self._meet(str(name))
        thread = self._threads.get(str(name))
        if thread is None:
            return
        item = as_object(told.get("item"))
        match method:
            case "thread/status/changed":
                self._follow_status(thread, status)
            case "item/started" if item.get("type") == "fileChange":
                thread.changes[item["id"]] = objects_in(item.get("changes"))
            case "item/completed":
                thread.changes.pop(str(item.get("id")), None)
            case "serverRequest/resolved" if told.get("requestId") in self._dialogs:
                self._dialogs.pop(told["requestId"]).withdraw()
            case "error":
                self._count_error(thread, told)
            case _ if method in dialogs.METHODS and request_id not in self._dialogs:
                self._list_dialog(thread, method, told, request_id)

    def _meet(self, name: str) -> None:
        """Put a session on record from its start, which is well before its first hook."""
        try:
            about = self._daemon.thread(name)
        except Unreachable:
            raise
        except Refusal:
            return  # it has gone again
        if about.get("ephemeral"):
            self._threads[name] = None
            return
        is_subagent = bool(about.get("parentThreadId"))
        session = str(about.get("sessionId")) if is_subagent else name
        thread = Thread(
            name, session, name if is_subagent else "", str(about["cwd"]), about.get("path") or ""
        )
        thread.is_subscribed = is_subagent  # the daemon subscribes everyone to a new subagent
        self._threads[name] = thread
        status = as_object(about.get("status"))
        if not is_subagent:
            self._put_on_record(thread, status)
        if status.get("type") == "active":
            thread.is_subscribed = False
            self._follow_status(thread, status)

    def _put_on_record(self, thread: Thread, status: Row) -> None:
        terminal = self._find_terminal(thread)
        if terminal == host.CLOSED and status.get("type") != "active":
            return
        self._session(thread).seen()
        facts = {host.SOCKET: self._socket, host.WATCHER: str(os.getpid()), host.TERMINAL: terminal}
        host.keep_facts(self._records, thread.session, facts)
        pid = host.terminal_process(self._records.get(thread.session)).pid
        self._records.record(thread.session, **host.pane_of(pid))

    def _find_terminal(self, thread: Thread) -> str:
        """A terminal offers its sessions an MCP server, and that server's port tells which process it is."""
        only = {"serverName": "codex_tui", "detail": "toolsAndAuthOnly"}
        port = None
        with suppress(Refusal):
            for server in objects_in(
                self._daemon.call("mcpServerStatus/list", threadId=thread.id, **only)["data"]
            ):
                if server.get("name") == "codex_tui":
                    port = urlsplit(server.get("httpUrl") or "").port
        if not port:
            return ""
        process = host.listener_on(port)
        if not process.pid:
            return host.CLOSED
        return f"{process.pid} {process.started}"

    def _follow_status(self, thread: Thread, status: Row) -> None:
        was_active, thread.is_active = thread.is_active, status.get("type") == "active"
        if not thread.is_active:
            if was_active:
                self._end_turn(thread, status)
            return
        if not thread.is_subscribed:
            with suppress(Refusal):  # in its first moments it has no transcript; the next change tries again
                self._daemon.call("thread/resume", threadId=thread.id, excludeTurns=True)
                thread.is_subscribed = True
        if not was_active and not thread.subagent:
            record = self._records.get(thread.session)
            if not (host.is_watched(record) and exists(host.terminal_process(record).pid)):
                self._put_on_record(thread, status)

    def _end_turn(self, thread: Thread, status: Row) -> None:
        self._unsubscribe(thread)
        if thread.subagent:
            Activity(
                self._home, thread.session, thread.subagent
            ).subagent_ended()  # no hook tells of a failure
        elif status.get("type") == "systemError":
            error = as_object(self._daemon.latest_turn(thread.id).get("error"))
            self._session(thread).provider_error(_error_words(error), gave_up=True)

    def _count_error(self, thread: Thread, told: Row) -> None:
        if told.get("willRetry"):
            self._session(thread).provider_error(_error_words(as_object(told.get("error"))))

    def _unsubscribe(self, thread: Thread) -> None:
        thread.is_subscribed = False
        thread.changes.clear()
        for request_id, dialog in list(self._dialogs.items()):
            if dialog.thread == thread.id:
                self._dialogs.pop(request_id).withdraw()
        self._daemon.call("thread/unsubscribe", threadId=thread.id)

    def _list_dialog(self, thread: Thread, method: str, asked: Row, request_id: object) -> None:
        changes = thread.changes.get(str(asked.get("itemId")), [])
        request = dialogs.request_of(method, asked, changes, thread.folder)
        activity = Activity(self._home, thread.session, thread.subagent)
        self._dialogs[request_id] = OpenDialog(self._daemon, request_id, method, asked)
        self._dialogs[request_id].hold(activity, request)

    def _let_closed_sessions_go(self) -> None:
        for thread in self._threads.values():
            if thread is None or not thread.is_subscribed:
                continue
            record = self._records.get(thread.session)
            if record.state == ENDED or host.has_lost_its_terminal(record):
                self._look_again(thread.session)
                self._unsubscribe(thread)

    def _sessions(self) -> list[Thread]:
        threads = [thread for thread in self._threads.values() if thread and not thread.subagent]
        return [thread for thread in threads if self._records.get(thread.session).state]

    def _session(self, thread: Thread) -> Session:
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


def _error_words(error: Row) -> str:
    """Codex passes a provider's JSON on as it is."""
    message = error.get("message") or "Codex gave no reason"
    inner = as_object(as_object(parsed(message)).get("error")).get("message")
    return str(inner or message)
