"""The few things that only a key in Codex's terminal can do. The key is always Esc, which allows nothing."""

from cells.agent.clients.codex import host
from cells.agent.terminals import Terminal
from cells.home import Refusal
from cells.home.agents import AgentRecord

PLAN_MENU = "Implement this plan?"
SUBAGENTS_DIALOG = "esc to cancel or o to open thread"


def terminal_of(agent: AgentRecord) -> Terminal | None:
    return Terminal.held_by(host.terminal_process(agent).pid, agent.tmux_socket, agent.pane)


def stop_turn(agent: AgentRecord) -> None:
    terminal = _listening_terminal(agent)
    if not terminal:
        raise Refusal(f"{host.NO_DAEMON}: press Esc in its terminal")
    terminal.press("Escape")


def close_plan_menu(agent: AgentRecord) -> None:
    """The menu under a plan is the terminal's own, so nothing that the daemon is told closes it."""
    terminal = _listening_terminal(agent)
    if not terminal:
        return
    lines = _last_lines(terminal)
    if PLAN_MENU in lines and "esc back" in lines[-1]:
        terminal.press("Escape")


def close_answered_dialogs(agent: AgentRecord) -> None:
    """A subagent's dialog stays up once it is answered from outside, and hides those that follow.

    Esc drops every dialog that the terminal has, so call this only when none of them is open.
    """
    terminal = _listening_terminal(agent)
    if terminal and "".join(_last_lines(terminal)).endswith(SUBAGENTS_DIALOG):
        terminal.press("Escape")


def _listening_terminal(agent: AgentRecord) -> Terminal | None:
    terminal = terminal_of(agent)
    if terminal and not agent.headless and terminal.takes_keys_for(host.terminal_process(agent).pid):
        return terminal
    return None


def _last_lines(terminal: Terminal) -> list[str]:
    return [line.strip() for line in terminal.screen().splitlines() if line.strip()][-10:]
