import json

from cells.nachos import Memory


def as_json(cli, home, line, **options):
    result = cli(home, *line.split(), "--json", **options)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout or "null")


def test_memory_verbs(cli, sample):
    assert as_json(cli, sample, "nachos put Ports --category ops", input="\ufeff8080\r\nand 443\r\n") == {
        "key": "ports",
        "title": "Ports",
        "category": "ops",
        "summary": "8080",
        "body": "8080\nand 443",
    }
    lines = cli(sample, "nachos", "rank", "-", "--json", input="ports\r\nthe\n").stdout.splitlines()
    assert [[list(entry) for entry in json.loads(line)["entries"]] for line in lines] == [
        [["key", "title", "score", "inlined"]],
        [],
    ]
    cli(sample, "nachos", "remove", "Ports")
    assert cli(sample, "nachos", "recall", "ports").exit_code == 1
    assert as_json(cli, sample, "nachos restore ports 1")["body"] == "8080\nand 443"


def test_editing_outside_saves_or_keeps_the_draft(cli, sample, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setenv("EDITOR", "sed -i s/16/17/")
    cli(sample, "nachos", "edit", "Database")
    assert "Postgres 17" in Memory(sample).recall("database").body
    monkeypatch.setenv("EDITOR", "sed -i 's/^Postgres/# Postgres/'")
    assert "is a heading" in cli(sample, "nachos", "edit", "Database").stderr
    assert "# Postgres 17" in next(tmp_path.glob("celldeck-draft-*")).read_text()
