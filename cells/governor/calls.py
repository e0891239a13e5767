"""What kind of call it is: an edit, a search, a wait, a check. Judged by its tool and its command. No I/O."""

import functools
import re
from typing import Any

from cells.home.masking import command_excerpt, excerpt

HINT_CHARS = 80
COMMAND_CHARS = 8000
PATH_ARGUMENTS = ("path", "file_path")
TEXT_ARGUMENTS = ("command", "url", "query", "pattern", "name")
EDITING = frozenset(("edit", "editor", "write", "patch", "replace"))
SHOWING = frozenset(("read", "grep", "edit", "editor", "replace"))
NOT_FILES = frozenset(("todo", "todos", "stdin", "memory"))

_WRAPPER = r"(?:\w+=\S*|do|then|env|time|sudo|xargs(?: -\S+)*|timeout \S+|git(?: -[Cc] \S+| --\S+)*)\s+"
_STARTS = rf"(?:^|[;&|(\n])[ \t]*+(?:{_WRAPPER}){{0,4}}(?:[\w./-]*/)?"
_SEARCHES = _STARTS + r"(?:[efpz]?grep|rg|ag|ack|fd|find|locate|which|command -v)\b"
_ENDS_IN_A_SEARCH = _SEARCHES + r"""(?:"[^"]*"|'[^']*'|[^;&|\n"'])*+\s*\Z"""
_WAITS = _STARTS + r"(?:sleep|wait)\b|\s--(?:wait|watch)(?:\s|$)|\b(?:kubectl|docker|run) (?:wait|watch)\b"
_EDITS = r"""(?x)
      \b(?:sed|perl)\ (?:-\w+\ )*-\w*i | \bgit\ apply\b | \bapply_patch\b | \bpatch\ (?:-p|<)
    | \b(?:cat|echo|printf)\b [^|;&\n]{0,400}? (?<![\d>])>>?+\ *+(?!&|/dev/)
    | \.write_text\( | \bopen\([^\n]{1,200}?,\ *["'][wa]["']
"""
_RUNNERS = r"""(?x) (?<![\w.-])
    ( pytest | unittest | tox | mypy | jest | vitest | mocha | tsc | playwright | mvnw? | gradlew? | javac
    | make | ctest | ninja | gcc | clang | (?:go|cargo)\ (?:test|build|check|vet|clippy|nextest)
    | (?:npm|pnpm|yarn|bun|mise)\ (?:run\ )?(?:test|build|typecheck|check|lint)
    ) (?![\w./-])
"""
_STARTS_OR_STOPS = r"""(?x)
    (?<![&>|])&(?![&>]) | \b(?:pkill|killall|nohup|restart|start|stop|install|push|rerun|rm)\b(?![./-])
    | \bkill\ (?!-0) | \bcompose\ (?:up|down)\b
"""
_ASKS_AFTER_A_PROCESS = _STARTS + r"(?:ps|pgrep|pidof|jobs|kill -0)\b"
_READS_A_JOBS_LOG = r"\btail\b[^|;&]*\.(?:log|out|output)\b|/[\w-]+\.output\b"
_ASKS_FOR_A_STATUS = r"\b(?:(?<!git )status|checks|run (?:view|list)|kubectl get|docker ps|squeue|curl)\b"
_SAYS_ALIVE = r"(?i)(?<!not )\b(?:running|pending|queued|in[ _-]progress|ContainerCreating)\b"


