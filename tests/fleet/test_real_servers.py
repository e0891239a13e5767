"""The reference servers, over stdio. tests/fleet/run-servers installs them."""

import json
import os
import subprocess
import sys
from pathlib import Path

import psutil
import pytest
from mcp import Client, StdioServerParameters

pytestmark = pytest.mark.servers


@pytest.fixture(autouse=True)
def servers(monkeypatch, tmp_path):
    folder = Path(os.environ["CELLDECK_SERVERS"])
    monkeypatch.setenv("PATH", f"{folder}/node_modules/.bin:{os.environ['PATH']}:{folder}/py/bin")
    monkeypatch.chdir(tmp_path)
    yield
    others = [process for process in psutil.process_iter(["cwd"]) if process.pid != os.getpid()]
    assert [process for process in others if process.info["cwd"] == str(tmp_path)] == []


@pytest.fixture
def inbox(tmp_path):
    (tmp_path / "inbox").mkdir()
    return tmp_path / "inbox"


@pytest.fixture
def graph(tmp_path, scratch_user):
    """The file of the memory server that Claude Code has."""
    path = tmp_path / "graph.jsonl"
    entry = {"command": "mcp-server-memory", "env": {"MEMORY_FILE_PATH": str(path)}}
    (scratch_user / ".claude.json").write_text(json.dumps({"mcpServers": {"memory": entry}}))
    return path


def remember(graph, name):
    with graph.open("a") as file:
        print(
            json.dumps({"type": "entity", "name": name, "entityType": "person", "observations": []}),
            file=file,
        )


def as_cron_would(line, user):
    command = line.split(maxsplit=5)[5].replace(r"\%", "%")
    bare = {"HOME": str(user), "PATH": "/usr/bin:/bin", "SHELL": "/bin/sh"}
    return subprocess.run(["/bin/sh", "-c", command], env=bare, cwd=user, capture_output=True, text=True)


def test_the_memory_server_of_a_client_from_a_crontab_line(cli, home, graph, scratch_user):
    flags = "--from claude:memory --id-field name --show entityType --json".split()
    line = json.loads(cli(home, "fleet", "add", "people", "read_graph", *flags).stdout)["crontab"]
    assert as_cron_would(line, scratch_user).stdout == ""
    remember(graph, "Ana")
    assert as_cron_would(line, scratch_user).stdout == "people: 1 new item\n- id=Ana | entityType: person\n"
    settings = scratch_user / ".claude.json"
    settings.write_text(settings.read_text().replace("graph.jsonl", "other.jsonl"))
    held = as_cron_would(line, scratch_user)
    assert (held.returncode, "celldeck fleet confirm people" in held.stderr) == (1, True)


async def test_an_agent_reads_the_operators_watch_until_its_definition_changes(home, graph, scratch_user):
    celldeck = [sys.executable, "-m", "console", "--home", str(home.root)]
    flags = "fleet add people read_graph --from claude:memory --id-field name".split()
    subprocess.run([*celldeck, *flags], check=True, capture_output=True)
    ours = StdioServerParameters(command=celldeck[0], args=[*celldeck[1:], "mcp"], env={"PATH": "/nowhere"})
    async with Client(ours) as client:

        async def news():
            result = await client.call_tool("fleet_news", {"tool": "read_graph", "watch": "people"})
            return result.content[0].text

        assert "baseline" in await news()
        remember(graph, "Ana")
        assert "- id=Ana" in await news()
        (scratch_user / ".claude.json").write_text("{}")
        assert "has changed" in await news()


def test_the_memory_server_with_the_wrong_id_field_names_the_right_one(cli, home, graph):
    remember(graph, "Ana")
    cli(home, "fleet", "add", "people", "read_graph", "--from", "claude:memory")
    assert "try the id field 'name'" in cli(home, "fleet", "preview", "people").stderr


def test_the_filesystem_server_by_lines(cli, home, inbox):
    flags = [
        "--stdio",
        "mcp-server-filesystem inbox",
        "--arguments",
        json.dumps({"path": str(inbox)}),
        "--lines",
    ]
    assert cli(home, "fleet", "add", "inbox", "list_directory", *flags).stderr == ""
    news = ["fleet", "news", "list_directory", "--watch", "inbox"]
    assert "recorded 0 ids" in cli(home, *news).stdout
    (inbox / "error.log").touch()
    assert cli(home, *news).stdout == "inbox: 1 new item\n- [FILE] error.log\n"


def test_the_filesystem_servers_refusal_is_a_failed_read(cli, home, inbox):
    arguments = json.dumps({"path": str(inbox / "missing")})
    flags = ["--stdio", "mcp-server-filesystem inbox", "--arguments", arguments, "--lines"]
    cli(home, "fleet", "add", "inbox", "list_directory", *flags)
    assert "ENOENT" in cli(home, "fleet", "preview", "inbox").stderr


def test_the_git_server_by_lines(cli, home, tmp_path):
    def commit(message):
        identity = ["-c", "user.name=Test", "-c", "user.email=test@example.com"]
        subprocess.run(["git", *identity, "commit", "-q", "--allow-empty", "-m", message], check=True)

    subprocess.run(["git", "init", "-q"], check=True)
    commit("Start")
    listed = cli(home, "fleet", "tools", "--stdio", "mcp-server-git").stdout
    assert ("git_log (repo_path: string" in listed, "git_reset" in listed) == (True, False)
    flags = ["--stdio", "mcp-server-git", "--arguments", json.dumps({"repo_path": str(tmp_path)}), "--lines"]
    cli(home, "fleet", "add", "commits", "git_log", *flags)
    assert cli(home, "fleet", "run", "commits", "--", "false").exit_code == 0
    commit("Add refunds")
    assert "Add refunds" in cli(home, "fleet", "preview", "commits").stdout
