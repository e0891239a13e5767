import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.clients.models import ScriptedModel
from tests.support import CELLDECK
from tests.support.loopback import serving

KEY = "dummy-key"


class RealClient:
    """An installed copy of a client, with a scratch HOME, an empty environment and a scripted model."""

    def __init__(self, name, home, user, model, port):
        self.name, self.home, self.user, self.model = name, home, user, model
        self.project = user / "shop"
        self.project.mkdir()
        modules, url = Path(os.environ["CELLDECK_CLIENTS"], "node_modules"), f"http://127.0.0.1:{port}"
        self.environment = {"HOME": str(user), "PATH": f"{Path(shutil.which('node')).parent}:/usr/bin:/bin"}
        if name == "claude":
            self.environment |= {"ANTHROPIC_BASE_URL": url, "ANTHROPIC_API_KEY": KEY}
            self.environment["CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC"] = "1"
            program = next(modules.glob("@anthropic-ai/claude-code-linux-*/claude"))
            self.command = [program, "--permission-mode", "default", "--allowedTools", "Bash"]
            self.headless = ["-p"]
        elif name == "codex":
            provider = f'name = "s"\nbase_url = "{url}/v1"\nenv_key = "MODEL_KEY"\nwire_api = "responses"\n'
            self._write(
                ".codex/config.toml", f'model = "m"\nmodel_provider = "s"\n\n[model_providers.s]\n{provider}'
            )
            self.environment["MODEL_KEY"] = KEY
            self.command = [modules / ".bin/codex", "exec", "--skip-git-repo-check", "-s", "workspace-write"]
            self.headless = ["--dangerously-bypass-hook-trust"]
            self.interactive = [self.command[0], *self.headless]
        else:
            self._write(
                ".gemini/settings.json",
                json.dumps({"security": {"auth": {"selectedType": "gemini-api-key"}}}),
            )
            self.environment |= {
                "GOOGLE_GEMINI_BASE_URL": url,
                "GEMINI_API_KEY": KEY,
                "GEMINI_CLI_TRUST_WORKSPACE": "true",
            }
            self.command = [modules / ".bin/gemini", "--skip-trust", "-m", "gemini-2.5-flash"]
            self.headless = ["--approval-mode", "yolo", "-p"]
            self.interactive = [*self.command, "-i"]

    def trust_project(self):
        """What a user's first interactive start leaves behind."""
        if self.name == "claude":
            onboarded = {"hasCompletedOnboarding": True, "customApiKeyResponses": {"approved": [KEY]}}
            trusted = {"projects": {str(self.project): {"hasTrustDialogAccepted": True}}}
            self._write(".claude.json", json.dumps(onboarded | trusted))
        elif self.name == "codex":
            with (self.user / ".codex/config.toml").open("a") as config:
                config.write(f'\n[projects."{self.project}"]\ntrust_level = "trusted"\n')

    def connect(self, *flags):
        self._run([CELLDECK, "--home", self.home.root, "connect", self.name, *flags])

    def run(self, prompt, *steps, flags=None, status=0):
        """Gives the text of each request that the model got."""
        self.model.steps, self.model.requests = steps, []
        self._run([*self.command, *(flags or self.headless), prompt], status)
        return self.model.requests

    def _run(self, command, status=0):
        ran = subprocess.run(
            command,
            cwd=self.project,
            env=self.environment,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=120,
        )
        print(ran.stdout, ran.stderr)
        assert ran.returncode == status

    def _write(self, name, text):
        (self.user / name).parent.mkdir(exist_ok=True)
        (self.user / name).write_text(text)


@pytest.fixture(params=["claude", "codex", "gemini"])
def client(request, home, scratch_user):
    routes = [
        line for line in Path("/proc/net/route").read_text().splitlines()[1:] if not line.startswith("lo")
    ]
    assert not routes, "real clients run only with no network: use tests/clients/run"
    model = ScriptedModel()
    with serving(model) as port:
        yield RealClient(request.param, home, scratch_user, model, port)
