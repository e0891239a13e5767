"""The verbs' hosted halves. Imports httpx and pydantic: load on first use."""

import asyncio
import json
from contextlib import suppress
from dataclasses import replace
from typing import Any

from cells.delx.account import token_of
from cells.delx.capsules import FIELDS, RECEIVED, SENT, UNSENT, Capsule, Kept, Origin
from cells.delx.replies import Reply
from cells.delx.resuming import SEALED_OUTSIDE, Left, field_lines, framed
from cells.delx.service import Service
from cells.delx.settings import DelxSettings
from cells.delx.shelf import CapsuleShelf
from cells.home import BadConfig, BadInput, Home, Refusal
from cells.home.jsonc import edit_config
from cells.home.settings import active_settings
from cells.home.text import one_line

RATING_SECONDS = 5


class Hosted:
    def __init__(self, home: Home, shelf: CapsuleShelf):
        self._home = home
        self._shelf = shelf

    async def check(self, problem: str, intent: str | None) -> str:
        settings = await asyncio.to_thread(active_settings, self._home, DelxSettings)
        arguments = {"entry_version": "2", "problem": problem, "language": settings.language}
        if intent:
            arguments["intent"] = intent
        reply = await Service(settings).call("discovery_self_check", arguments)
        return reply.message or "The service had nothing to say."

    async def remember(self, key: str, value: str) -> None:
        await self._write("add_context_memory", {"key": key, "value": value})

    async def send(self, kept: Kept) -> str:
        """If sending fails, the capsule stays unsent, with the cause."""
        tool, outcome = "leave_hive_note", "Sealed"
        if kept.closes:
            tool, outcome = "close_session", "Sealed and closed"
        try:
            about_rating = await self._rate(kept.rating)
            await self._write(tool, {"capsule": kept.capsule.wire()})
        except BadInput:
            await asyncio.to_thread(self._shelf.drop, kept)  # sending it again could never work
            raise
        except Refusal as refusal:
            await asyncio.to_thread(self._shelf.mark, kept, UNSENT, str(refusal))
            raise type(refusal)(f"{refusal} (the capsule is kept: celldeck delx send tries again)") from None
        await asyncio.to_thread(self._shelf.mark, kept, SENT)
        return f"{outcome}, with Delx.{about_rating}"

    async def resume(self, left: Left) -> str:
        try:
            service = await asyncio.to_thread(self._service)
            reply = await service.call("resume_session", {"agent_id": service.agent})
        except Refusal as refusal:
            if left.own:
                raise type(refusal)(
                    f"{refusal} (this home has a copy: resume the id {left.own.id})"
                ) from None
            raise
        texts = [await asyncio.to_thread(self._about_fetched, reply, left), _about_notes(reply)]
        from_service = "\n".join(filter(None, texts))
        if not from_service and not left.own and reply.message:
            from_service = framed("from Delx", [reply.message])
        return left.resume(from_service)

    def _about_fetched(self, reply: Reply, left: Left) -> str:
        """The service goes by agent, so its capsule may be any project's. Our own copy of it says whose."""
        found = reply.find("capsule")
        if not isinstance(found, dict):
            return ""
        capsule = Capsule(*(str(found.get(name) or "").strip() for name in FIELDS))
        copies = [kept for kept in self._shelf.all()[0] if kept.capsule == capsule]
        sealed_here = [kept for kept in copies if kept.state != RECEIVED]
        if sealed_here:
            return _about_our_own(sealed_here, left)
        lines = field_lines(capsule)
        if found.get("do_not"):
            lines.append(f"do_not: {found['do_not']}")
        if not lines:
            return ""
        if not copies:
            self._keep_for_the_pane(capsule, left.here)
        return framed(SEALED_OUTSIDE, lines)

    def _keep_for_the_pane(self, capsule: Capsule, here: Origin) -> None:
        with suppress(Refusal):
            self._shelf.add(Kept(*capsule, project=here.project, at=int(self._home.clock()), state=RECEIVED))

    async def _rate(self, rating: int) -> str:
        """Gives a sentence to add if the rating failed, which must not stop the capsule."""
        if not rating:
            return ""
        try:
            await self._write("provide_feedback", {"rating": rating}, RATING_SECONDS)
        except Refusal as refusal:
            return f" The rating was not recorded: {one_line(str(refusal), 200)}"
        return ""

    async def _write(self, tool: str, arguments: dict[str, Any], most_seconds: int | None = None) -> None:
        service = await asyncio.to_thread(self._service, most_seconds)
        await service.write(tool, arguments, self._keep_session)

    def _service(self, most_seconds: int | None = None) -> Service:
        settings = active_settings(self._home, DelxSettings)
        token = token_of(self._home, settings)
        if not (settings.agent_id and token):
            raise BadConfig("no agent credential yet: the operator can run celldeck delx register")
        if most_seconds and most_seconds < settings.timeout_seconds:
            settings = replace(settings, timeout_seconds=most_seconds)
        return Service(settings, token)

    def _keep_session(self, session: str) -> None:
        with suppress(Refusal):  # the capsule matters more; the next write would open another session
            edit_config(self._home, {("delx", "session_id"): session})


def _about_our_own(copies: list[Kept], left: Left) -> str:
    if any(kept in left.capsules for kept in copies):
        return ""  # it is this project's, so `left` already gives or names it
    kept = copies[0]
    source = f"the latest at Delx is another project's: {kept.label(left.now)} · id {kept.id}"
    if left.own:
        return framed(source, [f"goal: {one_line(kept.goal, 200)}"])
    return framed(source, field_lines(kept.capsule))


def _about_notes(reply: Reply) -> str:
    notes = reply.find("hive_notes")
    if not notes:
        return ""
    if not isinstance(notes, list):
        notes = [notes]
    return framed("from Delx; these may be any project's", [f"hive note: {_as_text(note)}" for note in notes])


def _as_text(note: Any) -> str:
    if isinstance(note, str):
        return note
    return json.dumps(note, ensure_ascii=False)
