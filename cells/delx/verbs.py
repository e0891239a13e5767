"""The five tools, status and registration. What may call the service is async, and so can be cancelled."""

import json
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from cells.delx import capsules
from cells.delx.capsules import FIELDS, LOCAL, RECEIVED, SENT, UNSENT, Capsule, Kept, Origin, framed, within
from cells.delx.settings import CapsuleSettings, DelxSettings
from cells.delx.shelf import CapsuleShelf
from cells.home import BadConfig, BadInput, Conflict, Home, Refusal
from cells.home.secrets import read_token
from cells.home.settings import active_settings, load_settings, read_config
from cells.home.text import host_of, one_line

if TYPE_CHECKING:
    from cells.delx.service import Service

ERROR = "ERROR: delx: "
INTENTS = ("resume", "operational", "failure")
RATING_SECONDS = 5
NOTHING_SEALED = "Nothing has been sealed for this project yet."


@dataclass(frozen=True)
class Status:
    """Holds no credential."""

    hosted: bool
    endpoint: str
    agent: str
    session: str
    has_token: bool

    @property
    def sends(self) -> str:
        if self.hosted:
            return f"Capsules, remembered lines and triage go to {host_of(self.endpoint)}."
        return f"Capsules stay in this home. Only your own triage or registration goes to {host_of(self.endpoint)}."

    @property
    def next_step(self) -> str:
        if not self.hosted:
            return "Nothing to set. To use the hosted service: celldeck delx register"
        if not (self.agent and self.has_token):
            return "There is no agent credential yet: celldeck delx register"
        return "Nothing to set." if self.session else "Nothing to set: the first write opens a session."


@contextmanager
def _as_error_line() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise type(refusal)(ERROR + str(refusal).removeprefix(ERROR)) from None