class Call:
    """Without `masked`, its hint is quick to make, and must be neither stored nor shown."""

    def __init__(self, tool: str, arguments: Any, files: str = "", *, masked: bool = True):
        self.tool = tool
        self.arguments = _as_members(arguments)
        self.words = _words_of(tool)
        self.script = _first(self.arguments, ("command", "cmd"))[:COMMAND_CHARS]
        self.command = self.script.partition("<<")[0]  # without any document that it feeds to a program
        self.files = files or _first(self.arguments, PATH_ARGUMENTS)
        self.is_edit_tool = self._is_edit_tool()
        # Its output is a file's text, in which a failure or a timing is only quoted.
        self.shows_files = not self.words.isdisjoint(SHOWING) and not self.files.endswith(".output")
        self._masked = masked

    def hint(self) -> str:
        """The tool and what it aimed at, such as Bash(make test), with nothing that could be a credential."""
        if not self._masked:
            return f"{self.tool}({self.files})"
        if self.files:
            return f"{_tool_name(self.tool)}({_path_hint(self.files)})"
        aim = command_excerpt(_first(self.arguments, TEXT_ARGUMENTS), HINT_CHARS)
        return f"{_tool_name(self.tool)}({aim})"

    def is_edit(self) -> bool:
        if self.is_edit_tool:
            return True
        return _has(_EDITS, self.script, ">", "sed -", "perl -", "patch", "apply", "write_text", "open(")

    def is_search_tool(self) -> bool:
        return bool(self.words & {"search", "grep", "glob", "find"})

    def has_a_search(self) -> bool:
        return re.search(_SEARCHES, self.command) is not None

    def ends_in_a_search(self) -> bool:
        return "&&" not in self.command and re.search(_ENDS_IN_A_SEARCH, self.command) is not None

    def runner(self) -> str:
        """The common test runner or compiler that the command runs, or ""."""
        match = re.search(_RUNNERS, self.command)
        if not match:
            return ""
        return match[1]

    def does_work(self) -> bool:
        """Whether it builds, tests, starts or stops something, where a poll would only look."""
        return bool(self.command) and bool(self.runner() or re.search(_STARTS_OR_STOPS, self.command))

    def waits(self) -> bool:
        if self.words & {"wait", "sleep", "poll"} or self.words == {"monitor"}:
            return True
        if self.arguments.get("block") or self.arguments.get("wait"):
            return True
        return _has(_WAITS, self.command, "wait", "watch", "sleep")

    def finds_a_job_alive(self, output: str, failed: bool) -> bool:
        """Whether it asks after a process, reads a job's log, or gets a status such as "running"."""
        if not failed and _has(_READS_A_JOBS_LOG, self.command or self.files, ".log", ".out"):
            return True
        if not failed and _has(_ASKS_AFTER_A_PROCESS, self.command, "ps ", "pgrep", "pidof", "jobs", "kill"):
            return bool(output.strip()) or "kill -0" in self.command
        is_status_tool = self.words & {"output", "status", "stdin", "job", "check", "get"}
        if is_status_tool or _has(
            _ASKS_FOR_A_STATUS, self.command, "stat", "gh ", "kube", "ps", "sq", "curl"
        ):
            return re.search(_SAYS_ALIVE, output[:COMMAND_CHARS]) is not None
        return False

    def _is_edit_tool(self) -> bool:
        if self.words.isdisjoint(EDITING) or self.script == "view":
            return False
        return self.words.isdisjoint(NOT_FILES)


@functools.lru_cache(maxsize=256)
def _words_of(tool: str) -> frozenset[str]:
    return frozenset(word.lower() for word in re.findall("[A-Z]?[a-z]+", tool[:200]))


@functools.lru_cache(maxsize=256)
def _tool_name(tool: str) -> str:
    return excerpt(tool, HINT_CHARS)


def _path_hint(path: str) -> str:
    """A long path loses its start, because its end names the file."""
    shown = excerpt(path, 1000)
    if len(shown) > HINT_CHARS:
        return f"…{shown[1 - HINT_CHARS :]}"
    return shown


def _as_members(arguments: Any) -> dict[str, Any]:
    if isinstance(arguments, dict):
        return arguments
    if isinstance(arguments, str):
        return {"cmd": arguments}
    return {}


def _first(arguments: dict[str, Any], names: tuple[str, ...]) -> str:
    for name in names:
        value = arguments.get(name)
        if value and isinstance(value, list):
            return " ".join(map(str, value))
        if value:
            return str(value)
    return ""


def _has(pattern: str, text: str, *clues: str) -> bool:
    """A pattern is dear to compile and to run, so most texts are ruled out by `clues` alone."""
    for clue in clues:
        if clue in text:
            return re.search(pattern, text) is not None
    return False
