"""What celldeck costs inside the real, interactive clients, and how fast the board is:

    tests/clients/run python -m tests.bench.clients [CLIENT...]

Each client runs three times over, each with a HOME of its own: with no hooks, with one `python -c pass` hook
after a prompt and after a tool, and as `connect` sets it up. All three have our MCP server. They take turns, so
that a change in the machine's load falls on all alike. A round is the time between two requests to the model, and
a prompt is the time from Enter to the first.
"""

import io
import itertools
import json
import random
import shlex
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager, redirect_stdout
from pathlib import Path
from statistics import median

from cells.home import Home
from tests.bench.homes import make_home, words
from tests.clients.rig import open_rig
from tests.clients.steps import Say, Shell
from tests.support import eventually

PROMPTS, ROUNDS, DIALOGS = 9, 3, 5
NONE, BARE, OURS = "none", "bare", "ours"

# Where each client keeps its hooks, and its events for a prompt and for a tool's end.
HOOKS = {
    "claude": (".claude/settings.json", "UserPromptSubmit", "PostToolUse"),
    "codex": (".codex/hooks.json", "UserPromptSubmit", "PostToolUse"),
    "gemini": (".gemini/settings.json", "BeforeAgent", "AfterTool"),
}


@contextmanager
def connected_agent(name):
    with tempfile.TemporaryDirectory() as folder:
        root, user = Path(folder, "home"), Path(folder, "user")
        user.mkdir()
        make_home(root, questions=200, memories=1000, lines=100, watches=0, sessions=20)
        with open_rig(Home(root), user) as rig:
            agent = rig.agent(name)
            agent.connect()
            yield agent


def replace_hooks(agent, setup):
    if setup == OURS:
        return
    name, *events = HOOKS[agent.name]
    settings = json.loads((agent.user / name).read_text())
    settings["hooks"] = {}
    if setup == BARE:
        hook = {"type": "command", "command": shlex.join([sys.executable, "-c", "pass"])}
        settings["hooks"] = {event: [{"hooks": [hook]}] for event in events}
    (agent.user / name).write_text(json.dumps(settings))


def timed_turn(agent, prompt, number):
    """The seconds that the prompt took, and those of each round."""
    steps = [Shell(f"echo {number} {step}") for step in range(ROUNDS)]
    script = agent.rig.model.script(agent, prompt, [*steps, Say(f"Turn {number} is over.")])
    agent.type_in(prompt)
    time.sleep(0.3)
    pressed = time.monotonic()
    agent.terminal.press("Enter")
    script.request(ROUNDS)  # looking at the screen meanwhile would slow the client
    agent.shows(f"Turn {number} is over.")
    time.sleep(0.2)  # for the hooks of the turn's end
    return script.times[0] - pressed, [end - start for start, end in itertools.pairwise(script.times)]


def hook_rows(name):
    chance = random.Random(3)
    prompts, rounds = {NONE: [], BARE: [], OURS: []}, {NONE: [], BARE: [], OURS: []}
    with ExitStack() as running:
        agents = {setup: running.enter_context(connected_agent(name)) for setup in prompts}
        for setup, agent in agents.items():
            replace_hooks(agent, setup)
            agent.start(*agent.unattended)
            timed_turn(agent, "Warm up", "zero")
        for number in range(PROMPTS):
            text = words(chance, 6)
            for setup in chance.sample(list(agents), len(agents)):
                prompt_time, round_times = timed_turn(agents[setup], text, number)
                prompts[setup].append(prompt_time)
                rounds[setup] += round_times
    return [added_row(f"{name}: a round", rounds), added_row(f"{name}: a prompt", prompts)]


def added_row(label, times):
    base = median(times[NONE])
    bare, ours = median(times[BARE]) - base, median(times[OURS]) - base
    figures = f"ours adds {ours * 1000:.0f} ms, the bare hook {bare * 1000:.0f} ms, to {base * 1000:.0f} ms"
    return f"{label:34} {ours / bare:5.2f}×    {figures}"


def first_times(*checks):
    """When each check first held. They are tried in turn, so all are late by about the same."""
    times = {}

    def all_have_held():
        for check in checks:
            if check not in times and check():
                times[check] = time.monotonic()
        return len(times) == len(checks)

    eventually(all_have_held, 60)
    return [times[check] for check in checks]


def timed_dialog(agent, console, number):
    """From the dialog in its own terminal to its row in the console, and from `1` there to the command's effect."""
    made = agent.project / f"made-{number}"
    with agent.rig.held(Shell(f"touch {made.name}", asks=True)) as step:
        agent.prompt(f"Make file {number}", step, Say(f"File {number} is there."))
    shown, listed = first_times(agent.has_dialog, lambda: f"Run touch {made.name}" in console.screen())
    time.sleep(1.2)  # a key is ignored on a row that has just arrived
    pressed = time.monotonic()
    console.press("1")
    (done,) = first_times(made.exists)
    agent.shows(f"File {number} is there.")
    return listed - shown, done - pressed


def board_rows(name):
    with connected_agent(name) as agent:
        console = agent.rig.console("--only", "questions")
        agent.start()
        listed, answered = zip(
            *(timed_dialog(agent, console, number) for number in range(DIALOGS)), strict=True
        )
    return [
        latency_row(f"{name}: a dialog to the board", listed),
        latency_row(f"{name}: a key to the command run", answered),
    ]


def latency_row(label, times):
    return f"{label:34} {median(times) * 1000:5.0f} ms  from {min(times) * 1000:.0f} to {max(times) * 1000:.0f} ms"


if __name__ == "__main__":
    for client in sys.argv[1:] or HOOKS:
        for measure in (hook_rows, board_rows):
            screens = io.StringIO()
            try:
                with redirect_stdout(screens):
                    rows = measure(client)
            except AssertionError as failure:
                rows = [f"{client}: {measure.__name__} failed: {failure}", screens.getvalue()]
            print(*rows, sep="\n", flush=True)
