"""A stand-in for our plugin in a client: its recorded events, and a real listener whose orders it takes."""

import json
import subprocess
import sys
import threading
from contextlib import contextmanager

from cells.agent.clients.shared.plugged import listener
from cells.agent.oversight.waits import Waits
from tests.support import eventually
from tests.support.agents import fake_agent


@contextmanager
def fake_plugin(home, *, listens=False):
    """An agent whose `orders` fill as they come. Each is refused with its `refusal`, if that is set."""
    with fake_agent(home) as agent:
        agent.members["pid"] = agent.process.pid
        if not listens:
            yield agent
            return
        command = [sys.executable, "-m", listener.__name__, home.root]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as child:
            agent.members["listener"], agent.orders, agent.refusal = child.pid, [], ""
            taking = threading.Thread(target=_take_orders, args=[agent, child], daemon=True)
            taking.start()
            eventually(home.private("sockets", f"plugin-{child.pid}").exists)
            try:
                yield agent
            finally:
                child.stdin.close()
                taking.join(20)


def only_wait(home):
    (wait,) = Waits(home).of_agents()
    return wait


def _take_orders(agent, child):
    for line in child.stdout:
        agent.orders.append(json.loads(line))
        child.stdin.write(f"{agent.refusal}\n".encode())
