"""GitHub Copilot CLI."""

import json
import subprocess
import time

from cells.agent.tool_names import DELX_HOME_TOOLS, LOCAL_TOOLS
from tests.clients.drivers.driver import ABILITIES, INSTALLED, Driver
from tests.clients.steps import Call

FOLDER = INSTALLED / "copilot"


class Copilot(Driver):
    name = "copilot"
    package = "@github/copilot"
    program = "copilot/node_modules/@github/copilot-linux-*/copilot"
    can = frozenset(ABILITIES) - {"start", "todo"}

    ready_text = "? help"
    dialog_text = "Do you want to"
    unattended = ("--allow-all",)
    allowed_tools = (*LOCAL_TOOLS, *DELX_HOME_TOOLS)  # `connect` can allow none, so its user must

    @classmethod
    def install(cls):
        subprocess.run(["npm", "install", "--prefix", FOLDER, "--ignore-scripts", cls.package], check=True)

    def prepare(self):
        self.variables |= {
            "COPILOT_OFFLINE": "true",
            "COPILOT_AUTO_UPDATE": "false",
            "COPILOT_PROVIDER_BASE_URL": f"{self.rig.url}/v1",
            "COPILOT_MODEL": "scripted",
            "COPILOT_PKG_CACHE_HOME": str(FOLDER / "unpacked"),  # or it unpacks 235 MB into each HOME
        }
        self.write(".copilot/config.json", json.dumps({"trustedFolders": [str(self.user)]}))

    def headless(self, prompt, *flags):
        return self.interactive(*self.unattended, *flags, "-p", prompt)

    def interactive(self, *flags):
        return [self.path(), *(f"--allow-tool=celldeck({tool})" for tool in self.allowed_tools), *flags]

    def headless_asking(self, prompt):
        return self.interactive("-p", prompt)

    def enter_plan_mode(self):
        self.submit("/plan")
        self.shows("Execution mode: Plan")

    def allow(self):
        """A command that names a path outside the project asks about that path first."""
        self.wait_for_dialog()
        if "Do you want to allow this?" in self.screen():
            super().allow()
            self.shows("Do you want to run")
        super().allow()

    def escape(self):
        """It takes two to interrupt a turn."""
        super().escape()
        time.sleep(0.2)
        super().escape()

    def shell(self, step):
        return [Call("bash", {"command": step.command, "description": "A step"})]

    def edit(self, step):
        return [Call("create", {"path": str(step.path), "file_text": step.text})]

    def ours(self, step):
        return [Call(f"celldeck-{step.tool}", step.arguments)]

    def ask(self, step):
        fields = {}
        for number, question in enumerate(step.questions):
            field = {"type": "string", "enum": list(question.options)}
            if question.several:
                field = {"type": "array", "items": field}
            fields[f"field{number}"] = field | {"title": question.text}
        return [
            Call("ask_user", {"message": "I need to know more", "requestedSchema": {"properties": fields}})
        ]

    def plan(self, step):
        return [Call("exit_plan_mode", {"summary": step.text})]

    def subagent(self, step):
        helper = {"name": "helper", "description": "A part", "agent_type": "general-purpose"}
        return [Call("task", helper | {"prompt": step.task, "mode": "background"})]


DRIVER = Copilot
