"""Telling an operator who is away: `celldeck.notify_command`, once an event."""

import os
from dataclasses import dataclass

from cells.home.documents import Folder
from cells.home.errors import Refusal
from cells.home.faults import log_fault
from cells.home.folders import open_file
from cells.home.location import Home
from cells.home.masking import excerpt
from cells.home.settings import Settings, load_settings, setting
from cells.home.text import digest, harmless

REMEMBERED_FOR = 86400


@dataclass(frozen=True)
class NoticeSettings(Settings):
    alerts: bool = setting(True, "Ring the bell, raise a desktop notice and set the window title.")
    notify_command: list[str] = setting(
        [],
        "Run at each blocked agent, new question and trip, with no shell. The message is on its standard input, "
        'and replaces an argument that is exactly "{message}".',
        must='be a list of arguments, such as ["notify-send", "{message}"]',
    )
    announce_finished: bool = setting(False, "Also alert and notify when an agent finishes its turn.")


def announce(home: Home, event: str, message: str) -> None:
    """Run the command, detached, unless a process already has for `event`. Never raises."""
    try:
        command = load_settings(home, NoticeSettings).notify_command
        if command and not home.read_only and _claim(home, event):
            # An agent can choose the first word, which a program could take for an option or a file's name.
            _start(command, harmless(excerpt(message, 400)).lstrip("-+@<| "))
    except (Refusal, OSError, ValueError) as error:
        log_fault(home, "notify_command", str(error))


def _claim(home: Home, event: str) -> bool:
    folder = home.own("announced")
    try:
        os.close(open_file(folder / digest(event), os.O_WRONLY | os.O_CREAT | os.O_EXCL, home))
    except FileExistsError:
        return False
    Folder(folder, "", str, home=home).prune(home.clock() - REMEMBERED_FOR)
    return True


def _start(command: list[str], message: str) -> None:
    import subprocess
    import threading

    reader, writer = os.pipe()
    with open(reader, "rb") as standard_input:
        with open(writer, "wb") as pipe:
            pipe.write(f"{message}\n".encode())
        process = subprocess.Popen(
            [_filled_in(argument, message) for argument in command],
            stdin=standard_input,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
    threading.Thread(target=process.wait, daemon=True).start()


def _filled_in(argument: str, message: str) -> str:
    if argument == "{message}":
        return message
    return os.path.expanduser(argument)
