"""The memory through each interface: python -m tests.bench.memory [entries projects folder huge]"""

import itertools
import json
import random
import subprocess
import sys
import time
from functools import partial

from cells.agent import indexing
from cells.home import Home
from cells.home.locks import locked
from cells.nachos import Memory
from console.views.memory.notes import open_sources
from tests.bench import homes
from tests.bench.drivers import Screen, report, run, scratch_folder, timed, warm_server
from tests.support import CELLDECK, CELLDECK_HOOK
from tests.support.agents import payload
from tests.support.memory import has_worked, note_file, write

# The store's entries, the projects, and the note files in each project's shared folder.
SCENES = {
    "entries": (1000, 1, 0),
    "projects": (20, 50, 40),
    "folder": (20, 1, 2000),
    "huge": (100_000, 1, 0),
}
chance = random.Random(3)
numbers = itertools.count(100_000)


def row(what, measure, rounds=5):
    report(f"  {what}", [timed(measure) for _ in range(rounds)])


def prompt():
    return homes.words(chance, 8)


class Scene:
    def __init__(self, folder, entries, projects, notes):
        self.home = Home(homes.make_home(folder / "home", 0, entries, 1, 0, 0))
        self.celldeck = CELLDECK, "--home", self.home.root
        self.rounds = 5 if entries > 10_000 else 15
        self.workplace = folder / "project0"
        self.edited = Memory(self.home).path
        for number in range(projects):
            root, learned = folder / f"project{number}", folder / f"transcripts{number}/memory"
            write(root / "CLAUDE.md", f"## Rules\n{prompt()}\n")
            for nth, (title, body) in enumerate(homes.entries(notes, 80)):
                write(learned / f"{nth}.md", note_file(title, prompt(), f"{body} {number}"))
            has_worked(self.home, "claude", root, learned, session=f"old-{number}")
        if notes:
            open_sources(self.home).share(folder / "transcripts0/memory")
            self.edited = folder / "transcripts0/memory/0.md"

    def event(self):
        members = payload("codex/UserPromptSubmit", cwd=str(self.workplace), prompt=prompt())
        return json.dumps(members).encode()

    def hook(self):
        def prompts(command, count):
            return [run(*command, given=self.event()) for _ in range(count)]

        alone = CELLDECK_HOOK, "codex", "--home", self.home.root
        started = time.monotonic()
        report("  the first prompt, with no index", prompts(alone, 1))
        time.sleep(2)  # a file that is newer than this is read again at every look
        with locked(self.home, indexing.LOCK, wait=60):
            print(f"  (the index was ready within {time.monotonic() - started:.0f} s)")
        report("  a prompt, no server", prompts(alone, self.rounds))
        with warm_server(self.home, "codex") as (server, relayed):
            report("  a prompt, warm server", prompts(relayed, self.rounds + 1)[1:])
            call = partial(server.call, session="s")
            row("MCP recall by query", partial(call, "nachos_memory_recall", query="entry 19 "))
            row("MCP put", lambda: call("nachos_memory_put", title=f"New {next(numbers)}", body="text"))

    def library(self):
        memory = Memory(self.home, "project0")
        row("library rank", lambda: memory.for_session("s").rank(prompt()), self.rounds)

    def cli(self):
        for verb in ("nachos sources", "nachos search zzz", "nachos rank bababa", "doctor"):
            command = [*self.celldeck, *verb.split()]
            row(verb, partial(subprocess.run, command, stdout=subprocess.DEVNULL), 3)

    def console(self):
        self.edited.write_bytes(self.edited.read_bytes().replace(b"Entry 0 ", b"Entry 0 Marker ", 1))
        with Screen([*self.celldeck, "--only", "memory"]) as screen:
            row("console, first frame", partial(screen.wait_for, "Entry 0"), 1)
            screen.press("/marker")
            screen.rest(4)
            row("console, an edit to the screen", partial(self.edit, screen))
            row("console, two filter keystrokes", partial(self.filter, screen))
            print(f"  {'console, idle':50} {screen.idle_percent(6):8.1f} % CPU")

    def edit(self, screen):
        mark = f"e{next(numbers)}"
        staged = self.edited.with_suffix(".new")
        staged.write_bytes(self.edited.read_bytes().replace(b"Marker ", f"Marker {mark} ".encode(), 1))
        staged.replace(self.edited)
        screen.wait_for(mark, seconds=20)

    def filter(self, screen):
        screen.press("#")
        screen.wait_for("Nothing matches", seconds=20)
        screen.press("\x7f")
        screen.wait_for("Marker", seconds=20)


if __name__ == "__main__":
    for name in sys.argv[1:] or SCENES:
        with scratch_folder() as folder:
            print("{:,} entries, {} projects, {:,} note files each".format(*SCENES[name]))
            scene = Scene(folder, *SCENES[name])
            for interface in (scene.hook, scene.library, scene.cli, scene.console):
                interface()
