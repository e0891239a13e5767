"""Making a watch step by step: the server, the tool, its arguments, how to read its answer, and the form."""

import json
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from cells.agent import client_server, client_servers
from cells.fleet import Fleet, Offer, Reading, Sample, Watch, from_command_line, read_arguments
from cells.home import Refusal, host_of, one_line, plural
from console.views.face import Draft, Editing, Face, Field, Menu
from console.views.fleet.form import address_fields, typed, watch_form
from console.views.fleet.wording import how_it_reads, what_it_does
from console.views.lines import Line, Span
from console.views.work import Cancellable, Cancelled

BLANKS: dict[str, Any] = {"array": [], "object": {}, "boolean": False, "number": 0, "integer": 0}


class Choice(NamedTuple):
    label: str
    remark: str
    about: str
    take: Callable[[], object]


class Listed(NamedTuple):
    """A server, as a watch with no tool yet, and its tools."""

    draft: Watch
    offers: list[Offer]


class Creation:
    """Nothing is stored before the last step, and no program starts before the operator has seen it."""

    def __init__(self, fleet: Fleet, face: Face, saved: Callable[[Watch], object]):
        self._fleet = fleet
        self._face = face
        self._saved = saved

    def start(self) -> None:
        self._face.perform(self._servers, partial(self._offer, "Watch which server?"))

    def _offer(self, title: str, choices: list[Choice]) -> None:
        def draw(choice: Choice) -> Line:
            return [Span(choice.label, flex=1), Span(choice.remark, "dim")]

        self._face.choose(
            Menu(title, choices, draw, lambda choice: choice.take(), lambda choice: choice.about)
        )

    # The server.

    def _servers(self) -> list[Choice]:
        choices = []
        url = self._fleet.settings.server_url
        if url:
            about = "The server of fleet-policy.server_url."
            choices.append(Choice(host_of(url), "configured", about, partial(self._list_tools, Watch(""))))
        sources, unreadable = client_servers(Path.cwd())
        choices += [self._client_server(source) for source in sources]
        choices += [self._unusable("A client's settings", refusal) for refusal in unreadable]
        return [
            *choices,
            Choice("A command line…", "", "A program that speaks MCP over stdio.", self._ask_command_line),
            Choice("An address…", "", "A server that speaks MCP over HTTP.", self._ask_address),
        ]

    def _client_server(self, source: str) -> Choice:
        try:
            draft = self._fleet.draft_server(**client_server(source, Path.cwd())._asdict())
        except Refusal as refusal:
            return self._unusable(source, refusal)
        about = "\n".join(what_it_does(self._fleet, draft))
        question = f"Use this server?\n\n{about}"
        ask = partial(self._face.confirm, question, "Server", partial(self._list_tools, draft))
        return Choice(source, "", about, ask)

    def _unusable(self, label: str, refusal: Refusal) -> Choice:
        return Choice(label, "unusable", str(refusal), partial(self._face.complain, refusal))

    def _ask_command_line(self) -> None:
        field = Field("line", placeholder="uvx mcp-server-git")
        heading = "The server's command line. It runs with no shell; NAME=value before it sets a variable."
        self._ask_server(heading, [field], lambda values: {"definition": from_command_line(values["line"])})

    def _ask_address(self) -> None:
        self._ask_server(
            "The server's address, and its token if it needs one.", address_fields(Watch("")), dict
        )

    def _ask_server(
        self, heading: str, fields: list[Field], access: Callable[[dict[str, str]], dict[str, Any]]
    ) -> None:
        async def listed(values: dict[str, str]) -> Listed:
            return await self._tools_of(self._fleet.draft_server(**access(values)))

        def submit(editing: Editing) -> None:
            editing.save(Cancellable(partial(listed, typed(editing))), self._offer_tools)

        self._face.edit(Draft(heading, fields, submit, enter_submits=True, title="Server", size="small"))

    # The tool.

    async def _tools_of(self, draft: Watch) -> Listed:
        return Listed(draft, await self._fleet.tools(draft))

    def _list_tools(self, draft: Watch) -> None:
        def without_a_list(refusal: Refusal) -> None:
            if not isinstance(refusal, Cancelled):
                self._open_form(draft, str(refusal))

        work = Cancellable(lambda: self._tools_of(draft))
        self._face.perform(work, self._offer_tools, without_a_list, doing="Asking the server for its tools…")

    def _offer_tools(self, listed: Listed) -> None:
        choices = []
        for offer in sorted(listed.offers, key=lambda offer: offer.changes_things):
            draft = replace(listed.draft, tool=offer.name, arguments=_blank_arguments(offer))
            about = f"{one_line(offer.description, 400)}\n\nTakes {offer.takes}"
            if offer.changes_things:
                warning = f"Its server says that {offer.name} changes things, and each check will call it."
                choices.append(
                    Choice(offer.name, "not read-only", about, partial(self._open_form, draft, warning))
                )
            else:
                choices.append(Choice(offer.name, "", about, partial(self._ask_arguments, draft, offer)))
        if choices:
            self._offer("Watch which tool?", choices)
        else:
            self._face.flash("That server has no tools.")

    # Its arguments, and its answer.

    def _ask_arguments(self, draft: Watch, offer: Offer) -> None:
        async def sampled(text: str) -> list[Choice]:
            asked = replace(draft, arguments=read_arguments(text))
            return self._ways_to_read(asked, offer, await self._fleet.sample(asked))

        def submit(editing: Editing) -> None:
            work = Cancellable(partial(sampled, editing.values["arguments"]))
            editing.save(work, partial(self._offer, f"How should {offer.name} be read?"))

        heading = f"{offer.name} takes {offer.takes}. Enter calls it once, to show its answer."
        field = Field("arguments", value=json.dumps(draft.arguments, ensure_ascii=False))
        self._face.edit(Draft(heading, [field], submit, enter_submits=True, title="Arguments", size="small"))

    def _ways_to_read(self, draft: Watch, offer: Offer, sample: Sample) -> list[Choice]:
        answer = f"Its answer:\n{sample.text}"
        choices = [self._way_to_read(reading, answer) for reading in sample.readings]
        return [
            *choices,
            Choice("Change the arguments…", "", answer, partial(self._ask_arguments, draft, offer)),
            Choice("Name the id field myself…", "", answer, partial(self._open_form, draft, "")),
        ]

    def _way_to_read(self, reading: Reading, answer: str) -> Choice:
        count = plural(reading.total, "item")
        about = "\n".join([*reading.lines, "", answer]).lstrip()
        heading = f"It has {count} now. The watch reports those that come after its first call."
        label = f"Items {how_it_reads(reading.watch)}"
        return Choice(label, count, about, partial(self._open_form, reading.watch, heading))

    def _open_form(self, draft: Watch, heading: str) -> None:
        self._face.edit(watch_form(self._fleet, draft, heading, self._saved))


def _blank_arguments(offer: Offer) -> dict[str, Any]:
    return {argument.name: BLANKS.get(argument.type, "") for argument in offer.arguments if argument.required}
