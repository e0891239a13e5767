"""The script: `python -m console.demo.agent SCRATCH`. Ends when its standard input does."""

import asyncio
import itertools
import os
import sys
import threading
import time
from pathlib import Path

from cells.agent import Session
from cells.agent.handoff import origin_of
from cells.delx import Capsule, Delx
from cells.fleet import Fleet, Query
from cells.home import Home, one_line
from cells.nachos import Memory
from cells.questions import Questions

QUESTIONS = (
    ("Which date works for the migration?", ("Friday", "Monday")),
    ("Keep the old export format?", ("Keep it", "Drop it")),
    ("Which region gets the new replica?", ("eu-west", "us-east", "ap-south")),
)
STUCK_SECONDS = 8


def open_session(home: Home, scratch: Path, project: str, prompt: str) -> Session:
    (scratch / project).mkdir(exist_ok=True)
    session = Session(f"demo-{project}", home, folder=scratch / project, client="scripted demo")
    session.start()
    session.prompt(f"(scripted) {prompt}")
    return session


def converse(home: Home, session: Session) -> None:
    """Ask, and act on whatever the operator sends."""
    questions, memory = Questions(home), Memory(home, session.record.project)
    to_ask = iter(QUESTIONS)
    for question, options in itertools.islice(to_ask, 2):
        questions.ask(question, session=session.id, options=options)
    while True:
        time.sleep(0.5)
        if not (block := session.answers()):
            continue
        words = [one_line(part, 200) for part in block.partition("\n")[2].split("\n\n")]
        for said in words:
            memory.put(f"Decision {said.split()[0]}", said.partition(" ")[2])
        capsule = Capsule(
            "Migrate the orders table", f"Heard from the operator: {words[-1]}", "Run it on staging"
        )
        asyncio.run(Delx(home, origin_of(session.record)).seal(capsule))
        for question, options in itertools.islice(to_ask, 1):
            questions.ask(question, session=session.id, options=options, expires="+90m")


def struggle(home: Home, session: Session) -> None:
    """Trip, recover, and leave a capsule of what failed."""
    for _ in range(3):
        time.sleep(0.4)
        session.round()
        session.tool_result("Bash", {"command": "make docs"}, "error: no module named theme", True, 2)
    time.sleep(STUCK_SECONDS)
    session.tool_result("Bash", {"command": "pip install -r docs/requirements.txt"}, "Installed theme")
    Memory(home, session.record.project).put(
        "Building the docs", "Install docs/requirements.txt before make docs."
    )
    capsule = Capsule(
        "Fix the docs build", "It builds again", "Publish it", refuted="make docs in a bare environment"
    )
    asyncio.run(Delx(home, origin_of(session.record)).seal(capsule))
    session.stop()


def watch_issues(home: Home) -> None:
    from console.demo.tracker import Tracker

    tracker, fleet = Tracker(), Fleet(home)
    query = Query("list_issues", watch="demo-issues")
    fleet.add(query, server=tracker.url)
    for pause in itertools.chain([0, 2], itertools.repeat(30)):
        tracker.file_issue()
        time.sleep(pause)
        asyncio.run(fleet.news(query))


def main(scratch: Path) -> None:
    home = Home(scratch / "home")
    Memory(home).put(
        "Deploy notes", "Run the deploy script after the tests.\n\nNever on a Friday evening.", category="ops"
    )
    Memory(home).put(
        "Orders migration", "Postgres 16; migrations live in db/migrations.", category="database"
    )
    asker = open_session(home, scratch, "api-server", "Plan the orders migration")
    builder = open_session(home, scratch, "docs-site", "Fix the docs build")
    for act in (lambda: converse(home, asker), lambda: struggle(home, builder), lambda: watch_issues(home)):
        threading.Thread(target=act, daemon=True).start()
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
