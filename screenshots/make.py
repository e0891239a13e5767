"""Makes the pictures in this folder from the real app: python -m screenshots.make

Needs the dev extra and the DejaVu Sans Mono font. The agents are made up; the cells are real.
"""

import asyncio
import os
import re
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import resvg_py

from cells.agent import Session
from cells.delx import Capsule, Delx, Origin
from cells.fleet import Fleet, Query
from cells.home import Home
from cells.nachos import Memory
from cells.questions import Questions
from tests.support import SAMPLE_NOW, Clock
from tests.support.mcp_servers import sdk_mailbox
from tests.support.pilot import press, running

PICTURES = {
    "console": ((140, 40), ()),
    "editor": ((140, 40), ("f2", "j", "e")),
    "packet": ((140, 40), ("f3", "enter")),
    "narrow": ((80, 24), ()),
}
ENTRIES = (
    (
        "ops",
        "Deploy notes",
        "Run the deploy script after the tests.\n\nNever on a Friday evening: nobody is on call.",
    ),
    (
        "ops",
        "Staging hosts",
        "Two hosts, behind one balancer.\n\n```sh\n./drain.sh web-1\n./restart.sh web-1\n```",
    ),
    ("team", "Reviews", "One approval is enough, two for migrations."),
    ("project/api-server", "Orders migration", "Postgres 16; migrations live in db/migrations."),
    ("project/docs-site", "Theme", "The theme is vendored: do not upgrade it."),
)


def save_png(svg: str, path: Path) -> None:
    svg = re.sub(r"@font-face\s*\{.*?\}", "", svg, flags=re.S).replace("Fira Code", "DejaVu Sans Mono")
    svg = svg.replace("font-family: arial", "font-family: DejaVu Sans")
    path.write_bytes(bytes(resvg_py.svg_to_bytes(svg_string=svg)))


def open_session(home: Home, project: str, client: str, prompt: str) -> Session:
    session = Session(f"{client}-{project}", home, folder=Path.home() / project, client=client)
    session.prompt(prompt)
    return session


def fail(session: Session, *commands: str) -> None:
    for command in commands:
        session.tool_result("Bash", {"command": command}, "error: no module named 'theme'", True, 2)


async def stage(home: Home, clock: Clock) -> None:
    questions, fleet = Questions(home), Fleet(home)
    for category, title, body in ENTRIES:
        Memory(home).put(title, body, category=category)
    billing = open_session(home, "billing", "gemini", "Round the invoices")
    fail(billing, "npm test", "npm test", "npm test")
    clock.now += 400
    billing.tool_result("Bash", {"command": "npm ci"})
    questions.answer(questions.ask("Keep the old export?", session=billing.id, options=["Yes", "No"]).id, "1")
    billing.answers()
    billing.stop()
    capsule = Capsule(
        "Move orders to the new schema",
        "Wrote the migration",
        "Run it on staging",
        "",
        "Doing it in one transaction",
    )
    await Delx(home, Origin("api-server", "orders-v2", "claude-api")).seal(capsule)
    clock.now += 7000
    docs = open_session(home, "docs-site", "codex", "Fix the docs build")
    api = open_session(home, "api-server", "claude", "Plan the orders migration")
    questions.ask("Which date works for the migration?", session=api.id, options=["Friday", "Monday"])
    clock.now += 70
    questions.ask("Which branch gets published?", session=docs.id, options=["main", "release"], expires="+7d")
    questions.note(billing.id, "Leave the tax tables alone")
    fail(docs, "make docs", "make clean docs", "make docs")
    fail(api, "pytest tests/orders")
    with sdk_mailbox() as mailbox:
        fleet.add(Query("LIST_MAIL", watch="support-mail", max_new=2), server=mailbox.url)
        await fleet.news(Query("LIST_MAIL", watch="support-mail"))
        subjects = (
            "Refund for order 1182",
            "Cannot reset my password",
            "Export is empty",
            "Invoice has no VAT",
            "Thanks!",
        )
        mailbox.items += [{"id": f"m{n}", "title": subject} for n, subject in enumerate(subjects, 2)]
        await fleet.news(Query("LIST_MAIL", watch="support-mail"))
    clock.now += 50


async def main() -> None:
    clock = Clock(SAMPLE_NOW)
    home = replace(Home.find(), clock=clock)
    await stage(home, clock)
    for name, (size, keys) in PICTURES.items():
        async with running(home, size=size) as pilot:
            await press(pilot, *keys)
            await pilot.pause(0.1)
            save_png(pilot.app.export_screenshot(), Path(__file__).with_name(f"{name}.png"))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as user:
        for variable in ("NODECODE_HOME", "XDG_CACHE_HOME", "NO_COLOR", "TMUX", "TMUX_PANE"):
            os.environ.pop(variable, None)
        os.environ.update(HOME=user, TZ="UTC")
        time.tzset()
        asyncio.run(main())
