"""Each target beside its peer, in turns: python -m tests.bench.speed SCRATCH [start tail live idle hook mcp]

Installs this checkout, Toolong and server-memory into SCRATCH, and prints medians and ratios.
"""

import itertools
import json
import os
import random
import statistics
import subprocess
import sys
import time
from contextlib import ExitStack
from functools import partial
from pathlib import Path

from cells.home import Home
from tests.bench import homes
from tests.bench.drivers import (
    McpPipe,
    Screen,
    become_user_of,
    in_turns,
    round_event,
    run,
    timed,
    warm_server,
)
from tests.support.agents import payload
from tests.support.nodecode import replace_without_lock

ONE_WIDGET = """
from textual.app import App
from textual.widgets import Static
class One(App):
    def compose(self): yield Static("one widget")
One().run()
"""
FIRST_FRAME = ("Question 0", "Entry 0", "tripped", "watch0", "idle", "Ship it")
REPORT = "escalation-governor/reports.jsonl"


def install(scratch):
    for name, what in (("ours", str(Path(__file__).parents[2])), ("toolong", "toolong")):
        again = (scratch / name).exists()
        if not again:
            subprocess.run([sys.executable, "-m", "venv", scratch / name], check=True)
        if name == "ours" or not again:
            flags = ["--force-reinstall", "--no-deps"] if again else []
            subprocess.run(
                [scratch / name / "bin/pip", "install", "-q", *flags, what], check=True, capture_output=True
            )
    if not (scratch / "node_modules").exists():
        package = "@modelcontextprotocol/server-memory"
        subprocess.run(
            ["npm", "install", "--prefix", scratch, "--ignore-scripts", package],
            check=True,
            capture_output=True,
        )


def row(what, ours, peer, theirs, target, unit="ms"):
    ratio = ours / theirs
    verdict = "" if target is None else f"target {target}: {'met' if ratio <= target else 'MISSED'}"
    print(f"{what:38} {ours:7.1f} {unit:2} | {peer:16} {theirs:7.1f} | x{ratio:5.2f}  {verdict}", flush=True)


