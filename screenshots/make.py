"""Makes the pictures in this folder from the real app: python -m screenshots.make

Needs the dev extra and the DejaVu Sans Mono font. The agents are made up; the cells are real.
"""

import asyncio
import os
import re
import tempfile
import time
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

import resvg_py

from cells.delx import Capsule, Delx, Origin
from cells.governor import Governor, ToolResult
from cells.home import Home
from cells.nachos import Memory
from cells.questions import Questions
from tests.support import SAMPLE_NOW, Clock
from tests.support.agents import FakeAgent, fake_agent, run_tool
from tests.support.pilot import press, running

PICTURES = {
    "console": ((140, 36), ()),
    "editor": ((140, 36), ("f2", "j", "e")),
    "packet": ((140, 36), ("f3", "enter")),
    "narrow": ((80, 24), ("j",)),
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
    ("project/api", "Orders migration", "Postgres 16; migrations live in db/migrations."),
    ("project/docs", "Theme", "The theme is vendored: do not upgrade it."),
)
STEPS = (
    ("Find why the login loops", "completed"),
    ("Store the reset time", "completed"),
    ("Migrate staging", "in_progress"),
    ("Run the tests", "pending"),
)
OPTIONS = (
    {"label": "Per user", "description": "Fair behind a shared address, but needs a login"},
    {"label": "Per IP", "description": "Covers anonymous calls too"},
)
PROMPT_EVENTS = {
    "claude": "claude/UserPromptSubmit",
    "codex": "codex/UserPromptSubmit",
    "gemini": "gemini/BeforeAgent",
}


def save_png(svg: str, path: Path) -> None:
    svg = re.sub(r"@font-face\s*\{.*?\}", "", svg, flags=re.S).replace("Fira Code", "DejaVu Sans Mono")
    svg = svg.replace("font-family: arial", "font-family: DejaVu Sans")
    path.write_bytes(bytes(resvg_py.svg_to_bytes(svg_string=svg)))


def start_agent(stack: ExitStack, home: Home, client: str, place: str, prompt: str) -> FakeAgent:
    project, _, branch = place.partition("/")
    git = Path.home() / "code" / project / ".git"
    git.mkdir(parents=True)
    (git / "HEAD").write_text(f"ref: refs/heads/{branch or 'main'}\n")
    facts = {"cwd": str(git.parent), "transcript_path": str(Path.home() / f"{project}.jsonl"), "model": ""}
    agent = stack.enter_context(fake_agent(home, project, **facts))
    agent.send(PROMPT_EVENTS[client], prompt=prompt)
    return agent


def finish_call(agent: FakeAgent, tool: str, **arguments: object) -> None:
    call = {"tool_name": tool, "tool_input": arguments, "tool_use_id": repr(arguments), "tool_response": "ok"}
    agent.send("claude/PostToolBatch", tool_calls=[call])


async def stage_the_past(home: Home) -> None:
    for category, title, body in ENTRIES:
        Memory(home).put(title, body, category=category)
    capsule = Capsule(
        "Move orders to the new schema", "Wrote the migration", "Run it on staging", "", "One transaction"
    )
    await Delx(home, Origin("api", "orders-v2", "earlier")).seal(capsule)


def stage_agents(stack: ExitStack, home: Home, clock: Clock) -> None:
    web = start_agent(stack, home, "codex", "web", "The dark theme hides the save button")
    web.send("codex/Stop", last_assistant_message="The button shows again.\n\nShall I open the PR?")
    clock.now += 120
    shop = start_agent(stack, home, "claude", "shop/fix-login", "Fix the login loop after a password reset")
    billing = start_agent(stack, home, "claude", "billing/refunds", "Add partial refunds to the checkout")
    run_tool(billing, Path.home(), "pytest -x tests/test_refunds.py")
    api = start_agent(stack, home, "claude", "api/paging", "Page the orders list")
    docs = start_agent(stack, home, "gemini", "docs", "Fix the docs build")
    Questions(home).ask("Which branch gets published?", session=docs.session, options=["main", "release"])
    failure = "error: no module named 'theme'"
    for command in ("make docs", "make clean docs", "make docs"):
        Governor(home).observe(docs.session, ToolResult("Bash", {"command": command}, failure, True))
    finish_call(shop, "Grep", pattern="password_reset")
    clock.now += 60
    finish_call(shop, "Edit", file_path="src/auth/session.ts")
    finish_call(shop, "TodoWrite", todos=[{"content": step, "status": status} for step, status in STEPS])
    command = {
        "command": "npm run migrate -- --env staging",
        "description": "Add a column for the reset time",
    }
    shop.ask("claude/PermissionRequest.bash-rule", tool_input=command)
    clock.now += 23
    question = {"question": "Limit per user or per IP?", "options": OPTIONS}
    api.ask("claude/PermissionRequest.ask-user-question", tool_input={"questions": [question]})
    clock.now += 8


async def main() -> None:
    clock = Clock(SAMPLE_NOW - 7400)
    home = replace(Home.find(), clock=clock)
    await stage_the_past(home)
    clock.now = SAMPLE_NOW - 250
    with ExitStack() as stack:
        stage_agents(stack, home, clock)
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
