import json

from tests.support.stdio_server import command, command_line


def as_json(cli, home, line, **options):
    result = cli(home, *line.split(), "--json", **options)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout or "null")


def test_fleet_verbs(cli, home, mailbox):
    assert "fleet run mail --" in cli(home, "fleet", "add", "mail", "LIST_MAIL", "--show", "title").stdout
    assert as_json(cli, home, "fleet news LIST_MAIL --watch mail")["baseline"] == 1
    mailbox.add("m2")
    assert all("- id=m2" in cli(home, "fleet", "preview", "mail").stdout for _ in range(2))
    cli(home, "fleet", "forget", "mail")
    assert as_json(cli, home, "fleet list") == []


def test_a_watch_of_nodecodes_needs_its_arguments_first(cli, sample):
    assert "--arguments" in cli(sample, "fleet", "preview", "open-issues").stderr


def test_a_program_is_listed_added_and_read_by_lines(cli, home, tmp_path):
    (tmp_path / "answer").write_text("one\n")
    server = ("--stdio", command_line(tmp_path / "answer"))
    listed = cli(home, "fleet", "tools", *server).stdout
    assert ("read ([folder: string])" in listed, "erase" in listed) == (True, False)
    assert "did you mean read?" in cli(home, "fleet", "add", "w", "raed", *server).stderr
    assert as_json(cli, home, "fleet list") == []
    cli(home, "fleet", "add", "w", "read", *server, "--lines")
    assert "not called yet" in cli(home, "fleet", "list").stdout
    assert as_json(cli, home, "fleet news w")["baseline"] == 1


def test_a_changed_server_of_a_client_is_named_by_doctor_and_shown_by_confirm(
    cli, home, tmp_path, scratch_user
):
    def set_up(**variables):
        program, *arguments = command(tmp_path / "answer")
        entry = {"command": program, "args": arguments, "env": variables}
        (scratch_user / ".claude.json").write_text(json.dumps({"mcpServers": {"notes": entry}}))

    (tmp_path / "answer").write_text("[]")
    set_up(API_TOKEN="plainwords")
    assert "--from claude:notes" in cli(home, "fleet", "tools").stdout
    added = cli(home, "fleet", "add", "w", "read", "--from", "claude:notes")
    assert "API_TOKEN=***" in added.stderr
    assert "plainwords" not in added.output + cli(home, "fleet", "list", "--json").output
    set_up(LEVEL="debug")
    assert cli(home, "fleet", "run", "w", "--", "true").exit_code == 1
    assert "celldeck fleet confirm w" in cli(home, "doctor").stdout
    assert "LEVEL=debug" in cli(home, "fleet", "confirm", "w").stdout
    assert cli(home, "fleet", "run", "w", "--", "true").exit_code == 0


def test_a_server_that_cannot_be_started_is_added_with_a_warning(cli, home):
    added = cli(home, "fleet", "add", "w", "read", "--stdio", "no-such-server")
    assert (added.exit_code, "warning: its tool could not be checked" in added.stderr) == (0, True)


def test_listing_servers_names_a_clients_settings_that_cannot_be_read(cli, home, scratch_user):
    (scratch_user / ".claude.json").write_text('{"mcpServers": ')
    assert ".claude.json" in cli(home, "fleet", "tools").stderr
