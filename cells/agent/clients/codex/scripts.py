"""Codex's newer models call tools from a script, which is all that the transcript has until each call ends.

The script is read as text, so a call in a loop or behind a condition is taken as one call.
"""

import re
from typing import Any

from cells.agent.clients.shared.transcripts import Row, parsed

FAILED = "Script failed"
SCRIPT_CHARS = 100_000

_CALL = r"\btools\.(\w+)\("
_STRING = r""""(?:[^"\\]|\\.)*+"|'(?:[^'\\]|\\.)*+'|`(?:[^`\\]|\\.)*+`"""
_COMMAND = rf"""\bcmd["']?\s*:\s*({_STRING})"""


def script_of(call: Row) -> str:
    """Empty for a call of any other tool."""
    if call.get("name") != "exec" or call.get("type") != "custom_tool_call":
        return ""
    return str(call.get("input"))[:SCRIPT_CHARS]


def tools_in(script: str) -> list[str]:
    return re.findall(_CALL, script)


def first_call(script: str) -> tuple[str, Any]:
    """As a hook would name it: its tool and its arguments. Only a command's can be read out."""
    tool = next(iter(tools_in(script)), "script")
    command = re.search(_COMMAND, script, re.DOTALL)
    if tool != "exec_command" or not command:
        return tool, {"script": script}
    text = parsed(command[1])
    if text == command[1]:  # it is not JSON
        text = text[1:-1]
    return "Bash", {"command": text}


def error_in(output: str) -> str:
    """What a script threw, if it did."""
    if not output.startswith(FAILED):
        return ""
    return output.rpartition("Script error:")[2].strip()
