"""Codex. In a terminal it runs on its shared daemon, as it does for a user.

Its default model calls tools from a script. With CELLDECK_CODEX_MODEL set, to a name that Codex does not know
such as "m", the scenarios run with the direct calls of older models.
"""

import json
import os
import shutil
import time

from tests.clients.drivers.driver import ABILITIES, KEY, Driver
from tests.clients.model import PATIENCE
from tests.clients.steps import Call, Say
from tests.support import eventually

CONFIG = """\
model_provider = "scripted"
check_for_update_on_startup = false

[model_providers.scripted]
name = "scripted"
base_url = "{url}/v1"
env_key = "MODEL_KEY"
wire_api = "responses"

[sandbox_workspace_write]
exclude_slash_tmp = true

[tools.update_plan]
enabled = true
"""
TRUST_HOOKS = "Trust all and continue"
OTHER_MODEL = os.environ.get("CELLDECK_CODEX_MODEL", "")
SCRIPTED_TOOLS = ("", "mcp__celldeck", "message_user")  # by namespace


class Codex(Driver):
    name = "codex"
    package = "@openai/codex"
    program = "node_modules/.bin/codex"
    can = frozenset(ABILITIES) - {"several", "headless asks"}

    ready_text = " · ~/"
    dialog_text = "Would you like to"
    exit_command = "/quit"
    lingers = 65
    trusts_hooks = True

    def prepare(self):
        self.variables["MODEL_KEY"] = KEY
        model = f'model = "{OTHER_MODEL}"\n' if OTHER_MODEL else ""
        path = self.write(".codex/config.toml", model + CONFIG.format(url=self.rig.url))
        trusted = f'\n[projects."{self.project}"]\ntrust_level = "trusted"\n'
        if trusted not in path.read_text():
            path.write_text(path.read_text() + trusted)

    def headless(self, prompt, *flags):
        usual = ["--skip-git-repo-check", "-s", "workspace-write", "--dangerously-bypass-hook-trust"]
        return [self.path(), "exec", *usual, *flags, prompt]

    def interactive(self, *flags):
        return [self.path(), *flags]

    def pass_first_screens(self):
        """The prompt box shows before the daemon is up, and the review of hooks after it."""
        eventually(lambda: TRUST_HOOKS in self.screen() or self.ready_text in self.screen(), PATIENCE)
        if TRUST_HOOKS in self.screen():
            time.sleep(0.5)
            self._review_hooks()
        self.shows(self.ready_text)

    def _review_hooks(self):
        if not self.trusts_hooks:
            self.escape()
            return
        self.terminal.press("Down")
        self.shows(f"› 2. {TRUST_HOOKS}")
        self.terminal.press("Enter")

    def enter_plan_mode(self):
        self.submit("/plan")
        self.shows("Plan mode")

    enter_question_mode = enter_plan_mode  # the tool is offered nowhere else

    def guarded_file(self, name):
        return self.user / name  # outside the project, which its sandbox may write

    def clean_up(self):
        shutil.rmtree(self.user / ".codex/packages", ignore_errors=True)  # the daemon's copy, 400 MB
        socket = (self.user / ".codex/app-server-control/app-server-control.sock").resolve()
        # A link leads out of HOME, to the temporary folder.
        for path in socket.parent.glob(f"{socket.name}*"):
            path.unlink()

    def processes(self):
        (launcher,) = super().processes()
        return [*launcher.children(), launcher]

    def is_turn(self, body):
        about = json.loads(body["client_metadata"]["x-codex-turn-metadata"])
        return about["request_kind"] == "turn" and about.get("thread_source") != "thread_title"

    def reply_to(self, step):
        calls = super().reply_to(step)
        if OTHER_MODEL or isinstance(step, Call | Say) or isinstance(calls[0], Say):
            return calls
        if calls[0].namespace not in SCRIPTED_TOOLS:
            return calls
        started = ", ".join(map(_in_a_script, calls))
        if len(calls) > 1:
            started = f"Promise.allSettled([{started}])"  # a denial throws, and must not drop the others
        return [Call("exec", f"text(await {started});")]

    def shell(self, step):
        arguments = {"cmd": step.command, "yield_time_ms": 30_000}
        if step.asks:
            arguments |= {"sandbox_permissions": "require_escalated", "justification": "May I?"}
        return [Call("exec_command", arguments)]

    def edit(self, step):
        lines = "".join(f"+{line}\n" for line in step.text.splitlines())
        patch = f"*** Begin Patch\n*** Add File: {step.path}\n{lines}*** End Patch"
        if not OTHER_MODEL:
            return [Call("apply_patch", patch)]
        return [Call("exec_command", {"cmd": f"apply_patch <<'END'\n{patch}\nEND"})]

    def ours(self, step):
        return [Call(step.tool, step.arguments, "mcp__celldeck")]

    def ask(self, step):
        questions = [
            {
                "id": f"part_{number}",
                "header": f"Part {number}",
                "question": question.text,
                "options": [{"label": label, "description": "A choice"} for label in question.options],
            }
            for number, question in enumerate(step.questions, 1)
        ]
        return [Call("request_user_input", {"questions": questions}, "message_user")]

    def plan(self, step):
        return [Say(f"<proposed_plan>\n{step.text}\n</proposed_plan>")]

    def todo(self, step):
        return [Call("update_plan", {"plan": [{"step": item, "status": "pending"} for item in step.items]})]

    def subagent(self, step):
        if OTHER_MODEL:
            return [Call("spawn_agent", {"message": step.task}, "multi_agent_v1")]
        arguments = {"task_name": "part", "message": step.task, "fork_turns": "none"}
        return [Call("spawn_agent", arguments, "collaboration")]


def _in_a_script(call):
    name = "__".join(filter(None, (call.namespace, call.name)))
    return f"tools.{name}({json.dumps(call.arguments)})"


DRIVER = Codex
