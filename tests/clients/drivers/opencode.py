"""OpenCode."""

import json
import shutil
import subprocess
import time

from tests.clients.drivers.driver import ABILITIES, INSTALLED, KEY, Driver
from tests.clients.steps import Call

FOLDER = INSTALLED / "opencode"
# By default OpenCode asks for almost nothing. These are the rules of a user who wants to be asked.
PERMISSION = {
    "*": "ask",
    "bash": {"*": "ask", "echo *": "allow"},
    **dict.fromkeys(["question", "task", "todowrite"], "allow"),
}


class OpenCode(Driver):
    name = "opencode"
    package = "opencode-ai"
    program = "opencode/node_modules/opencode-linux-*64/bin/opencode"
    can = frozenset(ABILITIES) - {"start", "plan", "background subagent"}

    ready_text = "Ask anything"
    dialog_text = "Permission required"

    @classmethod
    def install(cls):
        packages = [cls.package, "@opencode-ai/plugin"]
        subprocess.run(["npm", "install", "--prefix", FOLDER, "--ignore-scripts", *packages], check=True)

    def prepare(self):
        for switch in ("MODELS_FETCH", "AUTOUPDATE", "LSP_DOWNLOAD", "DEFAULT_PLUGINS"):
            self.variables[f"OPENCODE_DISABLE_{switch}"] = "1"
        provider = {
            "npm": "@ai-sdk/openai-compatible",
            "options": {"baseURL": f"{self.rig.url}/v1", "apiKey": KEY},
            "models": {"scripted": {"limit": {"context": 100_000, "output": 4000}}},
        }
        config = {"provider": {"local": provider}, "model": "local/scripted", "permission": PERMISSION}
        self.write(".config/opencode/opencode.json", json.dumps(config))
        # It installs its plugin package into each of these at its start, which stalls offline.
        for folder in (self.user / ".config/opencode", self.project / ".opencode"):
            folder.mkdir(exist_ok=True)
            if not (folder / "node_modules").exists():
                (folder / "node_modules").symlink_to(FOLDER / "node_modules")
                shutil.copy(FOLDER / "package.json", folder)
                shutil.copy(FOLDER / "package-lock.json", folder)

    def headless(self, prompt, *flags):
        allowing = f"OPENCODE_PERMISSION={json.dumps({'*': 'allow', 'bash': 'allow'})}"
        return ["env", allowing, *self.headless_asking(prompt), *flags]

    def headless_asking(self, prompt):
        return [self.path(), "run", *prompt.split()]  # it puts quotes around a word that has a space

    def interactive(self, *flags):
        return [self.path(), *flags]

    def escape(self):
        super().escape()
        time.sleep(0.5)
        super().escape()  # the first only warns

    def shell(self, step):
        return [Call("bash", {"command": step.command})]

    def edit(self, step):
        return [Call("write", {"filePath": str(step.path), "content": step.text})]

    def ours(self, step):
        return [Call(f"celldeck_{step.tool}", step.arguments)]

    def ask(self, step):
        questions = [
            {
                "question": question.text,
                "header": f"Part {number}",
                "options": [{"label": label, "description": "A choice"} for label in question.options],
                "multiple": question.several,
            }
            for number, question in enumerate(step.questions, 1)
        ]
        return [Call("question", {"questions": questions})]

    def todo(self, step):
        todos = [{"content": item, "status": "pending", "priority": "high"} for item in step.items]
        return [Call("todowrite", {"todos": todos})]

    def subagent(self, step):
        return [Call("task", {"description": "A part", "prompt": step.task, "subagent_type": "general"})]


DRIVER = OpenCode
