"""What the stand-in agents do with their first prompt. Each function gives the turn's last message."""

from console.demo.stand_in import StandIn

LOGIN_STEPS = ("Find why the login loops", "Store the reset time", "Migrate staging", "Run the tests")
REFUND_STEPS = ("Read the checkout", "Add partial refunds", "Cover them with tests", "Update the API docs")


def fix_the_login(agent: StandIn) -> str:
    agent.call("Grep", {"pattern": "password_reset"})
    agent.call("Edit", {"file_path": "src/auth/session.ts"})
    agent.plan(LOGIN_STEPS, done=2)
    command = "npm run migrate -- --env staging"
    if not agent.run_if_allowed(command, "Add the column for the reset time", "npm run *", seconds=3):
        return "I left staging alone. The fix is in src/auth/session.ts, and needs that migration."
    agent.plan(LOGIN_STEPS, done=3)
    agent.run("npm test", 5)
    agent.plan(LOGIN_STEPS, done=4)
    return "The login no longer loops after a password reset.\n\nDo you want me to open the PR?"


def add_refunds(agent: StandIn) -> str:
    agent.call("Read", {"file_path": "billing/checkout.py"})
    agent.plan(REFUND_STEPS, done=1)
    agent.send("SubagentStart", agent_id="explorer", agent_type="Explore")
    for search in ("rg -l charge_id", "rg -n 'def capture'", "git log -5 billing/"):
        agent.run(search, 5, subagent="explorer")
    agent.send("SubagentStop", agent_id="explorer")
    for part in ("refunds", "invoices", "taxes", "webhooks", "exports", "receipts"):
        agent.call("Edit", {"file_path": f"billing/{part}.py"}, 2)
        agent.run(f"pytest -x tests/test_{part}.py", 8)
    agent.plan(REFUND_STEPS, done=3)
    agent.call("Edit", {"file_path": "docs/api.md"}, 3)
    agent.plan(REFUND_STEPS, done=4)
    return "Partial refunds are in, with tests and docs."


def mend_the_theme(agent: StandIn) -> str:
    agent.call("Edit", {"file_path": "styles/dark.css"})
    agent.run("npx playwright test theme", 6)
    return "The save button shows in the dark theme again.\n\nShall I check the other buttons too?"
