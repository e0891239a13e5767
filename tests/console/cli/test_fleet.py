import json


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
