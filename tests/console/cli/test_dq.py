import json

from rich.cells import cell_len

from cells.home.sessions import Sessions
from cells.questions import Questions


def as_json(cli, home, line, **options):
    result = cli(home, *line.split(), "--json", **options)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout or "null")


def test_asking_and_answering(cli, home, monkeypatch):
    assert as_json(cli, home, "dq ask Many? --option 10 --option 3 --option 1")["session"] == "cli"
    refused = cli(home, "dq", "1", "3")
    assert (refused.exit_code, refused.stderr.count("\n"), "--option or --text" in refused.stderr) == (
        1,
        1,
        True,
    )
    assert as_json(cli, home, "dq 1 3 --option")["answer"] == "1"
    assert as_json(cli, home, "dq undo 1")["state"] == "pending"
    assert as_json(cli, home, "dq answer #1 -5 at most")["answer"] == "-5 at most"
    cli(home, "dq", "note", "cli", "- push the hotfix", "--corrects", "1")
    assert as_json(cli, home, "dq show 1")["corrections"] == ["- push the hotfix"]
    assert as_json(cli, home, "dq show 1")["delivered"]
    monkeypatch.setenv("NODECODE_SESSION_ID", "s-ABC")
    assert (
        as_json(cli, home, "dq ask Other?")["session"]
        == as_json(cli, home, "dq note s-A hi")["session"]
        == "s-ABC"
    )


def test_the_list_filters_by_project_and_showing_does_not_take_an_agents_answer(cli, sample):
    Sessions(sample).record("s-8ZRLUFP8", project="shop")
    assert [item["id"] for item in as_json(cli, sample, "dq list --project shop")] == [4]
    assert as_json(cli, sample, "dq show 7")["delivered"] == 0


def test_agents_text_cannot_steer_the_terminal_and_wide_characters_line_up(cli, home):
    hostile = "\x1b]0;x\x07 \x9b2J \u202eevil"
    for session in ("東京", "abcd"):
        Questions(home).ask(hostile, session=session)
    text, listed = cli(home, "dq").stdout, cli(home, "dq", "--json").stdout
    assert not set(text + listed) & set("\x1b\x07\x9b\u202e")
    assert json.loads(listed)[0]["question"] == hostile
    assert len({cell_len(line[: line.index("ago")]) for line in text.splitlines()}) == 1
