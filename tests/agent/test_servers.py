import json

import pytest

from cells.agent.servers import client_server, client_servers, with_current_server
from cells.fleet import Fleet, Query, health
from cells.home import BadConfig, BadInput, Conflict, NotFound
from tests.support import tree
from tests.support.stdio_server import command

VARIABLES = {"TOKEN": "t-1", "TEAM": "red"}


@pytest.fixture
def project(tmp_path):
    (tmp_path / "shop/.git").mkdir(parents=True)
    (tmp_path / "shop/src").mkdir()
    return tmp_path / "shop"


def write(path, content):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(content if isinstance(content, str) else json.dumps(content))


def servers(**entries):
    return {"mcpServers": entries}


def resolved(source, folder):
    return client_server(source, folder).definition.resolved(VARIABLES)


def test_claudes_local_scope_wins_over_the_project_and_the_user(scratch_user, project):
    user = servers(s={"command": "user"})
    write(scratch_user / ".claude.json", user)
    assert resolved("claude:s", project).command == ("user",)
    write(project / ".mcp.json", servers(s={"command": "project"}))
    found = resolved("claude:s", project / "src")
    assert (found.command, found.folder) == (("project",), str(project))
    write(scratch_user / ".claude.json", user | {"projects": {str(project): servers(s={"command": "local"})}})
    assert resolved("claude:s", project / "src").command == ("local",)


def test_claude_expands_only_variables_in_braces(scratch_user, project):
    entry = {"command": "x", "args": ["$TEAM", "${TEAM}", "${GONE:-blue}", "a$$b"], "env": {"K": "${TOKEN}"}}
    write(scratch_user / ".claude.json", servers(s=entry))
    found = resolved("claude:s", project)
    assert (found.command, found.variables) == (("x", "$TEAM", "red", "blue", "a$$b"), {"K": "t-1"})


def test_gemini_expands_bare_variables_and_allows_comments(scratch_user, project):
    entry = {"httpUrl": "http://127.0.0.1:1/$TEAM", "headers": {"Authorization": "Bearer $TOKEN"}}
    write(scratch_user / ".gemini/settings.json", f"// mine\n{json.dumps(servers(s=entry))}")
    found = resolved("gemini:s", project)
    assert (found.url, found.headers) == ("http://127.0.0.1:1/red", {"Authorization": "Bearer t-1"})


def test_codex_names_its_variables_and_merges_a_projects_entry(scratch_user, project):
    write(
        scratch_user / ".codex/config.toml",
        """
        [mcp_servers.local]
        command = "x"
        args = ["${TEAM}"]
        env = { A = "1", B = "2" }
        env_vars = ["TOKEN"]
        [mcp_servers.remote]
        url = "http://127.0.0.1:1/mcp"
        bearer_token_env_var = "TOKEN"
        env_http_headers = { X-Team = "TEAM" }
        """,
    )
    write(project / ".codex/config.toml", '[mcp_servers.local]\nenv = { B = "3" }\ncwd = "src"')
    local = resolved("codex:local", project)
    assert (local.command, local.variables) == (("x", "${TEAM}"), {"TOKEN": "t-1", "A": "1", "B": "3"})
    assert local.folder == str(project / "src")
    assert resolved("codex:remote", project).headers == {"X-Team": "red", "Authorization": "Bearer t-1"}


def test_the_list_leaves_out_our_own_server_and_a_client_whose_file_is_damaged(scratch_user, project):
    write(scratch_user / ".claude.json", servers(git={"command": "x"}, celldeck={"command": "celldeck"}))
    write(scratch_user / ".codex/config.toml", "[broken")
    assert client_servers(project)[0] == ["claude:git"]


def test_a_cut_emoji_elsewhere_in_the_file_does_no_harm(scratch_user, project):
    write(scratch_user / ".claude.json", {"history": "\ud83d", **servers(s={"command": "x"})})
    assert resolved("claude:s", project).command == ("x",)


