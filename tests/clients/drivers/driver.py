"""What every driver has. A driver is one agent: a client's program, in one project's folder."""

import os
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil

from tests.clients.model import PATIENCE
from tests.clients.steps import Call, Parallel, Say
from tests.support import eventually

KEY = "dummy-key"
INSTALLED = Path(
    os.environ.get("CELLDECK_CLIENTS") or f"{tempfile.gettempdir()}/celldeck-clients-{os.getuid()}"
)

ABILITIES = {
    "interactive": "it can be started in tmux, prompted and left",
    "start": "it can be seen before its first prompt",
    "permission": "its permission dialog is listed on the board",
    "answer": "the board can allow and deny that dialog",
    "tool permission": "it asks before it calls a tool of ours that reaches the network",
    "headless asks": "a headless run fires its permission event",
    "always": "it has a rule for allowing a command always",
    "edit": "it asks before an edit",
    "parallel": "it takes several calls in one reply",
    "question": "the board can answer its own questions",
    "several": "such a question can take several choices",
    "plan": "it puts a plan up for approval",
    "todo": "it keeps a to-do list",
    "subagent": "it starts subagents",
    "subagent rows": "its subagents can be told from their parent",
    "background subagent": "it works on while a subagent runs",
    "wake": "it can be woken when it is idle",
    "keep going": "an answer can keep an ending turn going",
    "stop": "its turn can be stopped from outside",
    "compact": "its compactions can be seen",
    "failure": "a turn that the provider failed can be seen",
    "tokens": "it tells its model and its tokens",
    "rounds": "its rounds can be counted",
    "project": "it can be connected for one project alone",
}


class Driver:
    name = ""  # as `celldeck connect` knows it
    package = ""  # on npm
    program = ""  # a pattern for its path, under INSTALLED
    can = frozenset()  # of ABILITIES

    ready_text = ""  # on the screen once it takes a prompt
    dialog_text = ""  # on the screen while a permission dialog is up
    allow_keys = ("Enter",)
    deny_keys = ("Escape",)
    compact_command = "/compact"
    exit_command = "/exit"
    unattended = ()  # flags with which it runs `echo` without asking
    lingers = 0  # seconds for which the client keeps a session after its terminal has gone
    subagent_ending = ()  # the steps by which a subagent finishes, if saying "Done." is not enough

    def __init__(self, rig, project):
        self.rig = rig
        self.user = rig.user
        self.project = project
        self.variables = {}  # its environment, beyond HOME and PATH
        self.terminal = None
        self.script = None  # of the latest prompt

    # What a driver fills in.

    @classmethod
    def install(cls):
        subprocess.run(["npm", "install", "--prefix", INSTALLED, "--ignore-scripts", cls.package], check=True)

    def prepare(self):
        """Points the client at `rig.url`, and leaves what a user's first start would. Runs for each agent."""
        raise NotImplementedError

    def headless(self, prompt, *flags):
        """The command for one turn with no terminal, in which every shell command is allowed."""
        raise NotImplementedError

    def interactive(self, *flags):
        """The command for a session in a terminal, which asks for permission as it does by default."""
        raise NotImplementedError

    def headless_asking(self, prompt):
        """The command for one turn with no terminal and nothing allowed. Only "headless asks" needs it."""
        raise NotImplementedError

    def reply_to(self, step):
        """What the model sends for a whole step."""
        return self.translate(step)

    def translate(self, step):
        """The client's calls for a step, or one `Say`, from the method named after it: shell, edit, ask..."""
        if isinstance(step, Call | Say):
            return [step]
        if isinstance(step, Parallel):
            return [call for part in step.steps for call in self.translate(part)]
        return getattr(self, type(step).__name__.lower())(step)

    def is_turn(self, body):
        """False for a request that the client makes for itself, such as for a title or a summary."""
        return bool(body.get("tools"))

    def guarded_file(self, name):
        """A path that the client asks about before it writes there."""
        return self.project / name

    def clean_up(self):
        """Called once its processes are gone."""

    def pass_first_screens(self):
        self.shows(self.ready_text)

    def enter_plan_mode(self):
        """Called before a prompt whose script has a plan."""

    def enter_question_mode(self):
        """Called before a prompt whose script has a native question."""

    # What a test does with it.

    @classmethod
    def path(cls):
        return next(INSTALLED.glob(cls.program), None)

    def connect(self, *flags):
        self.rig.celldeck("connect", self.name, *flags, cwd=self.project, variables=self.variables)

    def run(self, prompt, *steps, flags=(), command=None, status=0):
        """One headless turn. Gives the text of each request that the model got."""
        self.script = self.rig.model.script(self, prompt, steps)
        ran = self.rig.run(command or self.headless(prompt, *flags), self.project, self.variables)
        print(ran.stdout, ran.stderr)
        assert ran.returncode == status
        return self.script.requests

    def start(self, *flags):
        self.terminal = self.rig.tmux.open(
            self.interactive(*flags), self.project, self.rig.environment | self.variables
        )
        self.pass_first_screens()
        return self

    def prompt(self, text, *steps):
        """Types a prompt, and waits until the model has it. Gives the script that answers it."""
        self.script = self.rig.model.script(self, text, steps)
        self.submit(text)
        self.script.request(0)
        return self.script

    def submit(self, text):
        self.type_in(text)
        time.sleep(0.3)  # Enter that comes with the text is taken for part of a paste
        self.terminal.press("Enter")

    def type_in(self, text):
        before = self.screen().count(text)
        self.terminal.type(text)
        eventually(lambda: self.screen().count(text) > before, PATIENCE)

    def screen(self):
        return self.terminal.screen()

    def shows(self, text):
        self.terminal.shows(text, PATIENCE)

    def has_dialog(self):
        return self.dialog_text in self.screen()

    def wait_for_dialog(self):
        eventually(self.has_dialog, PATIENCE)

    def allow(self):
        """Says yes in the client's own dialog."""
        self._press_in_dialog(self.allow_keys)

    def deny(self):
        self._press_in_dialog(self.deny_keys)

    def escape(self):
        self.terminal.press("Escape")

    def compact(self):
        self.submit(self.compact_command)

    def exit(self):
        self.submit(self.exit_command)
        self.shows("ended with")

    def processes(self):
        """The client's own process, and those of its launcher. What it has started is left out."""
        shell = psutil.Process(int(self.terminal.variable("pane_pid")))
        return shell.children()

    def kill(self):
        for process in self.processes():
            with suppress(psutil.NoSuchProcess):
                process.kill()
        self.shows("ended with")

    def write(self, name, text):
        """Writes a file under HOME, unless an earlier agent has."""
        path = self.user / name
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text)
        return path

    def _press_in_dialog(self, keys):
        self.wait_for_dialog()
        time.sleep(0.5)  # clients ignore a key that comes as the dialog opens
        self.terminal.press(*keys)
