"""The part of `celldeck mcp` that serves its agent's hook events, which the relay passes to it."""

import marshal
import os
import select
import socket
import threading
from collections import OrderedDict
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace

from cells.agent import relay
from cells.agent.cells import Cells
from cells.agent.clients import CLIENTS, client_named
from cells.agent.context import Context, NeedsOwnProcess
from cells.agent.events import LOCK_WAIT, log_hook_fault, serve_event
from cells.agent.hook import read_options
from cells.agent.oversight.lookout import Lookout
from cells.agent.oversight.roster import Agents
from cells.home import Home, Refusal
from cells.home.disk import stamp
from cells.home.processes import is_program
from cells.home.sockets import connect_to, listen_at

WARM_SESSIONS = 16
TEND_EVERY = 1.0


class EventServer:
    """Listens under the id of the process that started it, which is also the parent of that agent's hooks.

    Each event has a thread of its own, so neither a slow tool call nor another session's event holds it.
    """

    def __init__(self, home: Home, agent_pid: int):
        self._home = replace(home, lock_wait=LOCK_WAIT)
        self._agent_pid = agent_pid
        self._path = home.private("sockets", relay.socket_name(agent_pid))
        self._edition = relay.edition()
        self._listener: socket.socket | None = None
        self._bound: object = None  # the stamp of the socket's file, while that is ours
        self._warm: OrderedDict[tuple[str, str], tuple[threading.Lock, Cells]] = OrderedDict()
        self._choosing = threading.Lock()
        self._agents = Agents(self._home)

    @contextmanager
    def running(self) -> Iterator[None]:
        stopping = threading.Event()
        self._listen_unless_another_does()
        threading.Thread(target=self._accept, args=[stopping], daemon=True).start()
        threading.Thread(target=self._tend, args=[stopping], daemon=True).start()
        threading.Thread(target=self._attend, args=[stopping], daemon=True).start()
        try:
            yield
        finally:
            stopping.set()
            if self._listener:
                if stamp(self._path) == self._bound:
                    self._path.unlink(missing_ok=True)
                self._listener.close()

    def _listen_unless_another_does(self) -> None:
        """Codex's daemon starts a server for each session. One serves them all, and another takes over from it."""
        if self._listener and stamp(self._path) == self._bound:
            return
        with suppress(OSError), connect_to(self._path, relay.GREETING_SECONDS):
            return
        with suppress(OSError):
            earlier, self._listener = self._listener, listen_at(self._path)
            self._bound = stamp(self._path)
            if earlier:
                earlier.close()

    def _accept(self, stopping: threading.Event) -> None:
        while not stopping.is_set():
            listener = self._listener
            try:
                if listener is None:
                    stopping.wait(TEND_EVERY)
                elif select.select([listener], [], [], TEND_EVERY)[0]:
                    connection, _ = listener.accept()
                    threading.Thread(target=self._serve, args=[connection], daemon=True).start()
            except (OSError, ValueError):  # it was closed, or we are out of descriptors
                stopping.wait(0.05)

    def _tend(self, stopping: threading.Event) -> None:
        """The operator's answer wakes our agent even when no console is open."""
        while not stopping.wait(TEND_EVERY):
            self._listen_unless_another_does()
            try:
                with self._choosing:
                    sessions = [session for session, agent in self._warm if not agent]
                self._agents.wake_waiting(sessions)
            except Exception as error:  # noqa: BLE001
                log_hook_fault(self._home, "", error)

    def _attend(self, stopping: threading.Event) -> None:
        lookout = Lookout(self._home)
        try:
            for name in CLIENTS:
                if is_program(self._agent_pid, name):
                    reach = client_named(name).reach(self._home)
                    reach.attend(self._agent_pid, stopping, lambda session: lookout.look([session]))
        except Exception as error:  # noqa: BLE001
            log_hook_fault(self._home, "", error)

    def _serve(self, connection: socket.socket) -> None:
        with connection, suppress(OSError, ValueError, EOFError, TypeError, Refusal):
            connection.settimeout(relay.ANSWER_SECONDS)
            connection.sendall(relay.GREETING)
            edition, parent, arguments, environment, data = marshal.loads(relay.receive(connection))
            options = read_options(arguments)
            try:
                if edition != self._edition or not options.client:
                    raise NeedsOwnProcess
                with ExitStack() as turn:
                    context = self._context(connection, parent, environment, turn)
                    serve_event(self._home, options.client, data, context)
            except NeedsOwnProcess:
                connection.sendall(relay.DECLINED)
            else:
                connection.sendall(relay.DONE)

    def _context(
        self, connection: socket.socket, parent: int, environment: dict[bytes, bytes], turn: ExitStack
    ) -> Context:
        def write(data: bytes) -> None:
            connection.sendall(relay.REPLY)
            relay.send(connection, data)
            if connection.recv(1) != relay.ACKNOWLEDGED:
                raise ConnectionError("the hook ended before it had printed our reply")

        def warm_cells(session: str, agent: str) -> Cells:
            lock, cells = self._warm_cells(session, agent)
            if not lock.acquire(timeout=LOCK_WAIT):
                raise NeedsOwnProcess
            turn.callback(lock.release)
            # A relay that has given up on us has served the event itself, and it is stale by now.
            if select.select([connection], [], [], 0)[0]:
                raise NeedsOwnProcess
            return cells

        variables = {os.fsdecode(name): os.fsdecode(value) for name, value in environment.items()}
        return Context(write, variables, parent, warm_cells=warm_cells)

    def _warm_cells(self, session: str, agent: str) -> tuple[threading.Lock, Cells]:
        """Only the latest sessions' cells are kept, so the server's memory stays flat."""
        with self._choosing:
            found = self._warm.pop((session, agent), None) or (threading.Lock(), Cells(self._home))
            self._warm[session, agent] = found
            if len(self._warm) > WARM_SESSIONS:
                self._warm.popitem(last=False)
            return found
