"""Reaching a running OpenCode. Its dialog stays up meanwhile, and closes on our answer."""

from cells.agent.clients.shared.plugged.reach import PluginReach
from cells.home.agents import AgentRecord
from cells.questions import Questions
from cells.requests import ALLOW, ALWAYS, ANSWER, DENY, PERMISSION, Decision, Request

REPLIES = {ALLOW: "once", ALWAYS: "always", DENY: "reject"}


class ClientReach(PluginReach):
    def decide(self, agent: AgentRecord, request: Request, decision: Decision) -> None:
        if request.kind == PERMISSION:
            body = {"reply": REPLIES[decision.verb]}
            if decision.message:
                body["message"] = decision.message
            self.settle(agent, request, "permit", body=body)
        elif decision.verb == ANSWER:
            self.settle(agent, request, "answer", body={"answers": decision.answers})
        else:
            self.settle(agent, request, "dismiss")
            if decision.message:  # a dismissal takes no words, and ends the turn, so they follow as a note
                questions = Questions(self.home)
                questions.note(agent.id, f"I declined to answer your question. {decision.message}")
                questions.settle()
