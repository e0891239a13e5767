"""A watch's form: the last step of making one, and the way to edit one."""

import json
from collections.abc import Callable
from typing import Any

from cells.fleet import Fleet, Query, Watch, read_arguments
from cells.home import BadInput
from console.views.face import Draft, Editing, Field
from console.views.work import Cancellable

BY_LINE = "(line)"  # in the place of an id field


def watch_form(fleet: Fleet, watch: Watch, heading: str, saved: Callable[[Watch], object]) -> Draft:
    async def add(values: dict[str, str]) -> Watch:
        draft = fleet.draft(_query(values), **_access(watch, values))
        if draft.tool != watch.tool:
            await fleet.check(draft)
        return fleet.confirm(draft)

    def save(editing: Editing) -> None:
        values = typed(editing)
        editing.save(Cancellable(lambda: add(values)), saved)

    focus = "name"
    if watch.arguments is None and watch.name:
        focus = "arguments"
    return Draft(heading, _fields(watch), save, focus=focus, title="Watch", size="medium")


def address_fields(watch: Watch) -> list[Field]:
    return [
        Field("server", "Own server", watch.server, placeholder="https://…; empty for the configured one"),
        Field("token_env", "Token variable", watch.token_env),
        Field("token_file", "Token file", watch.token_file),
    ]


def typed(editing: Editing) -> dict[str, str]:
    return {name: value.strip() for name, value in editing.values.items()}


def _fields(watch: Watch) -> list[Field]:
    id_field = BY_LINE if watch.lines else watch.id_field
    arguments = ""
    if watch.arguments is not None:
        arguments = json.dumps(watch.arguments, ensure_ascii=False)
    fields = [
        Field("name", "Name", watch.name, placeholder="the tool's"),
        Field("tool", "Tool", watch.tool),
        Field("id", "Id field", id_field, placeholder=f"id; or {BY_LINE} for each line of text"),
        Field("show", "Show", ", ".join(watch.show_fields)),
        Field("most", "Most new", str(watch.max_new)),
        Field(
            "every", "Preview every", str(watch.preview_seconds or ""), placeholder="seconds; empty for never"
        ),
    ]
    if not watch.definition:
        fields += address_fields(watch)
    return [*fields, Field("arguments", "Arguments", arguments, multiline=True, placeholder="{}")]


def _query(values: dict[str, str]) -> Query:
    return Query(
        values["tool"],
        read_arguments(values["arguments"]),
        id_field=values["id"].removeprefix(BY_LINE) or None,
        show_fields=tuple(values["show"].replace(",", " ").split()) or None,
        watch=values["name"],
        max_new=_number(values["most"]) or None,
        lines=values["id"] == BY_LINE,
    )


def _access(watch: Watch, values: dict[str, str]) -> dict[str, Any]:
    access: dict[str, Any] = {
        "preview_seconds": _number(values["every"]),
        "token_env": values.get("token_env", watch.token_env),
        "token_file": values.get("token_file", watch.token_file),
    }
    if watch.definition:
        return access | {"definition": watch.definition, "pin": watch.pin}
    return access | {"server": values["server"]}


def _number(text: str) -> int:
    try:
        return int(text or 0)
    except ValueError:
        raise BadInput(f"{text!r} is not a whole number") from None
