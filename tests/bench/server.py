"""The MCP server that serves its agent's events, when things go badly: python -m tests.bench.server [PART...]

The parts are slow, stopped and day. The home has 1,000 entries and 200 questions.
"""

import itertools
import json
import random
import signal
import socket
import sys
import threading
import time

import psutil

from cells.governor import Governor
from cells.home import Home
from cells.home.faults import recent_faults
from tests.bench import homes
from tests.bench.drivers import report, round_event, run, scratch_folder, warm_server
from tests.support import configure
from tests.support.agents import payload

ROUNDS = 21
SESSIONS, PROMPTS, ROUNDS_A_PROMPT = 100, 8, 6  # more than a call every six seconds for eight hours
numbers = itertools.count()


def rounds(hook, count=ROUNDS):
    return [run(*hook, given=round_event(next(numbers))) for _ in range(count)]


def slow(home, server, hook):
    report("a round, with the server at rest", rounds(hook))
    with socket.create_server(("127.0.0.1", 0)) as silent:
        configure(home, {"fleet-policy": {"server_url": f"http://127.0.0.1:{silent.getsockname()[1]}/mcp"}})
        call = threading.Thread(target=server.try_call, args=["fleet_news"], kwargs={"tool": "read"})
        call.start()
        with silent.accept()[0]:
            report("  while a tool call waits for the network", rounds(hook))
            assert call.is_alive()
    call.join()
    is_done = threading.Event()

    def keep_busy():
        while not is_done.is_set():
            server.call("nachos_memory_put", title="Large", body=f"{next(numbers)} " * 100_000, session="s")

    busy = threading.Thread(target=keep_busy)
    busy.start()
    report("  while it writes large entries without a pause", rounds(hook))
    is_done.set()
    busy.join()


def stopped(home, server, hook):
    before = Governor(home).state("s").tool_calls
    server.process.send_signal(signal.SIGSTOP)
    try:
        report("a round, with the server stopped", rounds(hook))
    finally:
        server.process.send_signal(signal.SIGCONT)
    report("  after it is continued", rounds(hook))
    print(f"  {Governor(home).state('s').tool_calls - before} of {2 * ROUNDS} calls counted")


def day(home, server, hook):
    chance, process, started = random.Random(4), psutil.Process(server.process.pid), time.monotonic()

    def send(name, session, **members):
        run(*hook, given=json.dumps(payload(f"claude/{name}", session_id=session, **members)).encode())

    for number in range(1, SESSIONS + 1):
        session = f"day-{number}"
        send("SessionStart", session)
        for _ in range(PROMPTS):
            send("UserPromptSubmit", session, prompt=homes.words(chance, 12))
            for _ in range(ROUNDS_A_PROMPT):
                run(*hook, given=round_event(next(numbers), session, homes.words(chance, 500)))
            server.call("nachos_memory_put", title=session, body=homes.words(chance, 30), session=session)
            send("Stop", session)
        send("SessionEnd", session)
        if number in (1, *range(20, SESSIONS + 1, 20)):
            held = f"{process.memory_info().rss / 1e6:.1f} MB, {process.num_fds()} open files"
            print(f"after {number:3} sessions: {held}, {process.num_threads()} threads", flush=True)
    events = SESSIONS * (2 + PROMPTS * (2 + ROUNDS_A_PROMPT))
    print(f"{events:,} events and {SESSIONS * PROMPTS} puts in {time.monotonic() - started:.0f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (slow, stopped, day)}
    for name in sys.argv[1:] or parts:
        with scratch_folder() as folder:
            home = Home(homes.make_home(folder / "home", 200, 1000, 100, 3, 20))
            with warm_server(home, "claude") as (server, hook):
                rounds(hook, 2)
                parts[name](home, server, hook)
            assert not recent_faults(home), recent_faults(home)
