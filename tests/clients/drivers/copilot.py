"""GitHub Copilot CLI."""

import json
import subprocess

from tests.clients.drivers.driver import ABILITIES, INSTALLED, Driver
from tests.clients.steps import Call

FOLDER = INSTALLED / "copilot"


class Copilot(Driver):
    name = "copilot"
    package = "@github/copilot"
    program = "copilot/node_modules/@github/copilot-linux-*/copilot"
    can = frozenset(ABILITIES)

    ready_text = "commands"
    dialog_text = "Do you want to"
    unattended = ("--allow-all",)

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
        return [self.path(), *flags]

    def headless_asking(self, prompt):
        return self.interactive("-p", prompt)

    def shell(self, step):
        return [Call("bash", {"command": step.command, "description": "A step"})]

    def edit(self, step):
        return [Call("create", {"path": str(step.path), "file_text": step.text})]

    def ours(self, step):
        return [Call(f"celldeck-{step.tool}", step.arguments)]


DRIVER = Copilot
