import os
import shlex
import subprocess
import time

from cells.agent.connect import check_connections
from tests.support.connected import write


def mends(home):
    return [problem.mend for checked in check_connections(home) for problem in checked.problems]


def test_a_server_from_before_the_upgrade_is_named_with_the_way_to_restart_it(home, tmp_path, cli):
    cli(home, "connect", "codex")
    cli(home, "connect", "claude")
    command = write(tmp_path, "bin/celldeck", "echo started; read line")
    server = shlex.join(["sh", str(command), "--home", str(home.root), "mcp", "--hooked"])
    client = write(tmp_path, "bin/codex", f"{server}; exit")
    with subprocess.Popen(["sh", client], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as running:
        running.stdout.readline()
        os.utime(command, (0, time.time() - 60))
        assert mends(home) == []
        os.utime(command, (0, time.time() + 60))
        assert mends(home) == ["Once its turns have ended: codex app-server daemon restart"]
    assert mends(home) == []
