"""An event from one of our plugins."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from cells.agent.clients.event import Event
from cells.agent.clients.shared.plugged import DIALOG, LISTENER, TOKENS, TOOL, TOOL_SINCE, fact_of
from cells.agent.clients.shared.transcripts import count_in
from cells.agent.session import Session
from cells.home.sessions import IDLE

if TYPE_CHECKING:
    from cells.requests import Request


class PluginEvent(Event):
    """Besides the usual members, each has `pid` and `listener`: the client's process and the plugin's child."""

    def number(self, member: str) -> int:
        return count_in(self.members.get(member))

    def plugged_session(self, headless_flags: Collection[str] = ()) -> Session:
        """The session, on record, together with the way to reach it."""

        def identify() -> dict[str, object]:
            where = self.whereabouts(self.number("pid"), headless_flags=headless_flags)
            where["headless"] |= self.members.get("headless") is True
            return {**where, "facts": {}}

        session = self.session(self.add_context, identify)
        if self.name == "start":
            session.start(speak=False)
        else:
            session.seen()
        session.activity.note_facts(**{LISTENER: str(self.number("listener"))})
        return session

    def add_context(self, text: str) -> None:
        self.write({"context": text})

    def call_begins(self, session: Session, prefix: str) -> None:
        from cells.agent.calls import call_words

        arguments = self.bound_arguments(prefix)
        if arguments:
            self.write({"arguments": arguments})
        _note(session, {TOOL: call_words(self.tool, self.arguments), TOOL_SINCE: str(self.home.clock())})

    def calls_ended(self, session: Session, tokens: int) -> None:
        """No call is running now. `tokens` are those in its context, or 0 if the event does not say."""
        facts = {TOOL: "", TOOL_SINCE: ""}
        if tokens:
            facts[TOKENS] = str(tokens)
        _note(session, facts)
        if not session.agent:
            session.activity.note(model=self.text("model"), context_size=self.number("context_size"))

    def list_dialog(self, session: Session, request: "Request", dialog: str) -> None:
        if not session.activity.current().headless:
            session.activity.list_request(request._replace(folder=self.text("cwd"), route={DIALOG: dialog}))


def close_dialog(session: Session, dialog: str) -> None:
    for request in session.activity.open_requests():
        if request.route.get(DIALOG) == dialog:
            session.activity.answered_elsewhere(request)


def finish_turn(session: Session, message: str) -> None:
    """The turn is over, so nothing can be said in it. An answer that waits will wake the agent."""
    session.mark(IDLE)
    session.activity.turn_ended(message)


def end_subagent(session: Session) -> None:
    session.stop()
    _note(session, dict.fromkeys((TOOL, TOOL_SINCE, TOKENS), ""))


def _note(session: Session, facts: dict[str, str]) -> None:
    session.activity.note_facts(**{fact_of(session.agent, name): value for name, value in facts.items()})