class Bench:
    def __init__(self, scratch):
        self.scratch, self.bin, self.numbers = scratch, scratch / "ours/bin", itertools.count(100_000)
        self.homes = {"small": homes.small(scratch / "small"), "large": homes.large(scratch / "large")}
        for size in self.homes:
            seal = self.celldeck(size, "delx", "seal", "--goal", "Ship it", "--done", "All", "--next", "Rest")
            subprocess.run(seal, capture_output=True)  # no Delx listens, and the capsule is kept

    def celldeck(self, home, *arguments):
        return [self.bin / "celldeck", "--home", self.homes.get(home, home), *arguments]

    def opened(self, stack, size):
        screen = stack.enter_context(Screen(self.celldeck(size)))
        screen.wait_for(*FIRST_FRAME)
        screen.rest(3)
        return screen

    def toolong(self, stack):
        screen = stack.enter_context(Screen([self.scratch / "toolong/bin/tl", self.homes["large"] / REPORT]))
        screen.wait_for("tripped")
        screen.rest(8)
        return screen

    def start(self):
        def until_drawn(command, *texts):
            started = time.perf_counter()
            with Screen(command) as screen:
                screen.wait_for(*texts)
                return (time.perf_counter() - started) * 1000

        ours = {size: partial(until_drawn, self.celldeck(size), *FIRST_FRAME) for size in self.homes}
        got = in_turns(
            11, peer=partial(until_drawn, [self.bin / "python", "-c", ONE_WIDGET], "one widget"), **ours
        )
        for size, target in (("small", 2.0), ("large", 2.4)):
            row(f"start, {size} home", got[size], "one widget", got["peer"], target)

    def tail(self):
        def appended(screen, pause):
            name = f"m{next(self.numbers)}"
            screen.rest(pause + random.random() / 10)  # out of step with anybody's polling
            with (self.homes["large"] / REPORT).open("a") as report:
                report.write(homes.report_line(1, name))
            return timed(lambda: screen.wait_for(name))

        def alone(open_screen):
            with ExitStack() as stack:
                screen = open_screen(stack)
                busy = in_turns(31, line=partial(appended, screen, 0.2))["line"]
                return busy, statistics.median(appended(screen, 2.5) for _ in range(7))

        # Both follow one file, so they take turns by the batch.
        ours, theirs = alone(partial(self.opened, size="large")), alone(self.toolong)
        row("report line to the screen", ours[0], "Toolong", theirs[0], 0.5)
        row("the same after a quiet spell", ours[1], "Toolong", theirs[1], None)

    def live(self):
        with ExitStack() as stack:
            screens = {size: self.opened(stack, size) for size in self.homes}
            for what, measure, before in (
                ("new question to the screen", self._new_question, ""),
                ("memory edit to the screen", self._memory_edit, ""),
                ("key to the answer on disk", self._answer, ""),
                ("filter keystroke, Questions", partial(self._filter, "Question"), "/question "),
                ("filter keystroke, Memory", partial(self._filter, "Entry"), "\x1bOQ/entry "),
            ):
                for screen in screens.values():
                    screen.press(before)
                    screen.rest(0.6)
                got = in_turns(
                    21, **{size: partial(measure, screens[size], self.homes[size]) for size in screens}
                )
                row(what, got["large"], "small home", got["small"], 2)

    def _new_question(self, screen, home):
        screen.rest(0.2)
        path, number = home / "deferred-questions/questions.json", next(self.numbers)
        ledger = json.loads(path.read_bytes())
        ledger["items"].append(
            ledger["items"][0] | {"id": number, "key": f"k{number}", "created": int(time.time())}
        )
        replace_without_lock(path, json.dumps(ledger).encode())
        return timed(lambda: screen.wait_for(f"{len(ledger['items'])} waiting"))

    def _memory_edit(self, screen, home):
        screen.rest(0.2)
        path, mark = home / "nachos/memory.md", f"e{next(self.numbers)}"
        heading, rest = path.read_bytes().split(b"\n\n", 1)
        title, rest = rest.split(b"\n", 1)
        replace_without_lock(path, b"%b\n\n%b\n%b %b" % (heading, title, mark.encode(), rest))
        return timed(lambda: screen.wait_for(mark))

    def _answer(self, screen, home):
        screen.press("g")
        screen.rest(0.2)
        path = home / "deferred-questions/questions.json"
        inode, started = path.stat().st_ino, time.perf_counter()
        screen.press("1")
        while path.stat().st_ino == inode:
            screen.rest(0.0003)
        taken = (time.perf_counter() - started) * 1000
        screen.rest(0.2)
        return taken

    def _filter(self, noun, screen, home):
        screen.rest(0.1)
        screen.press("#" if noun == "Entry" else "~")
        taken = timed(lambda: screen.wait_for("Nothing matches"))
        screen.rest(0.1)
        screen.press("\x7f")
        return (taken + timed(lambda: screen.wait_for(f"{noun} "))) / 2

    def idle(self):
        with ExitStack() as stack:
            ours, toolong = self.opened(stack, "large"), self.toolong(stack)
            row(
                "idle CPU (target 1.5%)",
                ours.idle_percent(20),
                "Toolong",
                toolong.idle_percent(10),
                None,
                "%",
            )
            row("memory", before := ours.megabytes(), "Toolong", toolong.megabytes(), 1, "MB")
            toolong.process.kill()
            batch = "".join(map(homes.report_line, range(1000)))
            for _ in range(100):
                with (self.homes["large"] / REPORT).open("a") as report:
                    report.write(batch)
                ours.rest(0.1)
            ours.rest(1)
            row("memory after 100,000 more lines", ours.megabytes(), "before", before, None, "MB")

    def hook(self):
        def prompt(command):
            members = payload("claude/UserPromptSubmit", prompt=homes.words(random, 8))
            return run(*command, given=json.dumps(members).encode())

        def tool_round(command):
            return run(*command, given=round_event(next(self.numbers)))

        home = Home(homes.make_home(self.scratch / "hook", 200, 1000, 100, 3, 20))
        alone = [self.bin / "celldeck-hook", "claude", "--home", home.root]
        with warm_server(home, "claude", self.bin) as (_, relayed):
            measures = {
                "hook on a round, warm server": (partial(tool_round, relayed), 1.3),
                "hook on a prompt, warm server": (partial(prompt, relayed), 1.5),
                "hook on a round, no server": (partial(tool_round, alone), 10),
                "hook on a prompt, no server": (partial(prompt, alone), 10),
            }
            for verb, size in itertools.product(("status", "dq list"), self.homes):
                measures[f"{verb}, {size} home"] = partial(run, *self.celldeck(size, *verb.split())), 8
            bare = partial(run, self.bin / "python", "-c", "pass")
            got = in_turns(31, bare=bare, **{what: measure for what, (measure, _) in measures.items()})
        for what, (_, target) in measures.items():
            row(what, got[what], "bare Python", got["bare"], target)

    def mcp(self):
        store = self.scratch / "memory.jsonl"
        rows = (
            {"type": "entity", "name": t, "entityType": "note", "observations": [b]}
            for t, b in homes.entries(10_000)
        )
        store.write_text("\n".join(map(json.dumps, rows)))
        with (
            McpPipe(self.celldeck("large", "mcp")) as ours,
            McpPipe(
                [self.scratch / "node_modules/.bin/mcp-server-memory"], MEMORY_FILE_PATH=str(store)
            ) as peer,
        ):

            def entity():
                return {"name": f"New {next(self.numbers)}", "entityType": "note", "observations": ["body"]}

            got = in_turns(
                41,
                put=partial(
                    timed, lambda: ours.call("nachos_memory_put", title=entity()["name"], body="body")
                ),
                create=partial(timed, lambda: peer.call("create_entities", entities=[entity()])),
                recall=partial(timed, lambda: ours.call("nachos_memory_recall", query="entry 9876 ")),
                search=partial(timed, lambda: peer.call("search_nodes", query="entry 9876 ")),
            )
        row("put over MCP", got["put"], "server-memory", got["create"], 0.5)
        row("recall by query over MCP", got["recall"], "server-memory", got["search"], 0.5)


if __name__ == "__main__":
    scratch = Path(sys.argv[1]).resolve()
    scratch.mkdir(parents=True, exist_ok=True)
    install(scratch)
    become_user_of(scratch / "user")
    os.chdir(scratch)
    for part in sys.argv[2:] or ("start", "tail", "live", "idle", "hook", "mcp"):
        getattr(Bench(scratch), part)()
