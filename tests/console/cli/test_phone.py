import json
import os

import pytest

from cells.home import Process
from cells.home.agents import AgentRecords
from console.views.phone_link import PhoneFile
from tests.support import tree
from tests.support.loopback import serving

SERVER = "https://ntfy.example.org"


def setup(cli, home, *flags, server=SERVER, input=None):
    return cli(home, "phone", "setup", "--server", server, *flags, input=input)


def findings(cli, home):
    found = json.loads(cli(home, "doctor", "--json").stdout)
    return [(each["level"], each["text"]) for each in found if each["check"] == "phone"]


def test_it_is_off_until_it_is_set_up(cli, home):
    assert cli(home, "phone").stdout.startswith("The phone is off")
    assert cli(home, "phone", "setup").exit_code == 2
    for verb in ("test", "run"):
        assert "no phone is set up" in cli(home, "phone", verb).stderr


def test_setup_says_what_leaves_and_keeps_its_secrets_private(cli, home):
    printed = setup(cli, home, "--token", "-", input="\ufefftk_example\r\n").stdout
    file = PhoneFile(home)
    assert (file.link().token, file.path.stat().st_mode & 0o777) == ("tk_example", 0o600)
    assert all(words in printed for words in (file.link().url, "What leaves", "Who can read", "█"))
    assert "tk_example" not in printed
    assert not any(tree(home.root).values())


def test_the_topics_last_until_off_or_another_server(cli, home):
    def url(*flags, **options):
        return json.loads(setup(cli, home, "--json", *flags, **options).stdout)["url"]

    first = url("--token", "tk_example")
    assert url("--allow", server=" NTFY.example.org/ ") == first
    assert (PhoneFile(home).link().allow, PhoneFile(home).link().token) == (True, "tk_example")
    second = url(server="https://other.example.org")
    assert (PhoneFile(home).link().allow, PhoneFile(home).link().token) == (False, "")
    cli(home, "phone", "off")
    assert not PhoneFile(home).path.exists()
    third = url(server="https://other.example.org")
    assert len({each.rpartition("/")[2] for each in (first, second, third)}) == 3


@pytest.mark.parametrize(
    "server",
    [
        "",
        "ftp://example.org",
        f"{SERVER}/topic",
        f"{SERVER}?a",
        f"{SERVER}:99999",
        "https://me:pw@example.org",
    ],
)
def test_a_wrong_address_changes_nothing(cli, home, server):
    link = PhoneFile(home).set_up(SERVER)
    result = setup(cli, home, server=server)
    assert (result.exit_code, "address" in result.stderr, PhoneFile(home).link()) == (1, True, link)


@pytest.mark.parametrize("verb", [("setup", "--server", SERVER, "--allow"), ("test",), ("run",), ("off",)])
def test_an_agent_cannot_use_it(cli, home, verb):
    link = PhoneFile(home).set_up("http://127.0.0.1:1")
    parent = Process.find(os.getppid())
    AgentRecords(home).record("s", state="working", is_client=True, pid=parent.pid, started=parent.started)
    assert "only the operator may decide" in cli(home, "phone", *verb).stderr
    assert PhoneFile(home).link() == link


def test_a_server_that_is_not_ntfy_is_named(cli, home):
    with serving(lambda request: {"hello": "world"}) as port:
        setup(cli, home, server=f"http://127.0.0.1:{port}")
        assert "does not answer as ntfy does" in cli(home, "phone", "test").stderr


def test_doctor_says_why_notices_do_not_get_out(cli, home):
    assert findings(cli, home) == [("ok", "off")]
    link = PhoneFile(home).set_up(SERVER)
    assert findings(cli, home)[1] == ("warn", "nothing is sending")
    PhoneFile(home).keep(link, sender=Process.find(os.getpid()), trouble="it answered 403")
    assert findings(cli, home)[1] == ("fail", "it answered 403")


@pytest.mark.parametrize("verb", [("off",), ("setup", "--server", SERVER)])
def test_a_damaged_file_is_named_and_can_be_replaced(cli, home, verb):
    PhoneFile(home).set_up(SERVER)
    PhoneFile(home).path.write_text("{")
    assert "phone.json is not valid JSON" in cli(home, "phone", "run").stderr
    assert cli(home, "phone", *verb).exit_code == 0
    assert cli(home, "phone", "status").exit_code == 0
