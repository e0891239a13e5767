"""How to reach an MCP server: a program to start, or an address to call."""

import os
import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace

from cells.home.errors import BadConfig, BadInput

# In a definition, ${NAME} and ${NAME:-default} stand for a variable, and $$ for a dollar sign.
_REFERENCE = r"\$\$|\$\{(?P<name>\w+)(?::-(?P<default>[^}]*))?\}"
_SHELL_REFERENCE = r"\$(?:(?P<bare>[A-Za-z_]\w*)|\{(?P<name>\w+)(?::-(?P<default>[^}]*))?\})"
_ASSIGNMENT = r"[A-Za-z_]\w*="


@dataclass(frozen=True)
class Definition:
    """Has a `command` or a `url`. Its texts may refer to variables, which are looked up at each call."""

    command: tuple[str, ...] = ()
    variables: dict[str, str] = field(default_factory=dict, repr=False)
    folder: str = ""
    path: str = ""  # the operator's PATH, which cron and a client's servers do not have

    url: str = ""
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    sse: bool = False  # the older HTTP transport, with one stream for all replies

    def rewritten(self, rewrite: Callable[[str], str]) -> "Definition":
        """With `rewrite` applied to every text that can refer to a variable."""
        return replace(
            self,
            command=tuple(rewrite(word) for word in self.command),
            variables={name: rewrite(value) for name, value in self.variables.items()},
            folder=rewrite(self.folder),
            url=rewrite(self.url),
            headers={name: rewrite(value) for name, value in self.headers.items()},
        )

    def referred_variables(self) -> set[str]:
        texts = [*self.command, *self.variables.values(), self.folder, self.url, *self.headers.values()]
        names = {match["name"] for text in texts for match in re.finditer(_REFERENCE, text)}
        return names - {None, "HOME", "PATH"}

    def resolved(self, environment: Mapping[str, str]) -> "Definition":
        """With each variable's value in its place. Refuses if one that has no default is not set."""
        if self.path:
            environment = {**environment, "PATH": self.path}

        def value_of(match: re.Match[str]) -> str:
            name = match["name"]
            if name is None:
                return "$"
            value = environment.get(name, "").strip() or match["default"]
            if value is None:
                raise BadConfig(f"the server's variable {name} is not set here")
            return value

        return self.rewritten(lambda text: re.sub(_REFERENCE, value_of, text))

    def started_from(self, folder: str) -> "Definition":
        """Fixed to a working folder and to this process's PATH, so that it starts alike from anywhere."""
        if not self.command:
            return self
        own_folder = os.path.expanduser(self.folder)
        if not own_folder.startswith("${"):
            own_folder = os.path.normpath(os.path.join(literal(folder), own_folder))
        return replace(self, folder=own_folder, path=os.environ.get("PATH", os.defpath))


def literal(text: str) -> str:
    """A text for a definition, in which nothing is a variable."""
    return text.replace("$", "$$")


def reference(name: str, default: str | None = None) -> str:
    """A text for a definition that stands for one variable."""
    if default is None:
        return f"${{{name}}}"
    return f"${{{name}:-{default}}}"


def with_references(text: str, syntax: str = _SHELL_REFERENCE) -> str:
    """A text for a definition, from one whose variables are written as the pattern `syntax` says.

    The pattern gives the variable in the group `name` or `bare`, and may have a group `default`.
    """
    pieces = []
    position = 0
    for match in re.finditer(syntax, text):
        groups = match.groupdict()
        pieces.append(literal(text[position : match.start()]))
        pieces.append(reference(groups.get("bare") or groups["name"], groups.get("default")))
        position = match.end()
    pieces.append(literal(text[position:]))
    return "".join(pieces)


def from_command_line(line: str) -> Definition:
    """A program to start with no shell. Words such as NAME=value before it are its variables."""
    try:
        words = shlex.split(line)
    except ValueError as error:
        raise BadInput(f"the command line cannot be read: {str(error).lower()}") from None
    variables = {}
    while words and re.match(_ASSIGNMENT, words[0]):
        name, _, value = words.pop(0).partition("=")
        variables[name] = with_references(os.path.expanduser(value))
    if not words:
        raise BadInput("the command line names no program")
    command = tuple(literal(os.path.expanduser(word)) for word in words)
    return Definition(command, variables).started_from(os.getcwd())
