"""Claude Code."""

import json
import re
from pathlib import Path

from tests.clients.drivers.driver import ABILITIES, KEY, Driver
from tests.clients.steps import Call


class Claude(Driver):
    name = "claude"
    package = "@anthropic-ai/claude-code"
    program = "node_modules/@anthropic-ai/claude-code-linux-*/claude"
    can = frozenset(ABILITIES)

    ready_text = "for shortcuts"
    dialog_text = "Do you want to"

    def prepare(self):
        self.variables |= {
            "ANTHROPIC_BASE_URL": self.rig.url,
            "ANTHROPIC_API_KEY": KEY,
            "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC": "1",
            "CLAUDE_CODE_ENABLE_TODO_TOOLS": "1",
        }
        onboarded = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": [KEY]}}
        path = self.write(".claude.json", json.dumps(onboarded))
        state = json.loads(path.read_text())
        state.setdefault("projects", {})[str(self.project)] = {"hasTrustDialogAccepted": True}
        path.write_text(json.dumps(state))

    def headless(self, prompt, *flags):
        return [*self.interactive("--allowedTools", "Bash", *flags), "-p", prompt]

    def interactive(self, *flags):
        return [self.path(), "--permission-mode", "default", *flags]

    def headless_asking(self, prompt):
        return self.interactive("-p", prompt)

    def is_turn(self, body):
        is_summary = "summary of the conversation" in json.dumps(body["messages"][-2:])
        return super().is_turn(body) and not is_summary

    def enter_plan_mode(self):
        self.submit("/plan")
        self.shows("plan mode on")

    def shell(self, step):
        return [Call("Bash", {"command": step.command})]

    def edit(self, step):
        return [Call("Write", {"file_path": str(step.path), "content": step.text})]

    def ours(self, step):
        return [Call(f"mcp__celldeck__{step.tool}", step.arguments)]

    def ask(self, step):
        return [Call("AskUserQuestion", step.as_arguments())]

    def plan(self, step):
        path = re.search(r"/[^ \"]+/\.claude/plans/[\w-]+\.md", self.script.requests[-1])[0]
        Path(path).parent.mkdir(exist_ok=True)
        Path(path).write_text(step.text)
        return [Call("ExitPlanMode", {})]

    def todo(self, step):
        return [Call("TaskCreate", {"subject": item, "description": item}) for item in step.items]

    def subagent(self, step):
        return [
            Call("Agent", {"description": "helper", "prompt": step.task, "subagent_type": "general-purpose"})
        ]


DRIVER = Claude
