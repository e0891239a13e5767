"""The words of a denial that was given by a key. They wait in the agent's record until the model can be told."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from cells.agent.activity import Activity
from cells.agent.clients.event import Event
from cells.agent.session import Session

if TYPE_CHECKING:
    from cells.requests import Request

DENIAL = "denial"


def keep_denial(activity: Activity, request: "Request", message: str) -> None:
    """A client may drop the call from the model's history, so the words also say what was refused."""
    words = f"The operator refused this, so it did not happen: {request.text}\nThey said: {message}"
    earlier = activity.current().facts.get(DENIAL, "")
    activity.note_facts(**{DENIAL: f"{earlier}\n\n{words}".strip()})


@contextmanager
def telling_denial(
    event: Event,
    identify: Callable[[], dict[str, Any]],
    also_owed: Callable[[Session], str] = lambda session: "",
) -> Iterator[Session]:
    """The event's session. One reply carries all that the model is told, so the words are joined to the rest.

    So is what `also_owed` gives. While that runs, the session itself says nothing.
    """
    owed: str | None = None
    has_spoken = False

    def say(text: str) -> None:
        nonlocal has_spoken
        if owed is not None:
            event.add_context(f"{text}\n\n{owed}".strip())
            has_spoken = True

    session = event.session(say, identify)
    if session.agent:
        owed = ""
    else:
        owed = f"{session.activity.current().facts.get(DENIAL, '')}\n\n{also_owed(session)}".strip()
    yield session
    if owed:
        if not has_spoken:
            say("")
        session.activity.note_facts(**{DENIAL: ""})
