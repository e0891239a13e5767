"""Gemini CLI."""

import json

from tests.clients.drivers.driver import ABILITIES, KEY, Driver
from tests.clients.steps import Call

ALLOW_TODOS = '[[rule]]\ntoolName = "write_todos"\ndecision = "allow"\npriority = 100\n'


class Gemini(Driver):
    name = "gemini"
    package = "@google/gemini-cli"
    program = "node_modules/.bin/gemini"
    can = frozenset(ABILITIES) - {"compact", "subagent rows", "headless asks"}

    ready_text = "Type your message"
    dialog_text = "Allow once"
    allow_keys = ("1",)
    compact_command = "/compress"
    exit_command = "/quit"
    unattended = ("--approval-mode", "yolo")
    subagent_ending = (Call("complete_task", {"result": {"response": "Done."}}),)

    def prepare(self):
        self.variables |= {
            "GOOGLE_GEMINI_BASE_URL": self.rig.url,
            "GEMINI_API_KEY": KEY,
            "GEMINI_CLI_TRUST_WORKSPACE": "true",
        }
        self.write(
            ".gemini/settings.json", json.dumps({"security": {"auth": {"selectedType": "gemini-api-key"}}})
        )
        self.write(".gemini/policies/todos.toml", ALLOW_TODOS)

    def headless(self, prompt, *flags):
        return self.interactive("--approval-mode", "yolo", *flags, "-p", prompt)

    def interactive(self, *flags):
        return [self.path(), "--skip-trust", "-m", "gemini-2.5-flash", *flags]

    def type_in(self, text):
        super().type_in(text)
        if text.startswith("/"):
            self.shows(f"\n {text[1:]} ")  # Enter is ignored until the list of commands shows

    def enter_plan_mode(self):
        self.submit("/plan")
        self.shows("Plan Mode")

    def processes(self):
        (launcher,) = super().processes()
        relaunched = [child for child in launcher.children() if str(self.path()) in child.cmdline()]
        return [*relaunched, launcher]

    def shell(self, step):
        return [Call("run_shell_command", {"command": step.command})]

    def edit(self, step):
        return [Call("write_file", {"file_path": str(step.path), "content": step.text})]

    def ours(self, step):
        return [Call(f"mcp_celldeck_{step.tool}", step.arguments)]

    def ask(self, step):
        return [Call("ask_user", step.as_arguments(type="choice"))]

    def plan(self, step):
        return [
            Call("write_file", {"file_path": "plan.md", "content": step.text}),
            Call("exit_plan_mode", {"plan_filename": "plan.md", "wait_for_previous": True}),
        ]

    def todo(self, step):
        return [
            Call(
                "write_todos", {"todos": [{"description": item, "status": "pending"} for item in step.items]}
            )
        ]

    def subagent(self, step):
        return [Call("invoke_agent", {"agent_name": "generalist", "prompt": step.task})]


DRIVER = Gemini
