"""Which clients are connected to a home, and what is wrong with each connection."""

from contextlib import suppress
from typing import NamedTuple

from cells.agent.clients import CLIENTS
from cells.agent.connect.connection import Connection
from cells.agent.connect.earlier_servers import clients_with_earlier_servers
from cells.agent.connect.receipts import Receipts, Target
from cells.agent.setup import Problem
from cells.home import Home, Refusal
from cells.home.location import abbreviate


class ConnectionHealth(NamedTuple):
    connection: Connection
    name: str  # "Codex in ~/code/shop"
    problems: list[Problem]


def connections(home: Home) -> list[Connection]:
    """Those that have a receipt, those in the user's client settings, and those that 0.1.0 listed."""
    receipts = Receipts(home)
    targets = receipts.targets()
    for client in CLIENTS:
        with suppress(Refusal):  # a damaged file of a client that may never have been connected
            if Connection(home, client).exists():
                targets.append(Target(client, None))
    with suppress(Refusal):  # any agent can damage that list, and must not hide the others by it
        targets += receipts.unconfirmed_targets()
    return [Connection(home, *target) for target in dict.fromkeys(targets)]


def check_connections(home: Home) -> list[ConnectionHealth]:
    confirmed = Receipts(home).targets()
    with_earlier_servers = clients_with_earlier_servers(home)
    checked = []
    for connection in connections(home):
        name = connection.adapter.title
        if connection.project:
            name += f" in {abbreviate(connection.project)}"
        if connection.project and (connection.client, connection.project) not in confirmed:
            # Only the home names this folder, so none of its files is opened.
            problems = [_run_connect_again(connection, "celldeck 0.1.0 listed it, so it is out of date")]
        else:
            problems = _problems(connection)
        if connection.client in with_earlier_servers:
            text = "it still runs the celldeck from before your last upgrade"
            problems.append(Problem(text, connection.adapter.to_restart))
        checked.append(ConnectionHealth(connection, name, problems))
    return checked


def _problems(connection: Connection) -> list[Problem]:
    try:
        is_current = connection.is_current()
    except Refusal as refusal:
        return [Problem(str(refusal), "Mend what it names, and run connect again.")]
    problems = connection.problems()
    if not is_current:
        problems.insert(0, _run_connect_again(connection, "its entries are missing or out of date"))
    return problems


def _run_connect_again(connection: Connection, cause: str) -> Problem:
    command = f"celldeck connect {connection.client}"
    if connection.project:
        command += " --project, in that folder"
    return Problem(f"{cause}: run connect again", command)
