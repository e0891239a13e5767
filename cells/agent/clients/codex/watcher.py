"""Follows Codex's daemon from within our MCP server, which lives exactly as long as a session does.

The daemon tells every connection when a thread's status changes. We subscribe to a thread only while its turn
runs, because a subscriber keeps a closed session loaded.
"""

import threading
import time
from collections.abc import Callable
from contextlib import suppress

from cells.agent.activity import Activity
from cells.agent.clients.codex import CLIENT, dialogs, host, keys, trust
from cells.agent.clients.codex.daemon import Daemon, Unreachable, connected
from cells.agent.clients.codex.open_dialog import OpenDialog
from cells.agent.clients.codex.threads import Register, Thread
from cells.agent.clients.shared.looking import looks_within
from cells.agent.clients.shared.transcripts import Row, as_object, objects_in, parsed
from cells.home import Home, Refusal
from cells.home.faults import log_error, log_fault
from cells.home.locks import PRIVATE, locked
from cells.home.sessions import ENDED, IDLE, WORKING
from cells.home.text import digest

TAKE_OVER_EVERY = 0.25
RECONNECT_AFTER = 2.0
LOOK_EVERY = 0.5
ERROR_STORED_WITHIN = 2.0
ALREADY_LOADED = "celldeck/alreadyLoaded"  # stands for the messages that came before we listened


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
                register = Register(home, daemon, daemon_pid, socket)
                Watcher(home, daemon, register, look_again).run(stopping)


