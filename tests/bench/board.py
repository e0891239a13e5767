"""How quickly the board follows its agents, in a real terminal: python -m tests.bench.board

The agents are stand-ins that send recorded events, so no client's own time is in the figures.
"""

import time
from contextlib import ExitStack
from functools import partial

from cells.agent import Waits
from cells.home import Home
from console.views.guard import PAUSE_SECONDS
from tests.bench.drivers import Screen, report, round_event, run, scratch_folder, timed, warm_server
from tests.support import CELLDECK
from tests.support.agents import fake_agent

ROUNDS = 7
IDLE_SECONDS = 15
MANY = 100
DIFF_LINES = 100_000  # of 50 characters


def shown_after(screen, wait, text):
    """Milliseconds from when the request was listed."""
    screen.wait_for(text)
    return (time.time() - wait.created) * 1000


def press_until(screen, keys, text):
    screen.press(keys)
    screen.wait_for(text)


def verbs(home, *lines):
    for line in lines:
        report(f"  {line}", [run(CELLDECK, "--home", home.root, *line.split()) for _ in range(3)])


def beside_a_crowd(home, wait):
    verbs(home, "status", "board list", f"board show {wait.id}", "sessions", "sessions show agent-7")
    report("  board allow", [run(CELLDECK, "--home", home.root, "board", "allow", wait.id)])
    waits = Waits(home)
    report("  Waits.of_agents in the library", [timed(waits.of_agents) for _ in range(ROUNDS)])
    with warm_server(home, "claude") as (server, hook):
        report("  the hook on a round", [run(*hook, given=round_event(number)) for number in range(ROUNDS)])
        ask = partial(server.call, "deferred_questions", question="Which?", session="s")
        report("  a question over MCP", [timed(ask) for _ in range(ROUNDS)])


def one_agent(screen, agent):
    shown, answered, cleared = [], [], []
    for number in range(ROUNDS):
        wait, reply = agent.ask(tool_input={"command": f"make part{number}"})
        shown.append(shown_after(screen, wait, f"make part{number}"))
        screen.rest(PAUSE_SECONDS + 0.3)
        screen.press("1")
        answered.append(timed(reply))
        screen.rest(0.3)
    for number in range(ROUNDS):
        with fake_agent(agent.home, f"killed-{number}") as killed:
            killed.ask(tool_input={"command": f"make other{number}"})
            screen.wait_for(f"make other{number}")
            screen.rest(0.3 + number * 0.07)
            killed.kill()
            cleared.append(timed(lambda: screen.wait_for("Nothing waits")))
    report("a request, until it is drawn", shown)
    report("a key, until the hook has replied", answered)
    report("a kill, until its row has gone", cleared)


def huge_diff(screen, agent):
    content = "".join(f"{number:<49}\n" for number in range(DIFF_LINES))
    write = {"file_path": "/code/huge.txt", "content": content}
    started = time.time()
    wait, reply = agent.ask("claude/PermissionRequest.write", tool_input=write)
    report("a 5 MB diff, until it is drawn", [shown_after(screen, wait, "more lines")])
    report("  the hook, until it was listed", [(wait.created - started) * 1000])
    verbs(agent.home, "board list", f"board show {wait.id}")
    screen.rest(PAUSE_SECONDS + 0.3)
    report("  Enter, until the reader shows it", [timed(lambda: press_until(screen, "\r", "Scroll"))])
    press_until(screen, "q", "Terminal")
    screen.press("3")
    report("  a key, until the hook has replied", [timed(reply)])


def main(scratch):
    home = Home(scratch / "home")
    with ExitStack() as stack:

        def new_agent(number):
            return stack.enter_context(fake_agent(home, f"agent-{number}", cwd=f"/code/project{number}"))

        def block(number):
            return new_agent(number).ask(
                tool_input={"command": f"make many{number}", "description": f"why{number}."}
            )

        screen = stack.enter_context(Screen([CELLDECK, "--home", home.root]))
        screen.wait_for("Nothing waits")
        screen.rest(1)
        first = new_agent("first")
        one_agent(screen, first)
        huge_diff(screen, first)
        for count, numbers in ((6, range(6)), (MANY, range(6, MANY))):
            for number in numbers:
                block(number)
                screen.rest(0.01)
            screen.rest(3)
            print(f"{f'idle, with {count} blocked agents':52} {screen.idle_percent(IDLE_SECONDS):8.2f} %")
        screen.rest(60 - IDLE_SECONDS)  # by then the ages count minutes, not seconds
        print(f"{'  a minute later':52} {screen.idle_percent(IDLE_SECONDS):8.2f} %")
        steps = [timed(lambda n=number: press_until(screen, "j", f"why{n}.")) for number in range(1, 20)]
        report(f"j among {MANY} waits, until its detail is drawn", steps)
        wait, _ = block(MANY)
        report("one more request, until it is counted", [shown_after(screen, wait, f"{MANY + 1} blocked")])
        beside_a_crowd(home, wait)


if __name__ == "__main__":
    with scratch_folder() as folder:
        main(folder)
