"""One user with one home, one tmux server and one scripted model, and any number of real agents."""

import json
import os
import shlex
import shutil
import subprocess
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from functools import cached_property
from pathlib import Path

import psutil

from tests.clients.drivers import DRIVERS
from tests.clients.model import PATIENCE, ScriptedModel
from tests.support import CELLDECK, eventually
from tests.support.loopback import serving
from tests.support.tmux import terminal

WAIT = 30  # seconds, for celldeck to show what an agent has done


class Rig:
    def __init__(self, home, user, model, port, cleanup):
        self.home = home
        self.user = user
        self.model = model
        self.url = f"http://127.0.0.1:{port}"
        self.agents = []
        self._cleanup = cleanup
        (user / "tmp").mkdir(exist_ok=True)
        self.environment = {
            "HOME": str(user),
            "TMPDIR": str(user / "tmp"),
            "PATH": f"{Path(shutil.which('node')).parent}:/usr/bin:/bin",
            "LANG": "C.UTF-8",
        }

    @cached_property
    def tmux(self):
        """The server's first window, in which nothing runs."""
        return self._cleanup.enter_context(terminal(["sleep", "86400"], (130, 50), env=self.environment))

    def agent(self, name, project="shop"):
        """An agent in a project under HOME, neither connected nor started. Make all before starting any."""
        folder = self.user / project
        folder.mkdir(exist_ok=True)
        agent = DRIVERS[name](self, folder)
        agent.prepare()
        self.agents.append(agent)
        return agent

    def run(self, command, cwd=None, variables=None):
        return subprocess.run(
            command,
            cwd=cwd or self.user,
            env=self.environment | (variables or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=2 * PATIENCE,
        )

    def celldeck(self, *arguments, cwd=None, variables=None):
        """Runs a command as the operator would. It must succeed. Gives what it printed."""
        ran = self.run([CELLDECK, "--home", self.home.root, *map(str, arguments)], cwd, variables)
        assert ran.returncode == 0, ran.stdout + ran.stderr
        return ran.stdout

    def refusal(self, *arguments):
        """Runs a command that must fail, and gives its message."""
        ran = self.run([CELLDECK, "--home", self.home.root, *map(str, arguments)])
        assert ran.returncode, ran.stdout
        assert "Traceback" not in ran.stderr
        return ran.stderr

    def command_line(self, *arguments):
        return shlex.join([CELLDECK, "--home", str(self.home.root), *arguments])

    @contextmanager
    def held(self, step):
        """Gives the step, which the model holds back until the block ends."""
        released = threading.Event()
        step.first = released.wait
        try:
            yield step
        finally:
            released.set()

    def json(self, *arguments):
        return json.loads(self.celldeck(*arguments, "--json"))

    def board(self, *kinds):
        return [wait for wait in self.json("board", "list") if not kinds or wait["kind"] in kinds]

    def wait_for(self, kind, count=1):
        """Waits until the board has just that many waits of the kind, and gives them."""
        return self.until(lambda: self.board(kind), lambda waits: len(waits) == count)

    def wait_for_state(self, *states, seconds=WAIT):
        """Waits until the first session that is listed is in one of the states, and gives its row."""
        rows = self.until(
            lambda: self.json("sessions", "--all"), lambda rows: rows and rows[0]["state"] in states, seconds
        )
        return rows[0]

    def until(self, read, is_right, seconds=WAIT):
        """Gives what `read` gave once it is right. If it never is, the failure shows the last reading."""
        deadline = time.monotonic() + seconds
        while True:
            reading = read()
            if is_right(reading):
                return reading
            assert time.monotonic() < deadline, f"still {reading}"
            time.sleep(0.3)

    def console(self, *flags):
        """Opens the console in a window of its own."""
        opened = self.tmux.open([CELLDECK, "--home", self.home.root, *flags], self.user, self.environment)
        opened.shows("Questions", PATIENCE)
        return opened

    def processes(self):
        """Every live process that this rig started, however indirectly: only those have its HOME."""
        found = []
        for process in psutil.process_iter():
            with suppress(psutil.Error):
                if process.pid != os.getpid() and process.environ().get("HOME") == str(self.user):
                    found.append(process)
        return found

    def our_processes(self):
        """The hooks, waiters and servers of celldeck that are alive."""
        found = []
        for process in self.processes():
            with suppress(psutil.Error):
                if str(self.home.root) in " ".join(process.cmdline()):
                    found.append(process)
        return found

    def print_screens(self):
        for agent in self.agents:
            if agent.terminal:
                lines = [line for line in agent.screen().splitlines() if line.strip()]
                print(f"--- {agent.name} in {agent.project.name}", *lines, sep="\n")

    def kill_all(self):
        def none_is_left():
            alive = self.processes()
            for process in alive:
                with suppress(psutil.NoSuchProcess):
                    process.kill()
            return not alive

        eventually(none_is_left)
        for agent in self.agents:
            agent.clean_up()


@contextmanager
def open_rig(home, user):
    """`user` is a new, empty folder, which becomes HOME. Everything that was started is killed at the end."""
    routes = Path("/proc/net/route").read_text().splitlines()[1:]
    assert all(route.startswith("lo") for route in routes), (
        "real clients run only offline: use tests/clients/run"
    )
    model = ScriptedModel()
    with serving(model) as port, ExitStack() as cleanup:
        rig = Rig(home, user, model, port, cleanup)
        try:
            yield rig
        finally:
            rig.print_screens()
            rig.kill_all()