class Watcher:
    def __init__(self, home: Home, daemon: Daemon, register: Register, look_again: Callable[[str], object]):
        self._home, self._daemon, self._register, self._look_again = home, daemon, register, look_again
        self._records = register.records
        self._threads: dict[str, Thread | None] = {}  # None for one of Codex's own helpers
        self._dialogs: dict[object, OpenDialog] = {}

    def run(self, stopping: threading.Event) -> None:
        try:
            for name in self._daemon.loaded_threads():
                self._handle({"method": ALREADY_LOADED, "params": {"threadId": name}})
            looked = time.monotonic()
            while not stopping.is_set():
                self._handle(self._daemon.receive(LOOK_EVERY))
                if time.monotonic() - looked >= LOOK_EVERY:
                    looked = time.monotonic()
                    self._let_closed_sessions_go()
        finally:
            for dialog in self._dialogs.values():
                dialog.withdraw()
            for thread in self._sessions():
                self._register.leave(thread)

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
        introduces_it = method in (ALREADY_LOADED, "thread/started", "thread/status/changed")
        if introduces_it and name not in self._threads:
            self._meet(str(name))
        thread = self._threads.get(str(name))
        if thread:
            self._follow(thread, method, told, request_id)

    def _follow(self, thread: Thread, method: str, told: Row, request_id: object) -> None:
        item = as_object(told.get("item"))
        match method:
            case "thread/started" if not thread.subagent:
                self._end_replaced_sessions(thread)
            case "thread/status/changed":
                self._follow_status(thread, as_object(told.get("status")))
            case "item/started" if item.get("type") == "fileChange":
                thread.changes[item["id"]] = objects_in(item.get("changes"))
            case "item/completed":
                thread.changes.pop(str(item.get("id")), None)
            case "serverRequest/resolved" if told.get("requestId") in self._dialogs:
                self._close_dialog(self._dialogs.pop(told["requestId"]))
            case "error":
                self._count_error(thread, told)
            case _ if method in dialogs.METHODS and request_id not in self._dialogs:
                self._list_dialog(thread, method, told, request_id)

    def _meet(self, name: str) -> None:
        try:
            about = self._daemon.thread(name)
        except Unreachable:
            raise
        except Refusal:
            return  # it has gone again
        if about.get("ephemeral"):
            self._threads[name] = None
            return
        thread = Thread.described_by(about)
        is_known = thread.session in self._threads
        if not is_known and not trust.is_connected(self._daemon, self._home, thread.folder):
            if thread.is_subscribed:
                self._unsubscribe(thread)
            return
        self._threads[name] = thread
        status = as_object(about.get("status"))
        if status.get("type") == "active":
            thread.is_subscribed = False
            self._follow_status(thread, status)
        elif not thread.subagent:
            self._register.enter(thread)

    def _end_replaced_sessions(self, started: Thread) -> None:
        for earlier in self._sessions():
            if earlier is not started and not earlier.is_active:
                self._register.end_if_replaced(earlier, started)

    def _follow_status(self, thread: Thread, status: Row) -> None:
        was_active, thread.is_active = thread.is_active, status.get("type") == "active"
        if was_active and not thread.subagent:
            # A hook may have put it on record anew, or its terminal may not have been ready.
            self._register.enter(thread)
        if not thread.is_active:
            if was_active:
                self._end_turn(thread, status)
            return
        if not thread.is_subscribed:
            with suppress(Refusal):  # in its first moments it has no transcript; the next change tries again
                self._daemon.call("thread/resume", threadId=thread.id, excludeTurns=True)
                thread.is_subscribed = True
        if was_active:
            return
        if thread.subagent:
            # No hook tells of its later turns.
            activity = Activity(self._home, thread.session, thread.subagent)
            host.start_subagent(activity, thread.name, thread.transcript)
        else:
            self._start_turn(thread)

    def _start_turn(self, thread: Thread) -> None:
        """The hooks tell a session's state. Only where Codex skips them do we."""
        self._register.enter(thread, starts_turn=True)
        thread.runs_hooks = thread.runs_hooks or trust.runs_our_hooks(self._daemon, self._home, thread.folder)
        if not thread.runs_hooks:
            log_fault(self._home, CLIENT.name, trust.UNTRUSTED)
            self._register.session(thread).mark(WORKING)

    def _end_turn(self, thread: Thread, status: Row) -> None:
        self._unsubscribe(thread)
        if thread.subagent:
            # No hook tells of a subagent's failure.
            Activity(self._home, thread.session, thread.subagent).subagent_ended()
        elif status.get("type") == "systemError":
            self._register.session(thread).provider_error(_error_words(self._error_of(thread)), gave_up=True)
        elif not thread.runs_hooks:
            self._register.session(thread).mark(IDLE)

    def _error_of(self, thread: Thread) -> Row:
        """The daemon may tell of a failure a moment before it has stored the turn's error."""
        for _ in looks_within(ERROR_STORED_WITHIN, every=0.05):
            error = as_object(self._daemon.latest_turn(thread.id).get("error"))
            if error:
                return error
        return {}

    def _count_error(self, thread: Thread, told: Row) -> None:
        if told.get("willRetry"):
            self._register.session(thread).provider_error(_error_words(as_object(told.get("error"))))

    def _unsubscribe(self, thread: Thread) -> None:
        thread.is_subscribed = False
        thread.changes.clear()
        for request_id, dialog in list(self._dialogs.items()):
            if dialog.thread is thread:
                self._dialogs.pop(request_id).withdraw()
        self._daemon.call("thread/unsubscribe", threadId=thread.id)

    def _list_dialog(self, thread: Thread, method: str, asked: Row, request_id: object) -> None:
        changes = thread.changes.get(str(asked.get("itemId")), [])
        request = dialogs.request_of(method, asked, changes, thread.folder)
        activity = Activity(self._home, thread.session, thread.subagent)
        self._dialogs[request_id] = OpenDialog(self._daemon, thread, request_id, method, asked)
        self._dialogs[request_id].hold(activity, request)

    def _close_dialog(self, dialog: OpenDialog) -> None:
        dialog.withdraw()
        if not (dialog.was_answered and dialog.thread.subagent):
            return
        asking = [other.thread for other in self._dialogs.values()]
        if not any(self._register.share_a_terminal(dialog.thread, thread) for thread in asking):
            keys.close_answered_dialogs(self._records.get(dialog.thread.session))

    def _let_closed_sessions_go(self) -> None:
        for thread in self._threads.values():
            if thread is None or not thread.is_subscribed:
                continue
            record = self._records.get(thread.session)
            if record.state == ENDED or host.has_lost_its_terminal(record):
                self._look_again(thread.session)
                self._unsubscribe(thread)

    def _sessions(self) -> list[Thread]:
        return [thread for thread in self._threads.values() if thread and not thread.subagent]


def _error_words(error: Row) -> str:
    """Codex passes a provider's JSON on as it is."""
    message = error.get("message") or "Codex gave no reason"
    inner = as_object(as_object(parsed(message)).get("error")).get("message")
    return str(inner or message)
