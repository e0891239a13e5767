"""Qwen Code."""

import json
import os
import subprocess
import time

from tests.clients.drivers.driver import ABILITIES, INSTALLED, KEY, Driver
from tests.clients.steps import Call

FOLDER = INSTALLED / "qwen"
NODE = FOLDER / "node/bin"  # it needs Node 22; on an older one, npm takes an old release in silence

SETTINGS = {
    "security": {"auth": {"selectedType": "openai"}, "folderTrust": {"enabled": True}},
    "general": {"enableAutoUpdate": False},
    "tools": {"todoWrite": {"enabled": True}, "visible": ["agent", "todo_write"]},
    "permissions": {"allow": ["agent"]},
    "memory": {"enableManagedAutoMemory": False},
    "privacy": {"usageStatisticsEnabled": False},
}


class Qwen(Driver):
    name = "qwen"
    package = "@qwen-code/qwen-code"
    program = "qwen/node_modules/.bin/qwen"
    can = frozenset(ABILITIES)

    ready_text = "Type your message"
    dialog_text = "Yes, allow once"
    allow_keys = ("1",)
    compact_command = "/compress"
    exit_command = "/quit"
    unattended = ("--approval-mode", "yolo")

    @classmethod
    def install(cls):
        node = ["micromamba", "create", "-y", "-p", NODE.parent, "-c", "conda-forge", "nodejs=22"]
        subprocess.run(node, check=True)
        variables = os.environ | {"PATH": f"{NODE}:{os.environ['PATH']}"}
        command = ["npm", "install", "--prefix", FOLDER, "--ignore-scripts", cls.package]
        subprocess.run(command, check=True, env=variables)

    def prepare(self):
        self.variables |= {
            "PATH": f"{NODE}:{self.rig.environment['PATH']}",
            "OPENAI_BASE_URL": f"{self.rig.url}/v1",
            "OPENAI_API_KEY": KEY,
            "OPENAI_MODEL": "scripted",
            "NODE_COMPILE_CACHE": str(FOLDER / "compiled"),
        }
        self.write(".qwen/settings.json", json.dumps(SETTINGS))
        self.write(".qwen/trustedFolders.json", json.dumps({str(self.user): "TRUST_FOLDER"}))

    def headless(self, prompt, *flags):
        return [self.path(), *self.unattended, *flags, "-p", prompt]

    def interactive(self, *flags):
        if "--approval-mode" not in flags:
            flags = ("--approval-mode", "default", *flags)
        return [self.path(), *flags]

    def headless_asking(self, prompt):
        return self.interactive("-p", prompt)

    def is_turn(self, body):
        return super().is_turn(body) and "[SUGGESTION MODE" not in json.dumps(body["messages"][-1])

    def pass_first_screens(self):
        """It takes a prompt before its MCP servers have started, and that turn lacks their tools."""
        super().pass_first_screens()
        time.sleep(3)

    def connect(self, *flags):
        super().connect(*flags)
        if "--project" in flags:
            self.rig.run([self.path(), "mcp", "approve", "celldeck"], self.project, self.variables)

    def enter_plan_mode(self):
        self.submit("/plan")
        self.shows("plan mode")

    def shell(self, step):
        return [Call("run_shell_command", {"command": step.command, "is_background": False})]

    def edit(self, step):
        return [Call("write_file", {"file_path": str(step.path), "content": step.text})]

    def ours(self, step):
        return [Call(f"mcp__celldeck__{step.tool}", step.arguments)]

    def ask(self, step):
        return [Call("ask_user_question", step.as_arguments())]

    def plan(self, step):
        return [Call("exit_plan_mode", {"plan": step.text})]

    def todo(self, step):
        todos = [{"id": item, "content": item, "status": "pending"} for item in step.items]
        return [Call("todo_write", {"todos": todos})]

    def subagent(self, step):
        """One in the background never shows a dialog."""
        asks = any(getattr(each, "asks", False) for each in step.steps)
        arguments = {"description": "helper", "prompt": step.task, "subagent_type": "general-purpose"}
        return [Call("agent", arguments | {"run_in_background": not asks})]


DRIVER = Qwen
