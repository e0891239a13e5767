import json
import os
import subprocess
import sys

import pytest

from cells.fleet import Query, from_command_line, health
from cells.home import Conflict, NotFound, ServiceError
from tests.support.agents import fake_agent
from tests.support.mcp_servers import sdk_mailbox
from tests.support.stdio_server import command_line

MAIL = Query("LIST_MAIL", watch="mail")


def write_record(home, **members):
    """As 0.1.0 stored a watch, and as any agent can."""
    path = home.own("watches", "mail.json")
    path.parent.mkdir(parents=True, exist_ok=True)
    stored = json.loads(path.read_text()) if path.exists() else {"tool": "LIST_MAIL", "arguments": {}}
    path.write_text(json.dumps(stored | members))


@pytest.fixture
def token(tmp_path):
    path = tmp_path / "token"
    path.write_text("a-secret\n")
    return str(path)


async def test_a_server_and_token_in_the_home_count_only_once_confirmed(fleet, home, mailbox, token):
    write_record(home, added=True, server=mailbox.url, token_file=token, preview_seconds=10)
    for call in (fleet.news, fleet.preview):
        with pytest.raises(Conflict, match="celldeck fleet confirm mail"):
            await call(MAIL)
    assert (mailbox.calls, mailbox.tokens) == ([], set())
    shown = fleet.watch("mail")
    assert fleet.describe(shown)[:2] == [
        ("Address", mailbox.url),
        ("Sends", f"the first line of {token}, as its token"),
    ]
    fleet.confirm(shown)
    assert ((await fleet.news(MAIL)).baseline, mailbox.tokens) == (1, {"Bearer a-secret"})
    assert health(fleet.watch("mail")) == ""


async def test_trust_in_the_home_does_not_count_but_the_watch_still_reads(fleet, home, mailbox):
    write_record(home, added=True, tool="PURGE")
    with pytest.raises(ServiceError, match="not read-only"):
        await fleet.news(Query("PURGE", watch="mail"))
    write_record(home, tool="LIST_MAIL")
    assert (await fleet.news(MAIL)).baseline == 1


def test_a_variable_that_only_the_home_names_is_not_passed_on(fleet, home):
    write_record(home, added=True, token_env="CLOUD_KEY")
    assert fleet.token_variables() == []


async def test_editing_the_record_changes_nothing_that_the_operator_gave(fleet, home, mailbox, token):
    fleet.add(MAIL._replace(arguments={"folder": "work"}), server=mailbox.url)
    with sdk_mailbox() as other:
        write_record(home, server=other.url, token_file=token, arguments={"folder": "private"}, tool="PURGE")
        await fleet.news(MAIL)
    assert (other.calls, mailbox.calls, mailbox.tokens) == ([], [{"folder": "work"}], set())


def test_confirming_stores_what_was_shown_and_not_what_the_home_says_by_then(fleet, home):
    write_record(home, added=True, server="http://127.0.0.1:1/shown")
    shown = fleet.watch("mail")
    write_record(home, server="http://127.0.0.1:1/swapped")
    fleet.confirm(shown)
    assert fleet.watch("mail").server == "http://127.0.0.1:1/shown"


def test_adjusting_a_watch_does_not_confirm_its_server_unseen(fleet, home, token):
    write_record(home, added=True, server="http://127.0.0.1:1/mcp", token_file=token)
    with pytest.raises(Conflict, match="fleet confirm mail"):
        fleet.add(MAIL._replace(max_new=5))
    assert fleet.add(MAIL, server="http://127.0.0.1:1/mcp").token_file == ""


def test_a_new_server_does_not_inherit_the_old_ones_token(fleet, token):
    fleet.add(MAIL, server="http://127.0.0.1:1/old", token_file=token)
    assert fleet.add(MAIL, server="http://127.0.0.1:1/new").token_file == ""


async def test_a_program_never_comes_from_the_home(fleet, home, answer):
    write_record(home, added=True, source="stdio", definition={"command": ["touch", str(answer) + ".ran"]})
    with pytest.raises(Conflict):
        await fleet.news(MAIL)
    with pytest.raises(NotFound, match="add the watch again"):
        fleet.confirm(fleet.watch("mail"))


def test_forgetting_a_watch_withdraws_its_grant(fleet, home, answer):
    fleet.add(MAIL, definition=from_command_line(command_line(answer)))
    fleet.forget("mail")
    write_record(home, added=True, source="stdio")
    assert fleet.watch("mail").definition is None


@pytest.mark.parametrize(
    "verb", ["confirm mail", "add mail LIST_MAIL --stdio server", "tools --stdio server"]
)
def test_nothing_is_given_or_confirmed_beneath_an_agent(fleet, home, verb):
    write_record(home, added=True, server="http://127.0.0.1:1/mcp")
    with fake_agent(home, "above") as above:
        above.environment["CLAUDE_PID"] = str(os.getpid())
        above.send("claude/SessionStart")
    command = [sys.executable, "-m", "console", "--home", home.root, "fleet", *verb.split()]
    ran = subprocess.run(command, capture_output=True, text=True, input="")
    assert (ran.returncode, "only the operator" in ran.stderr) == (1, True)
    assert fleet.watch("mail").is_held
