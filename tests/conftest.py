import os
import shutil
import socket
import time
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import HealthCheck, settings

from cells.home import Home
from console.cli.root import celldeck
from tests.support import FIXTURES, Clock, configure

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.register_profile("long", settings.get_profile("seeded"), max_examples=3000)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "seeded"))

AMBIENT = (
    "NODECODE_",
    "CLAUDE_",
    "CODEX_",
    "COPILOT_",
    "GEMINI_",
    "HERMES_",
    "OPENCODE_",
    "QWEN_",
    "TMUX",
    "XDG_",
    "NO_COLOR",
    "EDITOR",
    "VISUAL",
    "COLORTERM",
)


@pytest.fixture(autouse=True)
def scratch_user(tmp_path_factory, monkeypatch):
    """Every test is a new user: its own HOME, and none of this machine's agent settings."""
    for name in list(os.environ):
        if name.startswith(AMBIENT) or name.lower().endswith("_proxy"):
            monkeypatch.delenv(name)
    user = tmp_path_factory.mktemp("user")
    monkeypatch.setenv("HOME", str(user))
    monkeypatch.setenv("SSH_CONNECTION", "a test")  # or copying would fill the clipboard of a Mac
    return user


@pytest.fixture(autouse=True)
def loopback_only(monkeypatch):
    lookup = socket.getaddrinfo

    def guarded(host, *arguments, **options):
        name = host.decode() if isinstance(host, bytes) else host
        assert name in (None, "localhost", "::1") or name.startswith("127."), f"a test tried to reach {name}"
        return lookup(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", guarded)


@pytest.fixture
def quick_keys(monkeypatch):
    """Typing into an agent does not wait for its screen to change."""
    monkeypatch.setattr("cells.agent.clients.shared.keyboard.SHOWS_WITHIN", 0)
    monkeypatch.setattr("cells.agent.clients.shared.keyboard.AFTER_A_PASTE", 0)


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture
def home(tmp_path):
    """A home that does not exist yet, with a space in its path, on the real clock."""
    return Home(tmp_path / "my home")


@pytest.fixture
def sample(tmp_path, clock):
    """A copy of the sample home, on a clock that stands shortly after its last event."""
    return Home(Path(shutil.copytree(FIXTURES / "sample-home", tmp_path / "sample")), clock=clock)


@pytest.fixture
def cli():
    """Run `celldeck --home HOME ...` in this process. Gives click's result."""

    def run(home, *arguments, input=None):
        return CliRunner().invoke(
            celldeck, ["--home", str(home.root), *arguments], input, catch_exceptions=False
        )

    return run


@pytest.fixture
def service(tmp_path, monkeypatch):
    from tests.support.delx_service import delx_service

    with delx_service(tmp_path, monkeypatch) as stand_in:
        yield stand_in


@pytest.fixture
def mailbox(home):
    """An MCP server that the home's watches call."""
    from tests.support.mcp_servers import sdk_mailbox

    with sdk_mailbox() as server:
        configure(home, {"fleet-policy": {"server_url": server.url}})
        yield server


@pytest.fixture
def in_zone(monkeypatch):
    def move(zone):
        monkeypatch.setenv("TZ", zone)
        time.tzset()

    yield move
    monkeypatch.undo()
    time.tzset()


@pytest.fixture
def agent(sample):
    """A client's process, with the session "s" in the sample home."""
    from tests.support.agents import fake_agent

    with fake_agent(sample) as fake:
        yield fake
