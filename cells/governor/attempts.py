"""What a tool result comes to: a hint, an outcome, and a fingerprint that ignores noise. No I/O."""

import json
import re
from typing import Any, NamedTuple

from cells.governor.events import ToolResult
from cells.home.masking import excerpt
from cells.home.text import digest

OK, FAILED, NOTHING_FOUND, WAITED = "ok", "failed", "found nothing", "waited"
HINT_ARGUMENTS = ("path", "file_path", "command", "url", "query", "pattern", "name")
HINT_CHARS = 80
ENDING_CHARS = 160
EXAMINED_CHARS = 8000

_WRAPPER = r"(?:\w+=\S*|do|then|env|time|sudo|xargs(?: -\S+)*|timeout \S+|git(?: -[Cc] \S+| --\S+)*)\s+"
_STARTS_A_COMMAND = rf"(?:^|[;&|(\n])[ \t]*+(?:{_WRAPPER}){{0,4}}(?:[\w./-]*/)?"
_SEARCHES = _STARTS_A_COMMAND + r"(?:[efpz]?grep|rg|ag|ack|fd|find|locate|which|command -v)\b"
_ENDS_IN_A_SEARCH = _SEARCHES + r"""(?:"[^"]*"|'[^']*'|[^;&|\n"'])*+\s*\Z"""
_WAITS = (
    _STARTS_A_COMMAND
    + r"(?:sleep|wait)\b|\s--(?:wait|watch)(?:\s|$)|\b(?:kubectl|docker|run) (?:wait|watch)\b"
)
_TROUBLE = ("error", "fail", "fatal", "no such", "not found", "denied", "traceback")
# The first group, a countdown, is progress and stays.
_NOISE = r"""(?aix)
      (\b(?:remaining|eta|left)\W{1,3}[\d:.]+ | \b\d{1,9}\ ?\w{1,8}\ (?:remaining|left))
    | \d{4}-\d\d-\d\d[T\ ]\d\d:\d\d(?::\d\d)?[.,\d]* | \b\d\d?:\d\d:\d\d[.,\d]* | \b1[78]\d{8}(?:\d{3}|\.\d+)?\b
    | \b(?:\d{1,4}[hm]\ ?){0,2}\d[\d.]{0,20}+\ ?(?:[nuµm]?s|secs?|seconds?|milliseconds?)\b
    | (?:duration|elapsed|took|time)(?:stamp|_?m?s|_?seconds)?\W{1,3}\d[\d.:]*
    | \b(?:p?pg?id|(?:process|thread)\W?id)\W{0,3}\d+ | \bprocess\ \d{3,}+(?!\ of)
    | (?<=\w\[)\d{3,7}(?=\]:) | (?<=\(node:)\d+
    | \b0x[0-9a-f]{6,} | /tmp/[\w.-]{0,20}tmp[\w.-]+ | \bpytest-\d+
"""
_DIGITS = str.maketrans("", "", "0123456789")


class Attempt(NamedTuple):
    """`fingerprint` is equal for the same call with the same result."""

    hint: str
    outcome: str
    ending: str
    fingerprint: str

    @property
    def call(self) -> str:
        """Equal for the same call, whatever its result."""
        return self.fingerprint[:16]

    def moved_on_from(self, earlier: "Attempt") -> bool:
        """The same call with another result: polling that is getting somewhere."""
        return self.fingerprint != earlier.fingerprint and self.fingerprint[:16] == earlier.fingerprint[:16]


def attempt_of(result: ToolResult) -> Attempt:
    outcome = _outcome(result)
    arguments = result.arguments
    if isinstance(arguments, dict) and "command" in arguments:
        arguments = {name: value for name, value in arguments.items() if name != "description"}
    call = json.dumps([result.tool, arguments], sort_keys=True, default=str)
    ending = outcome
    if outcome == FAILED:
        status = "" if result.exit_code is None else f" (exit {result.exit_code})"
        ending = f"{FAILED}{status}: {_cause(result.output)}".removesuffix(": ")
    fingerprint = f"{digest(call)}:{digest(outcome + _without_noise(result.output))}"
    return Attempt(_hint(result), outcome, ending, fingerprint)


def _outcome(result: ToolResult) -> str:
    command = _command(result.arguments)
    words = {word.lower() for word in re.findall("[A-Z]?[a-z]+", result.tool)}
    blocks = isinstance(result.arguments, dict) and any(
        result.arguments.get(name) for name in ("block", "wait")
    )
    if (
        blocks
        or words & {"wait", "sleep", "poll"}
        or words == {"monitor"}
        or _runs(_WAITS, command, "wa", "sleep")
    ):
        # Waiting is the point only when nothing else went wrong.
        return FAILED if result.failed else WAITED
    if not result.failed:
        return OK
    said = result.output[:200].strip()
    if said in ("", "0") and result.exit_code in (1, 123, None) and _runs(_SEARCHES, command, ""):
        return NOTHING_FOUND
    quiet = not any(word in result.output[-EXAMINED_CHARS:].lower() for word in _TROUBLE)
    if result.exit_code == 1 and quiet and "&&" not in command and _runs(_ENDS_IN_A_SEARCH, command, ""):
        return NOTHING_FOUND
    searches = words & {"search", "grep", "glob", "find"}
    return NOTHING_FOUND if searches and re.match(r"(?i)(no (match|result|file)|$)", said) else FAILED


def _runs(pattern: str, command: str, *clues: str) -> bool:
    # Compiling a pattern is a hook's dearest step, so most commands are ruled out without one.
    return any(clue in command for clue in clues) and re.search(pattern, command) is not None


def _command(arguments: Any) -> str:
    """The shell command, without any document that it feeds to a program."""
    command = (arguments.get("command") or arguments.get("cmd")) if isinstance(arguments, dict) else arguments
    text = " ".join(map(str, command)) if isinstance(command, list) else command
    return text[:EXAMINED_CHARS].partition("<<")[0] if isinstance(text, str) else ""


def _hint(result: ToolResult) -> str:
    arguments = result.arguments if isinstance(result.arguments, dict) else {}
    aim = next((value for name in HINT_ARGUMENTS if (value := arguments.get(name))), "")
    text = " ".join(map(str, aim)) if isinstance(aim, list) else str(aim)
    return f"{excerpt(result.tool, HINT_CHARS)}({excerpt(text, HINT_CHARS)})"


def _cause(output: str) -> str:
    """The last line that names an error, else the last line."""
    if "PRIVATE KEY-----" in output:
        return "(a private key)"  # its lines do not look secret one at a time
    lines = [line for line in output[-EXAMINED_CHARS:].splitlines() if line.strip()]
    named = [line for line in lines if any(word in line.lower() for word in ("error", "fail", "fatal"))]
    return excerpt((named or lines or [""])[-1], ENDING_CHARS)


def _without_noise(output: str) -> str:
    """The output less its timings, timestamps, process ids and addresses."""
    if len(output) > 2 * EXAMINED_CHARS:
        start = output.find("\n", EXAMINED_CHARS // 2, EXAMINED_CHARS) + 1 or EXAMINED_CHARS
        middle = output[start:-EXAMINED_CHARS].translate(_DIGITS)
        return _without_noise(output[:start]) + middle + _without_noise(output[-EXAMINED_CHARS:])
    return re.sub(_NOISE, r"\1", output) if len(output.translate(_DIGITS)) < len(output) else output
