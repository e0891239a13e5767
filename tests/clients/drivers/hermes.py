"""Hermes Agent."""

import subprocess
import sys

from tests.clients.drivers.driver import INSTALLED, KEY, Driver
from tests.clients.steps import Call

FOLDER = INSTALLED / "hermes"
CONFIG = """\
model:
  provider: custom
  default: scripted
  base_url: {url}/v1
  api_key: {key}
  context_length: 200000
security:
  tirith_enabled: false
  allow_lazy_installs: false
approvals:
  mode: manual
"""
# Hermes asks only about a command that looks dangerous.
DANGER = "rm -rf ./scratch"


class Hermes(Driver):
    name = "hermes"
    package = "hermes-agent[mcp]"  # on PyPI
    program = "hermes/bin/hermes"
    can = frozenset(
        {"interactive", "permission", "answer", "always", "parallel", "todo", "subagent rows"}
        | {"wake", "stop", "failure", "tokens", "rounds", "background subagent"}
    )

    ready_text = "❯"
    dialog_text = "Allow once"
    deny_keys = ("C-c",)
    compact_command = "/compress"

    @classmethod
    def install(cls):
        subprocess.run([sys.executable, "-m", "venv", FOLDER], check=True)
        subprocess.run([FOLDER / "bin/pip", "install", "--quiet", cls.package], check=True)

    def prepare(self):
        self.write(".hermes/config.yaml", CONFIG.format(url=self.rig.url, key=KEY))

    def headless(self, prompt, *flags):
        return [self.path(), "chat", "--yolo", *flags, "-Q", "-q", prompt]

    def interactive(self, *flags):
        return [self.path(), *flags]

    def escape(self):
        self.terminal.press("C-c")

    def shell(self, step):
        if step.asks:
            return [Call("terminal", {"command": f"{step.command}; {DANGER}"})]
        return [Call("terminal", {"command": step.command})]

    def edit(self, step):
        return [Call("write_file", {"path": str(step.path), "content": step.text})]

    def ours(self, step):
        return [Call(f"mcp__celldeck__{step.tool}", step.arguments)]

    def ask(self, step):
        return [Call("clarify", {"question": each.text, "choices": each.options}) for each in step.questions]

    def todo(self, step):
        todos = [{"id": item, "content": item, "status": "pending"} for item in step.items]
        return [Call("todo", {"todos": todos})]

    def subagent(self, step):
        return [Call("delegate_task", {"goal": step.task})]


DRIVER = Hermes
