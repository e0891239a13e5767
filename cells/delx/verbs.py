"""The five tools, status and registration. What may call the service is async, and so can be cancelled."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from cells.delx import consent
from cells.delx.account import Status, is_hosted, read_status
from cells.delx.capsules import (
    FIELD_CHARS,
    KEY_CHARS,
    LOCAL,
    UNSENT,
    VALUE_CHARS,
    Capsule,
    Kept,
    Origin,
    within,
)
from cells.delx.resuming import Left
from cells.delx.settings import DelxSettings
from cells.delx.shelf import CapsuleShelf
from cells.home import BadInput, Home, Refusal
from cells.home.authority import require_operator
from cells.home.masking import excerpt
from cells.home.settings import active_settings
from cells.home.threads import in_thread
from cells.home.timeline import CAPSULE, Timeline

if TYPE_CHECKING:
    from cells.delx.hosted import Hosted

ERROR = "ERROR: delx: "
INTENTS = ("resume", "operational", "failure")
HELD = "Delx was not called, because the operator has not yet allowed that (celldeck delx allow)."


class Delx:
    """Every refusal reads `ERROR: delx: …`. Each verb gives the text for a person or a model.

    `for_tool` marks an agent's tool call, which its client may have run without asking: see `consent`.
    """

    def __init__(self, home: Home, origin: Origin | None = None, *, for_tool: bool = False):
        self.home = home
        self.origin = origin or Origin()
        self.shelf = CapsuleShelf(home)
        self._for_tool = for_tool

    @property
    def settings(self) -> DelxSettings:
        return active_settings(self.home, DelxSettings)

    @property
    def hosted(self) -> bool:
        return is_hosted(self.home)

    @property
    def sources(self) -> tuple[Path, ...]:
        """What to watch, besides the config, for a change of capsules or of status."""
        return self.shelf.path, self.home.root / "secrets", self.home.private("delx")

    def status(self) -> Status:
        return read_status(self.home)

    def left(self) -> Left:
        """What the home holds for this project, as seen from this worktree."""
        active_settings(self.home, DelxSettings)
        return self.shelf.left(self.origin.project, self.origin)

    def find(self, id: str) -> Kept:
        """The capsule, of any project, whose id starts so."""
        with _as_error_line():
            active_settings(self.home, DelxSettings)
            return self.shelf.find(id)

    def read(self, id: str) -> str:
        """That capsule as an agent is given it. It comes from the home in either mode."""
        with _as_error_line():
            kept = self.find(id)
            return self.shelf.left(kept.project, self.origin).whole(kept)

    def capsules(self) -> tuple[list[Kept], list[Refusal]]:
        """Every project's capsules, latest first, and why any file could not be read."""
        active_settings(self.home, DelxSettings)
        return self.shelf.all()

    def id_of(self, capsule: Capsule) -> str:
        """The id that it has, or would have, when sealed from here."""
        return Kept(*capsule.checked(), *self.origin).id

    def unsent(self) -> list[Kept]:
        return self.shelf.unsent()

    def keep(self, capsule: Capsule, *, closes: bool = False, rating: int = 0) -> Kept:
        """Put a capsule in the home: for good, or, in hosted mode, as unsent until `send` succeeds."""
        state = UNSENT if self.hosted else LOCAL
        now = int(self.home.clock())
        kept = Kept(*capsule.checked(), *self.origin, at=now, state=state, closes=closes, rating=rating)
        self.shelf.add(kept)
        self._log_for_the_operator(kept)
        return kept

    def allow(self, allowed: bool = True) -> str:
        """Let agents' tools send to the configured host though their clients do not ask, or stop that."""
        with _as_error_line():
            status = self.status()
            if not allowed:
                consent.set_allowed_host(self.home, "")
                return f"Tools that run without a prompt now send nothing to {status.host}."
            require_operator(self.home)
            if not status.hosted:
                raise BadInput(
                    "capsules stay in this home, so there is nothing to allow: see celldeck delx status"
                )
            consent.set_allowed_host(self.home, status.host)
            return f"Agents may now send capsules and remembered lines to {status.host} without a prompt."

    async def check(self, problem: str, intent: str | None = None) -> str:
        """Public triage. Always goes to the service, and never with the credential."""
        with _as_error_line():
            if intent and intent not in INTENTS:
                raise BadInput(f"intent must be one of {', '.join(INTENTS)}")
            problem = within(problem, "the problem", FIELD_CHARS)
            return await self._service_verbs().check(problem, intent)

    async def resume(self, id: str | None = None) -> str:
        """This worktree's or branch's capsule and the names of the others; or the capsule with that id."""
        with _as_error_line():
            if id and id.strip():
                return await in_thread(lambda: self.read(id))
            status, left = await in_thread(lambda: (self.status(), self.left()))
            if not status.hosted:
                return left.resume()
            if self._is_held(status):
                return f"{left.resume()}\n{HELD}"
            return await self._service_verbs().resume(left)

    async def remember(self, key: str, value: str) -> str:
        """The home keeps the line in either mode, because the service never gives lines back."""
        with _as_error_line():
            key = within(key, "the key", KEY_CHARS)
            value = within(value, "the value", VALUE_CHARS)
            status = await in_thread(self.status)
            await in_thread(lambda: self.shelf.remember(self.origin, key, value))
            if not status.hosted:
                return f"Remembered {key}, in this home."
            if self._is_held(status):
                return f"Remembered {key}, in this home. {HELD}"
            try:
                await self._service_verbs().remember(key, value)
            except Refusal as refusal:
                raise type(refusal)(f"{refusal} (this home keeps the line, and resume gives it)") from None
            return f"Remembered {key}, with Delx."

    async def seal(self, capsule: Capsule) -> str:
        """A checkpoint."""
        with _as_error_line():
            kept = await in_thread(lambda: self.keep(capsule))
            return await self.send(kept)

    async def close(self, capsule: Capsule, rating: int | None = None) -> str:
        """Report the rating, if there is one, then seal and close."""
        with _as_error_line():
            if rating not in (None, 1, 2, 3, 4, 5):
                raise BadInput("the rating must be from 1 to 5")
            kept = await in_thread(lambda: self.keep(capsule, closes=True, rating=rating or 0))
            return await self.send(kept)

    async def send(self, kept: Kept) -> str:
        """Send a capsule that is unsent. If that fails, it stays, with the cause."""
        with _as_error_line():
            self.home.require_writable()
            status = await in_thread(self.status)
            if not status.hosted:
                if kept.state != LOCAL:
                    await in_thread(lambda: self.shelf.mark(kept, LOCAL))
                return "Sealed, in this home."
            if self._is_held(status):
                return f"Sealed, in this home. {HELD}"
            return await self._service_verbs().send(kept)

    async def register(self, *, replace_identity: bool = False, inline: bool = False) -> str:
        from cells.delx import identity

        with _as_error_line():
            return await identity.register(self.home, replace=replace_identity, inline=inline)

    def _log_for_the_operator(self, kept: Kept) -> None:
        timeline = Timeline(self.home, kept.session)
        with suppress(Refusal, OSError):  # a jailed agent has no private folder
            if timeline.path.exists():
                timeline.add(CAPSULE, f"capsule {kept.id} sealed: {excerpt(kept.goal, 120)}")

    def _is_held(self, status: Status) -> bool:
        return self._for_tool and status.held

    def _service_verbs(self) -> "Hosted":
        from cells.delx.hosted import Hosted

        return Hosted(self.home, self.shelf)


@contextmanager
def _as_error_line() -> Iterator[None]:
    try:
        yield
    except Refusal as refusal:
        raise type(refusal)(ERROR + str(refusal).removeprefix(ERROR)) from None
