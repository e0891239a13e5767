"""Answering a background subagent's permission dialog with a key, in tmux.

That dialog shows only once our hook has ended, so no hook is left to answer it. Only a digit is ever sent,
and only when the screen shows the dialog of that very request.
"""

import os
import re
import time
from typing import NamedTuple

from cells.agent.clients.shared.looking import looks_within
from cells.agent.clients.shared.screens import squeezed
from cells.agent.terminals import Terminal
from cells.home import Conflict
from cells.requests import ALLOW, ALWAYS, COMMAND, DIFF, Decision, Request

SHOWS_WITHIN = 1.5
LOOK_EVERY = 0.05
# Claude Code drops a key that comes just after its dialog has appeared.
TAKES_KEYS_AFTER = 0.6


class Dialog(NamedTuple):
    heading: str
    subject: str  # between the dashed lines: the command, or the change
    options: dict[str, str]  # each one's key, by its words


def press_for(terminal: Terminal, request: Request, others: list[Request], decision: Decision) -> None:
    """`others` are the agent's other open requests. If the dialog could be one of theirs, no key is sent."""
    _wait_for_dialog(terminal, request)
    time.sleep(TAKES_KEYS_AFTER)
    dialog = _wait_for_dialog(terminal, request)
    if any(_shows(dialog, other) for other in others):
        raise Conflict(f"its dialog could be that of {request.id} or of another: answer it in its terminal")
    terminal.press(_key_for(dialog, request, decision))
    for _ in looks_within(SHOWS_WITHIN, LOOK_EVERY):
        if read_dialog(terminal.screen()) != dialog:
            return
    raise Conflict(f"its terminal still shows the dialog of {request.id}: try again")


def read_dialog(screen: str) -> Dialog:
    """What stands under the screen's last rule. With no dialog up that is the prompt's footer, with no options."""
    block = re.split(r"(?m)^─{20,}$", screen)[-1]
    heading, *rest = re.split(r"(?m)^╌{20,}$", block)
    _, _, choices = block.rpartition("Do you want to")
    options = {words.strip(): key for key, words in re.findall(r"(?m)^[ ❯]+(\d)\. (.*)$", choices)}
    return Dialog(heading, "".join(rest[:-1]), options)


def _wait_for_dialog(terminal: Terminal, request: Request) -> Dialog:
    for _ in looks_within(SHOWS_WITHIN, LOOK_EVERY):
        dialog = read_dialog(terminal.screen())
        if _shows(dialog, request):
            return dialog
    raise Conflict(f"its terminal does not show the whole dialog of {request.id}: answer it there")


def _shows(dialog: Dialog, request: Request) -> bool:
    is_a_subagents = " · from the " in dialog.heading
    if "Yes" not in dialog.options or is_a_subagents != bool(request.agent):
        return False
    if request.form == COMMAND:
        return squeezed(dialog.subject) == squeezed(request.body)
    if request.form == DIFF:
        return os.path.basename(request.text.removeprefix("Edit ")) in dialog.heading
    tool = request.tool.rpartition("__")[2].replace("_", "")
    return tool.casefold() in squeezed(dialog.heading).replace("_", "").casefold()


def _key_for(dialog: Dialog, request: Request, decision: Decision) -> str:
    wanted = "No"
    if decision.verb == ALLOW:
        wanted = "Yes"
    elif decision.verb == ALWAYS:
        pattern = request.rule.partition("(")[2].removesuffix(")")
        wanted = f"Yes, and don’t ask again for: {pattern}"
    if wanted not in dialog.options:
        raise Conflict(f'its dialog has no option "{wanted}": choose another, or answer it in its terminal')
    return dialog.options[wanted]
