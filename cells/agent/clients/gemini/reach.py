"""Reaching a running agent."""

from cells.agent.clients.reach import Reach


class ClientReach(Reach):
    pass
