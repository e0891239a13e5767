"""How Claude Code words the end of a tool call, in its hooks and in its transcripts alike."""

import re
from typing import Any

from cells.governor.events import ToolResult

STOPPED = (
    "The user doesn't want to",
    "[Request interrupted",
    "User rejected",
    "Permission to use",
    "Interrupted by user",
)


def claude_result(
    tool: str, arguments: Any, text: str, *, failed: bool, interrupted: bool = False
) -> ToolResult:
    status = re.match(r"(?:Error: )?Exit code (\d{1,5})\s*", text) if failed else None
    output = (text[status.end() :] if status else text).removeprefix("<tool_use_error>")
    stopped = interrupted or (failed and output.startswith(STOPPED))
    exit_code = int(status[1]) if status else None
    return ToolResult(tool, arguments, output.removesuffix("</tool_use_error>"), failed, exit_code, stopped)


def text_of(content: Any) -> str:
    """The text of a message's content, which is a string or a list of blocks."""
    if isinstance(content, list):
        return "\n".join(
            str(block.get("text") or block) if isinstance(block, dict) else str(block) for block in content
        )
    return "" if content is None else str(content)
