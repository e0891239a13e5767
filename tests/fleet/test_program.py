import asyncio
import json
import subprocess
import sys

import psutil
import pytest

from cells.fleet import Query, from_command_line
from cells.home import BadConfig, BadInput, ServiceError
from tests.support import configure, eventually, tree
from tests.support.stdio_server import command_line

READ = Query("read")


def add(fleet, line, query=READ, **more):
    return fleet.add(query, definition=from_command_line(line), **more)


def started(answer):
    path = answer.with_suffix(".pids")
    return path.exists() and path.read_text() and json.loads(path.read_text())


def all_gone(answer):
    def is_running(pid):
        try:
            return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    return not any(map(is_running, started(answer)))


async def test_a_program_is_watched_by_its_lines(fleet, answer):
    add(fleet, command_line(answer), READ._replace(lines=True))
    answer.write_text("one\n")
    assert (await fleet.news(READ)).baseline == 1
    answer.write_text("one\ntwo\n")
    assert (await fleet.news(READ)).text == "read: 1 new item\n- two"


async def test_a_program_gets_no_shell_and_only_its_own_variables(fleet, answer, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("MINE", "given")
    monkeypatch.setenv("OTHER", "withheld")
    line = f"A=1 B=$MINE {command_line(answer)} '$(date)' ${{OTHER}} ; '*'"
    watch = add(fleet, line, Query("environment"))
    monkeypatch.chdir("/")
    seen = json.loads((await fleet.sample(watch)).text)
    assert seen["arguments"] == ["$(date)", "${OTHER}", ";", "*"]
    assert (seen["variables"]["A"], "B" in seen["variables"], "OTHER" in seen["variables"]) == (
        "1",
        True,
        False,
    )
    assert seen["folder"] == str(tmp_path)
    assert fleet.token_variables() == ["MINE"]


async def test_a_program_that_knows_only_the_newer_handshake(fleet, answer):
    add(fleet, command_line(answer, "modern"))
    assert (await fleet.news(READ)).baseline == 1


async def test_a_variable_that_is_not_set_is_named(fleet, answer):
    add(fleet, command_line(answer), token_env="NOT_SET")
    with pytest.raises(BadConfig, match="NOT_SET is not set"):
        await fleet.news(READ)


async def test_no_child_outlives_a_call(fleet, answer):
    add(fleet, command_line(answer, "spawns", "detaches"))
    await fleet.news(READ)
    eventually(lambda: all_gone(answer))


async def test_no_process_outlives_a_cancelled_call(fleet, answer):
    add(fleet, command_line(answer, "hangs", "stubborn", "spawns"))
    call = asyncio.create_task(fleet.news(READ))
    await asyncio.to_thread(eventually, lambda: started(answer))
    while not call.done():
        call.cancel()
        await asyncio.sleep(0.05)
    eventually(lambda: all_gone(answer))


def test_no_process_outlives_a_killed_celldeck(fleet, home, answer):
    add(fleet, command_line(answer, "hangs", "stubborn", "spawns"))
    command = [sys.executable, "-m", "console", "--home", str(home.root), "fleet", "news", "read"]
    with subprocess.Popen(command) as celldeck:
        eventually(lambda: started(answer))
        celldeck.kill()
    eventually(lambda: all_gone(answer))


async def test_a_program_that_hangs_is_ended_at_the_deadline(fleet, home, answer):
    configure(home, {"celldeck": {"fleet_timeout_seconds": 1}})
    add(fleet, command_line(answer, "hangs"))
    with pytest.raises(ServiceError, match="within 1 s"):
        await fleet.news(READ)


async def test_a_program_that_dies_is_quoted_without_its_secrets(fleet, home, answer):
    add(fleet, f"KEY=plainwords {command_line(answer, 'dies')}")
    with pytest.raises(ServiceError, match=r"ended with status 1 before it answered: Error: the key \*\*\*"):
        await fleet.news(READ)
    assert not any(b"plainwords" in data for data in tree(home.root).values() if data)


async def test_a_missing_program_is_named(fleet):
    add(fleet, "no-such-server --flag")
    with pytest.raises(ServiceError, match="cannot start no-such-server"):
        await fleet.news(READ)


async def test_an_answer_past_the_limit_is_refused(fleet, answer):
    answer.write_text("x" * 17_000_000)
    add(fleet, command_line(answer))
    with pytest.raises(ServiceError, match="limit of 16 MB"):
        await fleet.news(READ)


@pytest.mark.parametrize(("line", "cause"), [("server 'open", "no closing quotation"), ("A=1", "no program")])
def test_a_command_line_that_cannot_be_read(line, cause):
    with pytest.raises(BadInput, match=cause):
        from_command_line(line)
