"""Reaching a client through our plugin in it."""

from typing import Any

from cells.agent.clients.reach import Progress, Reach
from cells.agent.clients.shared.plugged import DIALOG, LISTENER, TOKENS, TOOL, TOOL_SINCE, fact_of
from cells.agent.clients.shared.plugged.listener import send_order
from cells.home.agents import AgentRecord
from cells.requests import Request


class PluginReach(Reach):
    """The plugin's events tell of every change, so there is no transcript to read and nothing to look at."""

    def progress(self, agent: AgentRecord, subagent: str = "") -> Progress:
        def fact(name: str) -> str:
            return agent.facts.get(fact_of(subagent, name), "")

        return Progress(fact(TOOL), float(fact(TOOL_SINCE) or 0), tokens=int(fact(TOKENS) or 0))

    def wake(self, agent: AgentRecord) -> None:
        self.order(agent, "wake")

    def stop(self, agent: AgentRecord, requests: list[Request]) -> str:
        self.order(agent, "stop")
        return "Stopped its turn."

    def settle(self, agent: AgentRecord, request: Request, name: str, **members: Any) -> None:
        """The plugin refuses unless its client still shows that very dialog."""
        self.order(agent, name, dialog=request.route[DIALOG], **members)

    def order(self, agent: AgentRecord, name: str, **members: Any) -> None:
        order = {"name": name, "session": agent.id, **members}
        send_order(self.home, agent.facts.get(LISTENER, ""), order)
