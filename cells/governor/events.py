"""What can happen to a session."""

from typing import Any, NamedTuple


class ToolResult(NamedTuple):
    """`stopped` is for a call that the user interrupted or declined."""

    tool: str
    arguments: Any = None
    output: str = ""
    failed: bool = False
    exit_code: int | None = None
    stopped: bool = False


class Prompt(NamedTuple):
    """The user has spoken."""

    text: str


class ProviderError(NamedTuple):
    message: str = ""


class Round(NamedTuple):
    """The model is about to be called."""


Event = ToolResult | Prompt | ProviderError | Round
