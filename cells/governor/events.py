"""What can happen to a session."""

from typing import Any, NamedTuple


class ToolResult(NamedTuple):
    tool: str
    arguments: Any = None
    output: str = ""
    failed: bool = False
    exit_code: int | None = None
    stopped: bool = False  # the user interrupted or declined it
    round: str = ""  # an id that the calls of one model reply share; "" when unknown
    not_run: bool = False  # the client cancelled it, because another call of the round failed
    round_size: int = 0  # how many calls that reply made; 0 when unknown
    files: str = ""  # the paths that it aims at, where no argument `path` or `file_path` names them


class Prompt(NamedTuple):
    """The user has spoken."""

    text: str


class ProviderError(NamedTuple):
    message: str = ""


class Round(NamedTuple):
    """The model is about to be called. Not needed where each result names its round."""


Event = ToolResult | Prompt | ProviderError | Round