class Delx:
    """Every refusal reads `ERROR: delx: …`. Each verb gives the text for a person or a model."""

    def __init__(self, home: Home, origin: Origin | None = None):
        self.home = home
        self.origin = origin or Origin()
        self.shelf = CapsuleShelf(home)

    @property
    def settings(self) -> DelxSettings:
        return active_settings(self.home, DelxSettings)

    @property
    def hosted(self) -> bool:
        """Whether the user has opted in to sending capsules away."""
        active_settings(self.home, DelxSettings)
        opted_in = isinstance(read_config(self.home).get("delx"), dict)
        return opted_in and load_settings(self.home, CapsuleSettings).capsules != LOCAL

    def status(self) -> Status:
        settings, has_token = self.settings, False
        with suppress(Refusal):
            has_token = bool(self._token(settings))
        path = settings.endpoint.partition("://")[2].partition("?")[0].partition("/")[2]
        endpoint = f"https://{host_of(settings.endpoint)}/{path}"
        return Status(self.hosted, endpoint, settings.agent_id, settings.session_id, has_token)

    async def check(self, problem: str, intent: str | None = None) -> str:
        """Public triage. Always goes to the service, and never with the credential."""
        with _as_error_line():
            from cells.delx.service import Service

            if intent not in (None, "", *INTENTS):
                raise BadInput(f"intent must be one of {', '.join(INTENTS)}")
            problem, settings = within(problem, "the problem", capsules.FIELD_CHARS), self.settings
            arguments = {"entry_version": "2", "problem": problem, "language": settings.language}
            reply = await Service(settings).call(
                "discovery_self_check", arguments | ({"intent": intent} if intent else {})
            )
            return reply.message or "The service had nothing to say."

    async def resume(self) -> str:
        with _as_error_line():
            if self.hosted:
                return await self._resume_hosted()
            last, lines = self.shelf.last(self.origin.project), self.shelf.lines(self.origin.project)
            parts = [
                *capsules.field_lines(vars(last) if last else {}),
                *(f"remembered {k}: {v}" for k, v in lines.items()),
            ]
            return (
                framed(last.label(self.home.clock()) if last else self.origin.project, parts)
                if parts
                else NOTHING_SEALED
            )

    async def remember(self, key: str, value: str) -> str:
        with _as_error_line():
            self.home.require_writable()
            key, value = (
                within(key, "the key", capsules.KEY_CHARS),
                within(value, "the value", capsules.VALUE_CHARS),
            )
            if not self.hosted:
                self.shelf.remember(self.origin, key, value)
                return f"Remembered {key}, in this home."
            await self._service().write(
                "add_context_memory", {"key": key, "value": value}, self._keep_session
            )
            return f"Remembered {key}, with Delx."

    async def seal(self, capsule: Capsule) -> str:
        """A checkpoint."""
        with _as_error_line():
            return await self.send(self.keep(capsule))

    async def close(self, capsule: Capsule, rating: int | None = None) -> str:
        """Report the rating, if there is one, then seal and close."""
        with _as_error_line():
            if rating not in (None, 1, 2, 3, 4, 5):
                raise BadInput("the rating must be from 1 to 5")
            return await self.send(self.keep(capsule, closes=True, rating=rating or 0))

    def keep(self, capsule: Capsule, *, closes: bool = False, rating: int = 0) -> Kept:
        """Put a capsule in the home: for good, or, in hosted mode, as unsent until `send` succeeds."""
        state = UNSENT if self.hosted else LOCAL
        kept = Kept(*capsule.checked(), *self.origin, int(self.home.clock()), state, "", closes, rating)
        self.shelf.keep(kept)
        return kept

    def unsent(self) -> list[Kept]:
        """Oldest first. One that a later capsule of its project has overtaken is left out, as it is stale."""
        waiting: list[Kept] = []
        for kept in reversed(self.shelf.all()[0]):
            if kept.state == SENT:
                waiting = [earlier for earlier in waiting if earlier.project != kept.project]
            elif kept.state == UNSENT:
                waiting.append(kept)
        return waiting

    async def send(self, kept: Kept) -> str:
        """Send a capsule that is unsent. If that fails, it stays, with the cause."""
        with _as_error_line():
            self.home.require_writable()
            if not self.hosted:
                self.shelf.keep(replace(kept, state=LOCAL, error=""))
                return "Sealed, in this home."
            try:
                unrated = await self._rate(kept.rating) if kept.rating else ""
                tool = "close_session" if kept.closes else "leave_hive_note"
                await self._service().write(tool, {"capsule": kept.capsule.wire()}, self._keep_session)
            except BadInput:
                self.shelf.drop(kept)  # sending it again could never work
                raise
            except Refusal as refusal:
                self.shelf.keep(replace(kept, error=str(refusal)))
                raise type(refusal)(
                    f"{refusal} (the capsule is kept: celldeck delx send tries again)"
                ) from None
            self.shelf.keep(replace(kept, state=SENT, error=""))
            return f"{'Sealed and closed' if kept.closes else 'Sealed'}, with Delx.{unrated}"

    async def register(self, *, replace_identity: bool = False, inline: bool = False) -> str:
        with _as_error_line():
            from cells.delx import identity

            settings, status = self.settings, self.status()
            agent = settings.agent_id
            if agent and status.has_token and inline and not (replace_identity or settings.agent_token):
                identity.keep_credential(
                    self.home, agent, self._token(settings), settings.session_id or None, inline=True
                )
            elif (agent or settings.agent_token) and not replace_identity:
                raise Conflict(
                    f"this home has the identity {agent}: --replace gets another, and leaves its capsules behind"
                )
            else:
                agent = await identity.register(self.home, settings, anew=replace_identity, inline=inline)
            where = (
                "Its token is in config.jsonc, now mode 0600; Nodecode's exports carry that file."
                if inline
                else "Its token is under secrets/. Nodecode's own cell needs it inline: register --inline."
            )
            return f"Registered as {agent}. {where} {self.status().sends}"

    async def _resume_hosted(self) -> str:
        reply = await self._service().call("resume_session", {"agent_id": self.settings.agent_id})
        found, notes = reply.find("capsule"), reply.find("hive_notes")
        parts = capsules.field_lines(found) if isinstance(found, dict) else []
        if parts:
            capsule = Capsule(*(str(found.get(name) or "") for name in FIELDS))
            received = Kept(*capsule, *self.origin, int(self.home.clock()), RECEIVED)
            with suppress(Refusal):  # only so that the pane can show it
                if all(kept.capsule != received.capsule for kept in self.shelf.all()[0]):
                    self.shelf.keep(received)
        for note in notes if isinstance(notes, list) else [notes] if notes else []:
            parts.append(
                f"hive note: {note if isinstance(note, str) else json.dumps(note, ensure_ascii=False)}"
            )
        texts = [framed("from Delx", parts or [reply.message or NOTHING_SEALED])]
        if later := next(
            (kept for kept in reversed(self.unsent()) if kept.project == self.origin.project), None
        ):
            source = f"later, and not yet sent: {later.label(self.home.clock())}"
            texts.append(framed(source, capsules.field_lines(vars(later))))
        return "\n".join(texts)

    async def _rate(self, rating: int) -> str:
        try:
            await self._service(RATING_SECONDS).write(
                "provide_feedback", {"rating": rating}, self._keep_session
            )
        except Refusal as refusal:
            return f" The rating was not recorded: {one_line(str(refusal), 200)}"
        return ""

    def _service(self, within_seconds: int | None = None) -> "Service":
        settings = self.settings
        if not (settings.agent_id and (token := self._token(settings))):
            raise BadConfig("no agent credential yet: the operator can run celldeck delx register")
        from cells.delx.service import Service

        seconds = min(settings.timeout_seconds, within_seconds or settings.timeout_seconds)
        return Service(replace(settings, timeout_seconds=seconds), token)

    def _token(self, settings: DelxSettings) -> str:
        if settings.agent_token or not settings.agent_token_file:
            return settings.agent_token.strip()
        return read_token(self.home.resolve(settings.agent_token_file))

    def _keep_session(self, session: str) -> None:
        from cells.home.jsonc import edit_config

        with suppress(Refusal):  # the capsule matters more; the next write would open another session
            edit_config(self.home, {("delx", "session_id"): session})
