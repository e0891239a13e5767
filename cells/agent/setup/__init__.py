"""What a client's `install.py` is written with: our commands, and the kinds of file that hold them.

An `install.py` has `settings(commands, project)`, which lists the files to change. It may also have
`problems(project)`, which lists the client's own settings that keep us from working.
Nothing here writes to the disk; `cells.agent.connect` does.
"""

from cells.agent.setup.commands import Commands
from cells.agent.setup.hooks import hook_group
from cells.agent.setup.own_file import MARK, OwnFile
from cells.agent.setup.problems import (
    Problem,
    deciding_setting,
    disabled_hooks_problems,
    server_list_problems,
)
from cells.agent.setup.settings_file import SettingsFile

ClientFile = SettingsFile | OwnFile

__all__ = [
    "MARK",
    "ClientFile",
    "Commands",
    "OwnFile",
    "Problem",
    "SettingsFile",
    "deciding_setting",
    "disabled_hooks_problems",
    "hook_group",
    "server_list_problems",
]
