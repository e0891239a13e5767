"""A dialog that the daemon has sent both to its terminal and to us. The first answer wins."""

import threading

from cells.agent.activity import Activity
from cells.agent.clients.codex import CLIENT, DENIED, dialogs
from cells.agent.clients.codex.daemon import Daemon
from cells.agent.clients.codex.threads import Thread
from cells.agent.clients.shared.transcripts import Row
from cells.agent.holding import hold_request
from cells.home.faults import log_error
from cells.requests import DENY, QUESTION, Decision, Request


class OpenDialog:
    def __init__(self, daemon: Daemon, thread: Thread, request_id: object, method: str, asked: Row):
        self.thread = thread
        self.was_answered = False  # by us
        self._daemon, self._request_id, self._method, self._asked = daemon, request_id, method, asked
        self._is_open = True

    def hold(self, activity: Activity, request: Request) -> None:
        """List it until the operator decides, or until it is withdrawn. This returns at once."""
        threading.Thread(target=self._wait, args=[activity, request], daemon=True).start()

    def withdraw(self) -> None:
        self._is_open = False

    def _wait(self, activity: Activity, request: Request) -> None:
        try:
            hold_request(
                activity,
                request,
                pass_on=lambda decision: self._answer(request, decision),
                is_wanted=lambda listed: self._is_open,
                seconds=None,
            )
        except Exception as error:  # noqa: BLE001
            log_error(activity.home, CLIENT.name, error)

    def _answer(self, request: Request, decision: Decision) -> None:
        if decision.verb == DENY and decision.message and request.kind != QUESTION:
            self._give_reason(decision.message)
        self.was_answered = True
        self._daemon.answer(self._request_id, dialogs.result_of(self._method, self._asked, decision))

    def _give_reason(self, message: str) -> None:
        """The words join the turn before the denial does, so that the model gets them together."""
        if not self.thread.takes_input:
            self._daemon.say(
                self.thread.session,
                f"{DENIED} a call of your subagent {self.thread.name}, and says: {message}",
            )
            return
        words = {"type": "text", "text": f"{DENIED} this call, and says: {message}"}
        self._daemon.call(
            "turn/steer", threadId=self.thread.id, expectedTurnId=self._asked["turnId"], input=[words]
        )
