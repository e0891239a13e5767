"""The script: `python -m console.demo.agent SCRATCH`. Ends when its standard input does."""

import asyncio
import itertools
import os
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

from cells.agent import Session, Waits, origin_of
from cells.delx import Capsule, Delx
from cells.fleet import Fleet, Query
from cells.home import Home, one_line
from cells.nachos import Memory
from cells.questions import Questions
from console.demo import turns
from console.demo.stand_in import StandIn

QUESTIONS = (
    ("Which date works for the migration?", ("Friday", "Monday")),
    ("Keep the old export format?", ("Keep it", "Drop it")),
    ("Which region gets the new replica?", ("eu-west", "us-east", "ap-south")),
)
NOTES = (
    ("ops", "Deploy notes", "Run the deploy script after the tests.\n\nNever on a Friday evening."),
    ("database", "Orders migration", "Postgres 16; migrations live in db/migrations."),
)
STUCK_SECONDS = 8


def open_session(home: Home, scratch: Path, project: str, prompt: str) -> Session:
    session = Session(f"demo-{project}", home, folder=make_project(scratch, project))
    session.start()
    session.prompt(prompt)
    return session


def converse(home: Home, session: Session) -> None:
    """Ask, and act on whatever the operator sends."""
    questions, memory = Questions(home), Memory(home, session.record.project)
    to_ask = iter(QUESTIONS)
    for question, options in itertools.islice(to_ask, 2):
        questions.ask(question, session=session.id, options=options)
    while True:
        time.sleep(0.5)
        block = session.answers()
        if not block:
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
    session.stop("The docs build again.")


def watch_issues(home: Home) -> None:
    from console.demo.tracker import Tracker

    tracker, fleet = Tracker(), Fleet(home)
    query = Query("list_issues", watch="demo-issues")
    fleet.add(query, server=tracker.url)
    for pause in itertools.chain([0, 2], itertools.repeat(30)):
        tracker.file_issue()
        time.sleep(pause)
        asyncio.run(fleet.news(query))


def make_project(scratch: Path, name: str, branch: str = "main") -> Path:
    git = scratch / name / ".git"
    git.mkdir(parents=True)
    (git / "HEAD").write_text(f"ref: refs/heads/{branch}\n")
    return git.parent


def in_background(act: Callable[..., None], *arguments: object) -> None:
    threading.Thread(target=act, args=arguments, daemon=True).start()


def play(scratch: Path) -> None:
    home = Home(scratch / "home")
    shop = StandIn(home, make_project(scratch, "shop", "fix-login"), tokens=58_000)
    in_background(shop.live, "Fix the login loop after a password reset", turns.fix_the_login)
    # The board selects its first row, and that should be the permission.
    while not Waits(home).of_agents():
        time.sleep(0.02)
    for category, title, body in NOTES:
        Memory(home).put(title, body, category=category)
    billing = StandIn(home, make_project(scratch, "billing", "refunds"), tokens=76_000)
    in_background(billing.live, "Add partial refunds to the checkout", turns.add_refunds)
    web = StandIn(home, make_project(scratch, "web"), tokens=160_000)
    in_background(web.live, "The dark theme hides the save button", turns.mend_the_theme)
    in_background(converse, home, open_session(home, scratch, "api-server", "Plan the orders migration"))
    in_background(struggle, home, open_session(home, scratch, "docs-site", "Fix the docs build"))
    watch_issues(home)


def main(scratch: Path) -> None:
    # These agents run in no terminal, and must not be taken for the console's own.
    os.environ.pop("TMUX", None)
    in_background(play, scratch)
    sys.stdin.read()
    os._exit(0)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
