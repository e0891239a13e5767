"""A watch: what it calls, and how it has fared."""

import re
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, NamedTuple

from cells.fleet.settings import SERVER_URL, VARIABLE_NAME
from cells.home.errors import BadInput, Conflict
from cells.home.jsontext import check_depth, dump_json, parse_json
from cells.home.text import one_line

if TYPE_CHECKING:
    from cells.fleet.definition import Definition
    from cells.fleet.pins import Pin

STDIO = "stdio"  # the `source` of a watch whose command line the operator typed
SHORTEST_PREVIEW_SECONDS = 10


class Query(NamedTuple):
    """What a caller asks for. What is None comes from the watch's record, else from the defaults."""

    tool: str
    arguments: dict[str, Any] | None = None
    id_field: str | None = None
    show_fields: tuple[str, ...] | None = None
    watch: str | None = None
    max_new: int | None = None
    lines: bool | None = None

    @property
    def name(self) -> str:
        return watch_name(self.watch or self.tool)


@dataclass(frozen=True)
class Watch:
    name: str
    tool: str = ""
    arguments: dict[str, Any] | None = None  # None: only Nodecode's state file knows this watch
    id_field: str = "id"
    show_fields: tuple[str, ...] = ("title",)
    max_new: int = 20
    lines: bool = False  # each line of a text answer is an item

    # Only the operator sets these. They count for nothing while `unconfirmed` gives a reason.
    added: bool = False
    server: str = ""
    token_env: str = ""
    token_file: str = ""
    source: str = ""  # where `definition` came from: STDIO, or as in `--from`
    preview_seconds: int = 0

    checked_at: int = 0
    error: str = ""
    warning: str = ""
    recent: tuple[str, ...] = ()  # the lines last reported, latest first
    backlog: dict[str, str] = field(default_factory=dict)  # found and not yet reported: lines by id
    failures: int = 0  # of its job, in a row
    failure: str = ""
    retry_at: int = 0

    # From the private folder.
    definition: "Definition | None" = field(default=None, repr=False)
    pin: "Pin | None" = None
    unconfirmed: str = ""

    # From the state file.
    seen: int = 0
    updated_at: str = ""
    problem: str = ""

    @property
    def has_own_access(self) -> bool:
        """Whether it has a server or a token other than the configured ones."""
        return bool(self.server or self.source or self.token_env or self.token_file)

    @property
    def trusted(self) -> bool:
        return self.added and not self.unconfirmed

    @property
    def is_held(self) -> bool:
        """Whether it cannot be called until it is confirmed. Without its own access, it only loses trust."""
        return bool(self.unconfirmed) and self.has_own_access

    def asked(self, query: Query) -> "Watch":
        """This watch with the query's members, unless they would make its seen ids mean something else."""
        if self.tool:
            self.check_same_items(query)
        return self.redefined(query)

    def redefined(self, query: Query) -> "Watch":
        members = query._replace(watch=None)._asdict()
        given = {name: value for name, value in members.items() if value is not None}
        given.setdefault("arguments", self.arguments or {})
        return checked(replace(self, **given))

    def check_same_items(self, query: Query) -> None:
        labels = {"tool": "tool", "id_field": "id field", "arguments": "arguments", "lines": "lines option"}
        for name, label in labels.items():
            had, wanted = getattr(self, name), getattr(query, name)
            if had is None or wanted is None or had == wanted:
                continue
            shown = one_line(dump_json(had).decode(), 120)
            raise Conflict(
                f"the watch {self.name} has the {label} {shown}: use that, give this one "
                f"another watch name, or start it again with: celldeck fleet forget {self.name}"
            )


def watch_name(text: str) -> str:
    """Also its file name, as Nodecode makes it."""
    if not text.strip():
        raise BadInput("name a tool or a watch")
    name = re.sub(r"[^\w.-]", "-", text.strip())[:64]
    return name.encode()[:200].decode(errors="ignore")


def read_arguments(text: str) -> dict[str, Any]:
    arguments = parse_json(text.strip() or "{}", "the arguments")
    if not isinstance(arguments, dict):
        raise BadInput('the arguments must be a JSON object, such as {"folder": "inbox"}')
    return arguments


def checked(watch: Watch) -> Watch:
    check_depth(watch.arguments, "the arguments")
    if not watch.tool.strip():
        raise BadInput("the tool is empty")
    if not watch.id_field.strip():
        raise BadInput("the id field is empty")
    if watch.max_new < 1:
        raise BadInput("max_new must be at least 1")
    if watch.preview_seconds != 0 and watch.preview_seconds < SHORTEST_PREVIEW_SECONDS:
        raise BadInput(f"previews must be at least {SHORTEST_PREVIEW_SECONDS} seconds apart, or 0 for none")
    return watch


def with_access(watch: Watch, **given: Any) -> Watch:
    """The watch with the operator's `server`, `definition` and `pin`, token, or `preview_seconds`.

    A new server replaces the old one of either kind, and does not inherit its token.
    """
    if given.get("definition"):
        if given.get("server"):
            raise BadInput("give one of --server, --stdio and --from")
        pin: Pin | None = given.get("pin")
        source = pin.source if pin else STDIO
        given = {"server": "", "pin": None, "source": source, **given}
    elif "server" in given:
        given = {**given, "definition": None, "pin": None, "source": ""}
    changed = replace(watch, **given)
    if (changed.server, changed.source) != (watch.server, watch.source):
        changed = replace(
            changed, token_env=given.get("token_env", ""), token_file=given.get("token_file", "")
        )
    _check_access(changed)
    return changed


def _check_access(watch: Watch) -> None:
    if watch.server and not re.match(SERVER_URL, watch.server):
        raise BadInput("the server must be an http:// or https:// address")
    if watch.token_env and not re.match(VARIABLE_NAME, watch.token_env):
        raise BadInput("give the variable's name, not the token")
    if watch.token_env and watch.token_file:
        raise BadInput("give a token variable or a token file, not both")
    if watch.token_file and watch.definition and watch.definition.command:
        raise BadInput("a program takes no token file: put NAME=value before it, or give --token-env")


def health(watch: Watch) -> str:
    """What is wrong with the watch, or ""."""
    if watch.problem:
        return f"corrupt: {watch.problem}"
    if watch.unconfirmed:
        return f"unconfirmed: {watch.unconfirmed}"
    if watch.error:
        return f"read failed: {watch.error}"
    if watch.failures:
        return f"job failing, {watch.failures} in a row: {watch.failure}"
    return watch.warning


def last_activity(watch: Watch) -> float:
    """When it was last checked or updated; 0 for never."""
    from datetime import datetime

    try:
        return max(watch.checked_at, datetime.fromisoformat(watch.updated_at).timestamp())
    except (ValueError, OverflowError):
        return watch.checked_at
