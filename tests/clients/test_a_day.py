"""Six real agents work on two repositories and a worktree, and are supervised from the console alone."""

import time

import pytest

from tests.clients.model import PATIENCE
from tests.clients.steps import Ask, Edit, Fail, Ours, Plan, Question, Say, Shell, Todo
from tests.support import eventually

pytestmark = pytest.mark.clients

GUARD_SECONDS = 1.0
ASK_LATER = {"action": "request", "question": "Which branch gets published?", "options": ["main", "stable"]}


class Operator:
    """Has the console's screen and keys, and nothing else. Prints each screen that it acts on."""

    def __init__(self, rig, size):
        self.console = rig.console()
        self.console.tmux("resize-window", "-t", self.console.pane, "-x", size[0], "-y", size[1])

    def sees(self, *texts):
        for text in texts:
            self.console.shows(text, PATIENCE)
        print(self.console.screen())

    def selected_row(self):
        """In the pane at the top left, which is the only one on a narrow screen."""
        rows = [line for line in self.console.screen().splitlines() if "▌" in line[:3]]
        return "".join(rows[:1]).split("││")[0]

    def goes_to_wait(self, text):
        def is_there():
            self.console.press("b")
            time.sleep(0.5)
            return text in self.selected_row()

        eventually(is_there, PATIENCE)
        time.sleep(GUARD_SECONDS)
        self.sees(text)

    def presses(self, key):
        self.console.press(key)
        time.sleep(GUARD_SECONDS)

    def writes(self, text):
        self.presses("a")
        self.console.type(text)
        self.sees(text)
        self.presses("Enter")


def make_repositories(rig):
    def git(*arguments):
        ran = rig.run(["git", "-c", "user.name=dev", "-c", "user.email=dev@example.org", *arguments])
        assert ran.returncode == 0, ran.stderr

    for name in ("shop", "api"):
        git("init", "-b", "main", name)
        git("-C", name, "commit", "--allow-empty", "-m", "Start")
    git("-C", "shop", "worktree", "add", "-b", "fix-login", "../shop-fix")


@pytest.mark.parametrize("size", [(160, 48), (80, 24)], ids=["wide", "narrow"])
def test_a_day_with_six_agents(rig, size):
    make_repositories(rig)
    places = [("claude", "shop-fix"), ("claude", "shop"), ("codex", "api")]
    places += [("gemini", "api"), ("opencode", "shop"), ("qwen", "api")]
    agents = [rig.agent(name, project) for name, project in places]
    fixer, planner, asker, looper, failer, deferrer = agents
    for agent in agents:
        agent.connect()
    for agent in agents:
        agent.start(*(agent.unattended if agent is looper else ()))
    operator = Operator(rig, size)

    fixing = fixer.prompt(
        "Fix the login loop",
        Todo(["Migrate staging", "Note the fix"]),
        Shell("touch migrated", asks=True),
        Edit(fixer.project / "fix.txt", "reset the session\n"),
        Say("The loop is gone. \n\nShall I open the PR?"),
        Say("The PR is open."),
    )
    planner.enter_plan_mode()
    planning = planner.prompt(
        "Plan the refunds",
        Plan("# Refunds\n1. Add the table"),
        Shell("touch dropped", asks=True),
        Say("Kept."),
    )
    asker.enter_question_mode()
    asking = asker.prompt("Limit the rate", Ask([Question("Per user or per IP?", ("By login", "By origin"))]))
    retries = [Shell("ls no-theme", first=lambda: time.sleep(2)) for _ in range(200)]
    looping = looper.prompt("Build the docs", *retries)
    failing = failer.prompt("Add a dark theme", Fail(), Say("The theme is in."))
    deferring = deferrer.prompt("Publish the guide", Ours("deferred_questions", ASK_LATER), Say("I asked."))

    operator.sees("3 blocked", "1 stuck")
    operator.presses("F6")
    operator.sees("STUCK", "shop/fix-login", "gemini", "opencode")
    operator.presses("F3")
    operator.presses("x")
    operator.sees("Stop")
    operator.presses("y")
    operator.presses("F6")
    operator.sees("STUCK and idle")

    operator.goes_to_wait("touch migrated")
    operator.presses("1")
    operator.goes_to_wait("Per user or per IP?")
    operator.presses("2")
    assert asking.request(1).count("By origin") > asking.request(1).count("By login")
    operator.goes_to_wait("Refunds")
    operator.presses("1")
    operator.goes_to_wait("fix.txt")
    operator.sees("+reset the session")
    operator.presses("1")
    operator.goes_to_wait("touch dropped")
    operator.writes("Keep the old table")
    planning.hears("Keep the old table")
    operator.goes_to_wait("out of order")
    operator.writes("Try once more")
    failing.hears("Try once more")
    operator.goes_to_wait("gets published")
    operator.presses("2")
    deferring.hears("The operator answered: stable")
    operator.goes_to_wait("open the PR?")
    operator.writes("Yes please")
    fixing.hears("Yes please")
    operator.sees("The PR is open.", "The theme is in.")

    fixer.prompt("Tidy up", Say("It is tidy."))
    operator.sees("It is tidy.")
    fixer.compact()
    operator.goes_to_wait("It is tidy.")
    operator.presses("F6")
    operator.sees("Agents")
    rig.until(lambda: [row["state"] for row in rig.json("sessions")], (["idle"] * 6).__eq__)
    assert len(looping.requests) < len(retries)
    assert sorted(path.name for path in fixer.project.glob("[!.]*")) == ["fix.txt", "migrated"]
    assert not (planner.project / "dropped").exists()
    assert "fault" not in operator.console.screen()