@pytest.mark.parametrize(
    ("source", "refusal", "cause"),
    [
        ("claude:githb", NotFound, "did you mean github"),
        ("emacs:github", BadInput, "CLIENT is one of: claude"),
        ("github", BadInput, "CLIENT:SERVER"),
        ("claude:odd", BadConfig, r"\.claude\.json cannot be watched: args must be a list"),
        ("claude:socket", BadConfig, "not http"),
    ],
)
def test_a_server_that_cannot_be_used_is_refused_with_the_cause(
    scratch_user, project, source, refusal, cause
):
    entries = servers(github={"command": "x"}, odd={"command": "x", "args": "-y"}, socket={"url": "ws://x"})
    write(scratch_user / ".claude.json", entries)
    with pytest.raises(refusal, match=cause):
        client_server(source, project)


async def test_a_clients_headers_reach_its_server_and_stay_out_of_sight(scratch_user, project, home, mailbox):
    entry = {"type": "http", "url": mailbox.url, "headers": {"Authorization": "Bearer plainwords"}}
    write(scratch_user / ".claude.json", servers(mail=entry))
    fleet = Fleet(home)
    watch = fleet.add(Query("LIST_MAIL"), **client_server("claude:mail", project)._asdict())
    await fleet.news(Query("LIST_MAIL"))
    assert mailbox.tokens == {"Bearer plainwords"}
    assert "plainwords" not in f"{fleet.describe(watch)} {watch} {tree(home.root)}"


class TestAPinnedServer:
    @pytest.fixture
    def entry(self, tmp_path):
        (tmp_path / "answer").write_text("[]")
        program, *arguments = command(tmp_path / "answer")
        return {"command": program, "args": arguments}

    @pytest.fixture
    def settings(self, tmp_path):
        return tmp_path / "moved/.claude.json"

    @pytest.fixture
    def fleet(self, home, project, entry, settings, monkeypatch):
        """Added under a variable that moves the client's settings, which cron does not have."""
        write(settings, servers(s=entry))
        monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(settings.parent))
        Fleet(home).add(Query("read"), **client_server("claude:s", project)._asdict())
        monkeypatch.delenv("CLAUDE_CONFIG_DIR")
        return Fleet(home)

    async def test_does_not_run_after_a_change_until_it_is_confirmed(self, fleet, entry, settings, tmp_path):
        write(settings, servers(s=entry | {"env": {"A": "1"}}))
        with pytest.raises(Conflict, match=r"claude:s has changed.*fleet confirm read"):
            await fleet.news(Query("read"))
        assert not (tmp_path / "answer.pids").exists()
        fleet.confirm(with_current_server(fleet.watch("read")))
        assert (await fleet.news(Query("read"))).baseline == 0

    def test_notices_a_new_entry_that_wins(self, fleet, project):
        write(project / ".mcp.json", servers(s={"command": "other"}))
        assert "has changed" in health(fleet.watch("read"))

    def test_notices_its_removal(self, fleet, settings):
        settings.unlink()
        assert "has changed" in health(fleet.watch("read"))

    def test_ignores_the_rest_of_the_file(self, fleet, entry, settings):
        write(settings, {"starts": 9, **servers(other={"command": "y"}, s={"alwaysLoad": True, **entry})})
        assert health(fleet.watch("read")) == ""


def test_opencode_merges_a_projects_entry_into_the_users(scratch_user, project):
    entry = {"type": "local", "command": ["mail", "--team", "{env:TEAM}"], "environment": {"A": "1"}}
    write(scratch_user / ".config/opencode/opencode.json", json.dumps({"mcp": {"s": entry}}))
    write(project / "opencode.jsonc", '// mine\n{"mcp": {"s": {"environment": {"B": "$TEAM"}}}}')
    found = resolved("opencode:s", project)
    assert (found.command, found.variables) == (("mail", "--team", "red"), {"A": "1", "B": "$TEAM"})


def test_hermes_expands_variables_in_both_of_its_forms(scratch_user, project):
    entry = {"url": "http://127.0.0.1:1/${TEAM}", "headers": {"Authorization": "Bearer ${env:TOKEN}"}}
    write(scratch_user / ".hermes/config.yaml", f"mcp_servers:\n  s: {json.dumps(entry)}\n")
    found = resolved("hermes:s", project)
    assert (found.url, found.headers) == ("http://127.0.0.1:1/red", {"Authorization": "Bearer t-1"})
