import json
import subprocess

import pytest

from tests.support import CELLDECK


def as_json(cli, home, line, **options):
    result = cli(home, *line.split(), "--json", **options)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout or "null")


def test_config_keeps_every_other_byte_and_hides_secrets(cli, sample):
    before = sample.config.read_text()
    for path, value, cause in (
        ("nachos.prefetch_top_n", "0", "greater than"),
        ("nachos.prefetch_topn", "3", "did you mean"),
    ):
        assert cause in cli(sample, "config", "set", path, value).stderr
    cli(sample, "config", "set", "nachos.prefetch_top_n", "7")
    assert sample.config.read_text() == before.replace('": 5', '": 7')
    assert (
        as_json(cli, sample, "config get nachos.prefetch_top_n"),
        cli(sample, "config", "get", "delx.agent_token").stdout,
    ) == (7, "[set]\n")


def test_no_harmless_setting_opts_in_to_the_hosted_service(cli, home):
    cli(home, "config", "set", "delx.enabled", "true")
    assert as_json(cli, home, "delx status")["mode"] == "local"
    home.config.write_text(cli(home, "config", "example").stdout)
    assert as_json(cli, home, "delx status")["mode"] == "local"
    assert all(member["value"] == member["default"] for member in as_json(cli, home, "config"))


@pytest.mark.parametrize(
    ("path", "value", "cause"),
    [
        ("keys.nosuch", "z", "no action nosuch"),
        ("keys.deck.quit", "ctrl-x", "is no key"),
        ("keys.questions.cancel", "j", "j would be both"),
        ("keys.editor.save", "ctrl+w", "would be both"),
        ("theme", "nope", "no theme nope"),
    ],
)
def test_keys_and_themes_that_cannot_work_are_refused(cli, home, path, value, cause):
    assert cause in cli(home, "config", "set", f"celldeck.{path}", value).stderr
    assert not home.config.exists()


def test_an_empty_pipe_leaves_the_setting_as_it_is(cli, home):
    cli(home, "config", "set", "nachos.prefetch_top_n", "-", input="\ufeff3\r\n")
    result = cli(home, "config", "set", "nachos.prefetch_top_n", "-", input="")
    assert (result.exit_code, "standard input is empty" in result.stderr) == (1, True)
    assert cli(home, "config", "get", "nachos.prefetch_top_n").stdout == "3\n"


def test_a_closed_standard_input_is_refused_in_words(home):
    command = [CELLDECK, "--home", home.root, "config", "set", "celldeck.theme", "-"]
    result = subprocess.run(["sh", "-c", '"$@" <&-', "sh", *command], capture_output=True, text=True)
    assert (result.returncode, result.stderr.startswith("standard input is empty")) == (1, True)
