import json
import sys
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cells.home.faults import recent_faults
from cells.home.masking import excerpt, mask
from cells.home.notices import announce
from cells.home.text import harmless, one_line
from tests.support import configure, eventually


@given(st.text(st.characters() | st.sampled_from("\x1b\x9b\u202e\u2066\r\n\t\ud800")))
def test_harmless_text_has_no_control_but_newline_and_tab(text):
    shown = harmless(text)
    assert not any(unicodedata.category(c) in ("Cc", "Cs") and c not in "\n\t" for c in shown)
    assert not any(
        unicodedata.bidirectional(c) in ("RLO", "LRO", "RLE", "LRE", "PDF", "RLI", "LRI", "FSI")
        for c in shown
    )
    assert harmless(shown) == shown


def test_ordinary_text_is_left_alone():
    assert harmless("see [/docs] 東京 👩‍💻 שלום\n\tx") == "see [/docs] 東京 👩‍💻 שלום\n\tx"


@given(st.text(" \nab"), st.integers(0, 12))
def test_one_line_is_the_same_as_joining_and_then_cutting(text, limit):
    whole = " ".join(text.split())
    assert one_line(text, limit) == (
        whole if len(whole) <= limit else f"{whole[: max(limit - 1, 0)]}…"[:limit]
    )


@pytest.mark.parametrize(
    "template",
    [
        "curl -H 'Authorization: Bearer {}' host",
        'curl -H "Authorization: Basic {}" host',
        "curl -H 'X-Api-Key: {}' host",
        "curl -u me:{} host",
        "export AWS_SECRET_ACCESS_KEY={}",
        "PGPASSWORD='two {}' psql",
        "psql postgres://me:{}@db/app",
        "git clone https://{}@host/repo",
        "login --password {}",
        "mysql -u root -p{} app",
        "https://host/x?a=1&token={}&b=2",
        '{{"api_key": "{}"}}',
        "use sk-ant-{}0123456789",
        "aws configure set aws_secret_access_key w/{}",
        "psql postgres://app:a/b@{}@db/x",
        'curl -H "Authorization: ApiKey {}"',
        "curl -H 'Cookie: a=1; sessionid={}'",
        'DB_PASSWORD  =   "{}"',
        "Server=x;Pwd={}",
        "create role r with password '{}'",
        "echo {} | sudo -S make",
        "ghp_{}0123456789",
        "-----BEGIN RSA PRIVATE KEY-----\n{}",
    ],
)
def test_credentials_are_masked(template):
    assert "hunter22" not in mask(template.format("hunter22"))


@pytest.mark.parametrize(
    "text",
    [
        "mkdir -p src/auth",
        "pytest tests/test_token.py::test_expiry",
        f"git show {'1a' * 20}",
        "sort -u keys.txt",
        "if token == x",
        "auth: make the tests pass: all of them",
    ],
)
def test_ordinary_commands_are_not_masked(text):
    assert mask(text) == text


def test_a_cut_does_not_uncover_the_start_of_a_secret():
    assert "A1b2" not in excerpt("x" * 70 + " " + "A1b2" * 10, 80)


def test_the_notify_command_runs_once_an_event_with_the_message_as_plain_text(home, tmp_path):
    log = tmp_path / "log"
    script = "import json, sys; print(json.dumps([sys.argv[2], input()]), file=open(sys.argv[1], 'a'))"
    configure(home, {"celldeck": {"notify_command": [sys.executable, "-c", script, str(log), "{message}"]}})
    for event in ("one", "one", "two"):
        announce(home, event, f"{event} $(id)\n\x1b")
    eventually(lambda: log.exists() and log.read_text().count("\n") == 2)
    assert sorted(map(json.loads, log.read_text().splitlines())) == [["one $(id) ␛"] * 2, ["two $(id) ␛"] * 2]


def test_a_notify_command_that_cannot_start_is_a_logged_fault(home):
    configure(home, {"celldeck": {"notify_command": ["/no/such/program"]}})
    announce(home, "one", "hello")
    assert [fault.source for fault in recent_faults(home)] == ["notify_command"]
