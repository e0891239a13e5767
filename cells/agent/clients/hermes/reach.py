"""Reaching a running Hermes. Its dialog stays up meanwhile, and closes on our answer."""

from cells.agent.clients.hermes.dialogs import FOR_THE_SESSION
from cells.agent.clients.shared.plugged.reach import PluginReach
from cells.home.agents import AgentRecord
from cells.requests import ALLOW, ALWAYS, ANSWER, DENY, PERMISSION, Decision, Request

CHOICES = {ALLOW: "once", ALWAYS: FOR_THE_SESSION, DENY: "deny"}


class ClientReach(PluginReach):
    def decide(self, agent: AgentRecord, request: Request, decision: Decision) -> None:
        """`context` is added to the result of the call that asked."""
        said = ""
        if decision.message:
            said = f"The user said: {decision.message}"
        if request.kind == PERMISSION:
            self.settle(agent, request, "settle", choice=CHOICES[decision.verb], context=said)
        elif decision.verb == ANSWER:
            self.settle(agent, request, "settle", choice=decision.answers[0][0])
        else:
            self.settle(agent, request, "settle", choice=f"The user declined to answer. {said}")
