"""The whole way, with the stream, while either end comes and goes."""

import asyncio
import socket
import subprocess
import threading
import time
from contextlib import contextmanager, suppress

import pytest

from cells.home import Home, Process
from cells.questions import Questions
from console.phone import allowance, beside, ntfy, sender
from console.views.phone_link import PhoneFile
from tests.support import CELLDECK, eventually
from tests.support.ntfy import Phone, RealNtfy, call


@pytest.fixture
def home(home):
    return Home(home.root)


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(sender, "LOOK_SECONDS", 0.02)
    monkeypatch.setattr(beside, "LOOK_SECONDS", 0.02)
    monkeypatch.setattr(allowance, "FIRST_PAUSE", 0.02)


@contextmanager
def sending(home):
    """A sender in a thread. Gives what it has said."""
    news, stop = [], threading.Event()

    async def run():
        task = asyncio.create_task(sender.send(home, news.append))
        await asyncio.to_thread(stop.wait)
        task.cancel()
        with suppress(asyncio.CancelledError):
            await task

    thread = threading.Thread(target=lambda: asyncio.run(run()))
    thread.start()
    try:
        eventually(lambda: news)
        yield news
    finally:
        stop.set()
        thread.join()


@contextmanager
def relay_to(port):
    """Gives an address that leads to the port, and a function that makes its open connections go dead."""
    sockets, dead = [], set()

    def pump(source, target):
        with suppress(OSError):
            while data := source.recv(65536):
                if source not in dead:
                    target.sendall(data)
            if source not in dead:
                target.shutdown(socket.SHUT_WR)

    def accept():
        with suppress(OSError):
            while True:
                near, far = listener.accept()[0], socket.create_connection(("127.0.0.1", port))
                sockets.extend((near, far))
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=pump, args=ends, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}", lambda: dead.update(sockets)
    for each in sockets:
        each.close()


def test_a_tap_made_while_nothing_sends_counts_once_at_the_next_start(home, phone, ask):
    item = ask()
    with sending(home):
        notice = phone.showing("Ship today?")
    call(phone.link.reply_url, b"not a code")
    phone.tap(notice, "No")
    with sending(home):
        phone.showing("You chose: No")
    Questions(home).take_back(item.id)
    other = ask("And the docs?")
    with sending(home):
        phone.tap(phone.showing("And the docs?"), "Yes")  # heard after the replay of the first
        phone.showing("You chose: Yes")
    assert [Questions(home).get(each.id).answer for each in (item, other)] == ["", "Yes"]


@pytest.mark.parametrize("keeps_cache", [True, False])
def test_a_button_works_after_the_server_restarts(home, server, phone, ask, keeps_cache):
    ask()
    with sending(home) as news:
        notice = phone.showing("Ship today?")
        server.stop()
        eventually(lambda: phone.link.host in news[-1] and len(news) > 1)
        ask("Asked meanwhile?")
        if not keeps_cache:
            server.lose_cache()
        server.start()
        phone.tap(notice, "Yes")
        phone.showing("You chose: Yes")
        phone.showing("Asked meanwhile?")


@pytest.mark.parametrize("noticed_by", ["silence", "sleep"])
def test_a_stream_that_dies_without_a_word_loses_no_tap(home, server, ask, monkeypatch, noticed_by):
    if noticed_by == "silence":
        monkeypatch.setattr(ntfy, "SILENCE_SECONDS", 0.2)
    with relay_to(server.port) as (url, go_dead):
        phone = Phone(PhoneFile(home).set_up(url).url)
        with sending(home):
            ask("First?")
            phone.tap(phone.showing("First?"), "Yes")
            phone.showing("You chose: Yes")
            ask("Second?")
            notice = phone.showing("Second?")
            eventually(
                lambda: all(each["told"] for each in PhoneFile(home).progress()["notices"])
            )  # not in flight
            go_dead()
            phone.tap(notice, "No")
            if noticed_by == "sleep":
                monkeypatch.setattr(time, "time", lambda real=time.time: real() + 3600)
            phone.showing("You chose: No")


