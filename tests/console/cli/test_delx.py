import json


def as_json(cli, home, line, **options):
    result = cli(home, *line.split(), "--json", **options)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout or "null")


def test_delx_verbs(cli, home):
    cli(home, "delx", "seal", "--goal", "G", "--done", "D", "--next", "N")
    assert "> next: N" in cli(home, "delx", "resume").stdout
    assert as_json(cli, home, "delx status")["mode"] == "local"
