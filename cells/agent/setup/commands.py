"""The commands that a client runs to reach us, and telling them from the user's own."""

import shlex
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from cells.agent.preallowed import tools_to_preallow
from cells.agent.tool_names import DELX_HOME_TOOLS
from cells.fleet import Fleet
from cells.home import Home, Refusal
from cells.home.programs import installed_command

HOOK_PROGRAM = "celldeck-hook"
RELAY = Path(__file__).parent.parent / "relay.py"
WAITER_FILE = "/waiter-$PPID"


@dataclass(frozen=True)
class Commands:
    """The three shell commands exit 0 when celldeck is missing or broken, so they never block the agent."""

    arguments: list[str]  # the hook's program and arguments, for a plugin, which needs no shell
    relay: list[str]  # for a plugin: this, its client's process id and `arguments` reach the warm server
    hook: str  # for an event that is answered at once
    waiting_hook: str  # for an event that waits for the operator
    waiter: str  # exits 2 to wake the agent
    server: dict[str, Any]  # the MCP server's command and args
    token_variables: list[str]  # the watches' tokens, which the server needs from the environment
    allowed_tools: tuple[str, ...]  # may run without a prompt

    @property
    def withdrawn_tools(self) -> list[str]:
        """Those that an earlier `connect` may have allowed, and that now need their prompt."""
        return [tool for tool in DELX_HOME_TOOLS if tool not in self.allowed_tools]

    @staticmethod
    def of(home: Home, client: str) -> "Commands":
        root = str(home.root)
        arguments = [installed_command(HOOK_PROGRAM), client, "--home", root]
        direct = shlex.join(arguments)
        sockets = str(home.private("sockets"))
        return Commands(
            arguments=arguments,
            relay=_relay_start(sys.executable, str(RELAY), sockets),
            hook=_relayed(sys.executable, str(RELAY), sockets, direct),
            waiting_hook=_harmless(direct),
            waiter=_waking(sockets, direct),
            server={"command": installed_command("celldeck"), "args": ["--home", root, "mcp", "--hooked"]},
            token_variables=_token_variables(home),
            allowed_tools=tools_to_preallow(home),
        )


def is_our_hook(command: str) -> bool:
    """Whether `connect` wrote this, from any install and for any home.

    The command is built again from its own paths, in each form that we write, and must equal one of them.
    So a command of the user's that only mentions ours is never taken for ours.
    """
    try:
        words = shlex.split(command)
        option = words.index("--home")
        program, client, _, root = words[option - 2 : option + 2]
    except ValueError:
        return False
    if not (program.startswith("/") and program.endswith(f"/{HOOK_PROGRAM}")):
        return False
    direct = shlex.join([program, client, "--home", root])
    forms = [_harmless(direct)]
    forms += [_waking(word.removesuffix(WAITER_FILE), direct) for word in words if word.endswith(WAITER_FILE)]
    forms += [direct, f"exec {direct} --wake"]  # as 0.1.0 wrote them
    if words[3].endswith("/cells/agent/relay.py") and len(words) > 4:
        forms.append(_relayed(words[0], words[3], words[4], direct))
    return command in forms


def is_our_server(entry: Any) -> bool:
    if not isinstance(entry, dict):
        return False
    command = entry.get("command")
    if isinstance(command, list) and command:
        command = command[0]
    return Path(str(command)).name == "celldeck"


def _harmless(command: str) -> str:
    return f"{command} || true"


def _relay_start(python: str, relay: str, sockets: str) -> list[str]:
    return [python, "-I", "-S", relay, sockets]


def _relayed(python: str, relay: str, sockets: str, direct: str) -> str:
    """The relay hands the event to the agent's running MCP server, or else runs `direct`."""
    start = shlex.join(_relay_start(python, relay, sockets))
    return _harmless(f"{start} $PPID {direct}")


def _waking(sockets: str, direct: str) -> str:
    """Start a waiter unless this client has one. Status 2 wakes the agent, and every other becomes 0."""
    has_waiter = f"{{ read pid < {shlex.quote(sockets)}{WAITER_FILE} && kill -0 $pid; }} 2>/dev/null"
    return f"{has_waiter} || {direct} --wake; [ $? = 2 ] && exit 2; exit 0"


def _token_variables(home: Home) -> list[str]:
    with suppress(Refusal):  # fleet is off, or its settings are wrong
        return Fleet(home).token_variables()
    return []
