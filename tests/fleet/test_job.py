import asyncio
import subprocess
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import psutil
import pytest

from cells.fleet import Fleet, Query
from cells.fleet.job import crontab_line, run_job
from cells.fleet.watches import health
from tests.support import eventually


@pytest.fixture
def fleet(home, mailbox, clock):
    """A watch, `mail`, with one new item."""
    fleet = Fleet(replace(home, clock=clock))
    fleet.add(Query("LIST_MAIL", watch="mail"))
    assert run_job(fleet, "mail", ["false"], None).status == 0
    mailbox.add("$(a)")
    return fleet


def test_items_are_seen_only_when_the_command_succeeds(fleet, tmp_path):
    assert run_job(fleet, "mail", ["sh", "-c", "exit 7"], None).status == 7
    assert run_job(fleet, "mail", ["/no/such/agent"], None).status == 127
    assert run_job(fleet, "mail", ["cp", "/dev/stdin", str(tmp_path / "got")], None).status == 0
    assert (tmp_path / "got").read_text() == "mail: 1 new item\n- id=$(a) | title: About $(a)\n"
    assert run_job(fleet, "mail", ["false"], None).status == 0
    assert health(fleet.watch("mail")) == ""


def test_a_job_that_keeps_failing_is_tried_less_and_less_often(fleet, clock):
    pauses = []
    for _ in range(5):
        assert run_job(fleet, "mail", ["false"], None).status == 1
        pauses.append(max(fleet.watch("mail").retry_at - clock.now, 0))
        if pauses[-1]:
            assert "skipped" in run_job(fleet, "mail", ["false"], None).remark
        clock.now += pauses[-1]
    assert pauses == [0, 0, 300, 600, 1200]
    assert health(fleet.watch("mail")) == "job failing, 5 in a row: exit 1"


def test_an_overlap_is_skipped_and_a_timeout_ends_the_children_too(fleet, tmp_path):
    child = tmp_path / "pid"
    with ThreadPoolExecutor() as pool:
        hung = pool.submit(run_job, fleet, "mail", ["sh", "-c", f"sleep 60 & echo $! > '{child}'; wait"], 3)
        eventually(lambda: child.exists() and child.read_text())
        assert "still going" in run_job(fleet, "mail", ["true"], None).remark
        assert not asyncio.run(fleet.news(Query("LIST_MAIL", watch="mail"))).items
        assert hung.result().status == 124
    pid = int(child.read_text())
    eventually(lambda: not psutil.pid_exists(pid) or psutil.Process(pid).status() == psutil.STATUS_ZOMBIE)
    assert list(fleet.watch("mail").backlog) == ["$(a)"]


def test_the_crontab_line_works_in_a_bare_environment(fleet, home, scratch_user):
    line = crontab_line(home, "mail", ["sed", "s/^/100% /"])
    assert "%" not in line.replace(r"\%", "")
    command = line.split(maxsplit=5)[5].replace(r"\%", "%")
    ran = subprocess.run(
        ["/bin/sh", "-c", command], env={"HOME": str(scratch_user)}, cwd="/", capture_output=True, text=True
    )
    assert ran.stdout.startswith("100% mail: 1 new item"), ran.stderr
