"""A watch: what it calls, and how it has fared."""

import re
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

from cells.fleet.settings import SERVER_URL, VARIABLE_NAME
from cells.home.errors import BadInput, Conflict
from cells.home.jsontext import check_depth, dump_json, parse_json
from cells.home.text import one_line


class Query(NamedTuple):
    """What a caller asks for. What is None comes from the watch's record, else from the defaults."""

    tool: str
    arguments: dict[str, Any] | None = None
    id_field: str | None = None
    show_fields: tuple[str, ...] | None = None
    watch: str | None = None
    max_new: int | None = None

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

    # Only the operator sets these.
    added: bool = False
    server: str = ""
    token_env: str = ""
    token_file: str = ""
    preview_seconds: int = 0

    checked_at: int = 0
    error: str = ""
    warning: str = ""
    recent: tuple[str, ...] = ()  # the lines last reported, latest first
    backlog: dict[str, str] = field(default_factory=dict)  # found and not yet reported: lines by id
    failures: int = 0  # of its job, in a row
    failure: str = ""
    retry_at: int = 0

    # From the state file.
    seen: int = 0
    updated_at: str = ""
    problem: str = ""

    def asked(self, query: Query) -> "Watch":
        """This watch with the query's members, unless they would make its seen ids mean something else."""
        given = {
            name: value for name, value in query._asdict().items() if value is not None and name != "watch"
        }
        for name in ("tool", "id_field", "arguments") if self.tool else ():
            had = getattr(self, name)
            if had is not None and given.get(name, had) != had:
                shown = one_line(dump_json(had).decode(), 120)
                raise Conflict(
                    f"the watch {self.name} has the {name.replace('_', ' ')} {shown}: use that, give this one "
                    f"another watch name, or start it again with: celldeck fleet forget {self.name}"
                )
        return checked(replace(self, **{"arguments": self.arguments or {}, **given}))


def watch_name(text: str) -> str:
    """Also its file name, as Nodecode makes it."""
    if not text.strip():
        raise BadInput("name a tool or a watch")
    return re.sub(r"[^\w.-]", "-", text.strip())[:64].encode()[:200].decode(errors="ignore")


def read_arguments(text: str) -> dict[str, Any]:
    arguments = parse_json(text.strip() or "{}", "the arguments")
    if not isinstance(arguments, dict):
        raise BadInput('the arguments must be a JSON object, such as {"folder": "inbox"}')
    return arguments


def checked(watch: Watch) -> Watch:
    check_depth(watch.arguments, "the arguments")
    faults = (
        (not watch.tool.strip(), "the tool is empty"),
        (not watch.id_field.strip(), "the id field is empty"),
        (watch.max_new < 1, "max_new must be at least 1"),
        (
            watch.server and not re.match(SERVER_URL, watch.server),
            "the server must be an http:// or https:// address",
        ),
        (
            watch.token_env and not re.match(VARIABLE_NAME, watch.token_env),
            "give the variable's name, not the token",
        ),
        (watch.token_env and watch.token_file, "give a token variable or a token file, not both"),
        (0 != watch.preview_seconds < 10, "previews must be at least 10 seconds apart, or 0 for none"),
    )
    if cause := next((cause for applies, cause in faults if applies), None):
        raise BadInput(cause)
    return watch


def health(watch: Watch) -> str:
    """What is wrong with the watch, or ""."""
    if watch.problem:
        return f"corrupt: {watch.problem}"
    if watch.error:
        return f"read failed: {watch.error}"
    return f"job failing, {watch.failures} in a row: {watch.failure}" if watch.failures else watch.warning


def last_activity(watch: Watch) -> float:
    """When it was last checked or updated; 0 for never."""
    from datetime import datetime

    try:
        return max(watch.checked_at, datetime.fromisoformat(watch.updated_at).timestamp())
    except (ValueError, OverflowError):
        return watch.checked_at