def test_of_two_senders_one_sends_and_the_other_takes_over(home, phone, ask):
    first = sending(home)
    first.__enter__()
    with sending(home) as news:
        ask("First?")
        phone.showing("First?")
        assert news[-1].startswith("Another celldeck is sending")
        first.__exit__(None, None, None)
        ask("Second?")
        phone.showing("Second?")
        PhoneFile(home).forget()
        eventually(lambda: news[-1] == "The phone was turned off.")
    assert len(phone.events) == 2


def test_a_console_sends_once_a_phone_is_set_up_and_its_sender_ends_with_it(home, server, ask):
    ask()
    with beside.sending_beside(home):
        Phone(PhoneFile(home).set_up(server.url).url).showing("Ship today?")
        process = Process(*PhoneFile(home).progress()["sender"])
        assert process.is_running()
    eventually(lambda: not process.is_running())


def test_phone_test_waits_for_the_tap(home, phone, cli):
    tapper = threading.Thread(target=lambda: phone.tap(phone.showing("This is a test"), "It works"))
    tapper.start()
    result = cli(home, "phone", "test", "--seconds", "20")
    tapper.join()
    assert (result.exit_code, result.stdout.splitlines()[-1]) == (0, "The tap arrived.")
    assert [notice["message"] for notice in phone.notices] == ["Your tap arrived."]


@pytest.mark.ntfy
@pytest.mark.parametrize("server", ["real"], indirect=True)
def test_phone_run_carries_on_after_it_is_killed(home, phone, ask):
    command = [CELLDECK, "--home", home.root, "phone", "run"]
    ask()
    with subprocess.Popen(command) as process:
        notice = phone.showing("Ship today?")
        process.kill()
    phone.tap(notice, "Yes")
    with subprocess.Popen(command) as process:
        phone.showing("You chose: Yes")
        process.terminate()
    assert (process.returncode, len(phone.notices)) == (0, 1)


@pytest.mark.ntfy
def test_a_real_429_loses_neither_a_notice_nor_a_tap(home, ask, tmp_path, request):
    limits = {"visitor-request-limit-burst": 8, "visitor-request-limit-replenish": "2s"}
    server = RealNtfy(tmp_path, **limits).start()
    request.addfinalizer(server.stop)
    link = PhoneFile(home).set_up(server.url)
    phone, item = Phone(link.url), ask()
    with sending(home):
        eventually(lambda: any(each["told"] for each in PhoneFile(home).progress().get("notices", ())))
    phone.tap(phone.notices[0], "Yes")
    ask("And the docs?")
    while call(f"{server.url}/elsewhere", b"using the allowance up")[0] != 429:
        pass
    with sending(home) as news:
        eventually(lambda: "429" in news[-1])
        eventually(lambda: Questions(home).get(item.id).answer == "Yes", 60)
        eventually(lambda: news[-1] == "It works again.", 60)
        time.sleep(3)  # for the phone's own poll to be let in
        messages = sorted(event["message"] for event in phone.events)
    assert messages == ["And the docs?", "Ship today?", "You chose: Yes\n\nShip today?"]


@pytest.mark.ntfy
def test_the_access_commands_that_setup_prints_open_a_closed_server(home, ask, cli, tmp_path, request):
    closed = {"auth-file": str(tmp_path / "users.db"), "auth-default-access": "deny-all"}
    server = RealNtfy(tmp_path, **closed).start()
    request.addfinalizer(server.stop)
    cli(home, "phone", "setup", "--server", server.url)
    assert "it wants a token" in cli(home, "phone", "test").stderr
    server.manage("user", "add", "operator")
    (token,) = [word for word in server.manage("token", "add", "operator").split() if word.startswith("tk_")]
    printed = cli(home, "phone", "setup", "--server", server.url, "--token", "-", input=f"{token}\n").stdout
    assert "may not use our topics" in cli(home, "phone", "test").stderr
    for line in printed.replace("USER", "operator").splitlines():
        if line.startswith("  ntfy access"):
            server.manage(*line.split()[1:])
    link = PhoneFile(home).link()
    phone = Phone(link.url, token)
    ask()
    with sending(home):
        phone.tap(phone.showing("Ship today?"), "Yes")
        phone.showing("You chose: Yes")
    assert [call(f"{url}/json?poll=1")[0] for url in (link.url, link.reply_url)] == [403, 403]
