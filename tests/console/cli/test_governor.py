import json

from tests.support.nodecode import running_nodecode


def as_json(cli, home, line, **options):
    result = cli(home, *line.split(), "--json", **options)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout or "null")


def test_the_governor_of_a_running_nodecode(cli, sample):
    assert "tripped" in cli(sample, "governor").stdout
    assert cli(sample, "governor", "goal", "s-K", "Ship").exit_code == 1
    with running_nodecode(sample) as gateway:
        assert "shop · Move the orders  STUCK" in cli(sample, "governor").stdout
        cli(sample, "governor", "goal", "s-K", "Ship")
        assert cli(sample, "governor", "reset", "s-K").exit_code == 1
        assert "--restart" in cli(sample, "config", "set", "escalation-governor.api_errors", "5").stdout
        cli(sample, "config", "set", "nachos.prefetch_top_n", "3")
    changes = [body for body in gateway.bodies() if body != {"line": "/escalation-governor"}]
    assert changes == [
        {"line": "/escalation-governor goal Ship", "session_id": "s-K3F9Q2ZA"},
        {"name": "nodecode-nachos"},
    ]


def test_replay_lists_every_trip_and_gives_the_first_by_itself(cli, sample, tmp_path):
    calls = [{"tool": "x", "arguments": {"n": n}, "failed": n != 3} for n in range(7)]
    (tmp_path / "runs").write_text(json.dumps({"id": "a", "calls": calls}))
    reason = "3 consecutive tool errors"
    assert json.loads(cli(sample, "governor", "replay", str(tmp_path / "runs"), "--json").stdout) == {
        "id": "a",
        "tripped": True,
        "at": 3,
        "reason": reason,
        "trips": [{"at": at, "signal": "errors", "reason": reason} for at in (3, 7)],
    }
