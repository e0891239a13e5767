import json

from cells.nachos import Memory
from tests.support.memory import shop_with_notes, write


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
        [["key", "title", "score", "inlined", "why"]],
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


def test_sources_are_listed_searched_and_shared(cli, home, tmp_path):
    shop = shop_with_notes(home, tmp_path)
    folder = {"path": str(shop.learned), "project": "shop", "client": "claude", "entries": 2, "shared": False}
    assert as_json(cli, home, "nachos sources")[-1] == folder
    assert [entry["path"] for entry in as_json(cli, home, "nachos search RUFF")] == [f"{shop.root}/CLAUDE.md"]
    assert as_json(cli, home, "nachos rank refunds --project shop")["entries"] == []
    assert as_json(cli, home, f"nachos share {shop.learned}/") == [folder | {"shared": True}]
    assert "►" in cli(home, "nachos", "rank", "refunds", "--project", "shop").stdout
    assert as_json(cli, home, "nachos rank refunds --project other")["entries"] == []
    assert as_json(cli, home, f"nachos unshare {shop.learned}") == [folder]
    assert "is not a source" in cli(home, "nachos", "share", str(tmp_path)).stderr


def test_a_notes_file_is_edited_and_restored_in_place(cli, home, monkeypatch, tmp_path):
    path = shop_with_notes(home, tmp_path).root / "CLAUDE.md"
    before = path.read_text()
    monkeypatch.setenv("EDITOR", "sed -i s/ruff/black/")
    cli(home, "nachos", "edit", "Linting", "--file", str(path))
    assert path.read_text() == before.replace("ruff", "black")
    as_json(cli, home, f"nachos restore linting --file {path}")
    assert path.read_text() == before


def test_doctor_names_what_has_outgrown_and_a_sqlite_without_fts5(cli, home, tmp_path, monkeypatch):
    shop = shop_with_notes(home, tmp_path)
    write(shop.learned / "MEMORY.md", "- a note\n" * 230)
    write(Memory(home).path, "# project/shop\n" + "".join(f"## {n:40}x{'y' * 40}\nz\n" for n in range(300)))
    monkeypatch.setattr("cells.nachos.index.TOKENIZER", "tokenize = absent")
    said = " ".join(cli(home, "doctor").stdout.split())
    assert "MEMORY.md has 230 lines, and claude sees the first 200" in said
    assert "the manifest for shop needs" in said
    assert "lacks the FTS5 search" in said
