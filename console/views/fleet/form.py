"""Defining a watch."""

import json
from collections.abc import Callable

from cells.fleet import Fleet, Query, Watch
from cells.fleet.watches import read_arguments
from cells.home import BadInput
from console.views.face import Draft, Editing, Field


def watch_form(fleet: Fleet, watch: Watch, heading: str, saved: Callable[[Watch], object]) -> Draft:
    def add(values: dict[str, str]) -> Watch:
        shown = tuple(values["show"].replace(",", " ").split()) or None
        arguments = read_arguments(values["arguments"])
        query = Query(
            values["tool"],
            arguments,
            values["id"] or None,
            shown,
            values["name"],
            _number(values["most"]) or None,
        )
        own = {name: values[name] for name in ("server", "token_env", "token_file")}
        return fleet.add(query, preview_seconds=_number(values["every"]), **own)

    def save(editing: Editing) -> None:
        values = {name: value.strip() for name, value in editing.values.items()}
        editing.save(lambda: add(values), saved)

    arguments = "" if watch.arguments is None else json.dumps(watch.arguments, ensure_ascii=False)
    fields = [
        Field("name", "Name", watch.name, placeholder="the tool's"),
        Field("tool", "Tool", watch.tool),
        Field("id", "Id field", watch.id_field),
        Field("show", "Show", ", ".join(watch.show_fields)),
        Field("most", "Most new", str(watch.max_new)),
        Field(
            "every", "Preview every", str(watch.preview_seconds or ""), placeholder="seconds; empty for never"
        ),
        Field("server", "Own server", watch.server, placeholder="fleet-policy.server_url"),
        Field("token_env", "Token variable", watch.token_env),
        Field("token_file", "Token file", watch.token_file),
        Field("arguments", "Arguments", arguments, multiline=True, placeholder="{}"),
    ]
    return Draft(
        heading, fields, save, focus="arguments" if watch.tool else "name", title="Watch", size="medium"
    )


def _number(text: str) -> int:
    try:
        return int(text or 0)
    except ValueError:
        raise BadInput(f"{text!r} is not a whole number") from None
