"""What an agent touches (`Session`, the tools, the MCP server, the hook), and what the operator sees of agents."""

from typing import TYPE_CHECKING

from cells.home import lazy_exports

if TYPE_CHECKING:
    from cells.agent.clients import CLIENTS as CLIENTS
    from cells.agent.clients import client_named as client_named
    from cells.agent.clients.client import CONTEXT_BYTES as CONTEXT_BYTES
    from cells.agent.clients.client import STOPS as STOPS
    from cells.agent.clients.reach import Progress as Progress
    from cells.agent.connect import Connection as Connection
    from cells.agent.connect import FileChange as FileChange
    from cells.agent.connect import check_connections as check_connections
    from cells.agent.context import Context as Context
    from cells.agent.events import serve_event as serve_event
    from cells.agent.handoff import capsule_from as capsule_from
    from cells.agent.handoff import origin_of as origin_of
    from cells.agent.handover import draft_for as draft_for
    from cells.agent.handover import hand_over as hand_over
    from cells.agent.oversight.roster import Agent as Agent
    from cells.agent.oversight.roster import Agents as Agents
    from cells.agent.oversight.roster import Detail as Detail
    from cells.agent.oversight.roster import Subagent as Subagent
    from cells.agent.oversight.roster import place_of as place_of
    from cells.agent.oversight.waits import BLOCKING as BLOCKING
    from cells.agent.oversight.waits import DEFERRED as DEFERRED
    from cells.agent.oversight.waits import Wait as Wait
    from cells.agent.oversight.waits import Waits as Waits
    from cells.agent.replay import replay_runs as replay_runs
    from cells.agent.servers import client_server as client_server
    from cells.agent.servers import client_servers as client_servers
    from cells.agent.servers import with_current_server as with_current_server
    from cells.agent.serving.mcp_http import http_app as http_app
    from cells.agent.serving.mcp_http import listen as listen
    from cells.agent.serving.mcp_http import serve_http as serve_http
    from cells.agent.serving.mcp_http import token_file as token_file
    from cells.agent.serving.mcp_server import CelldeckServer as CelldeckServer
    from cells.agent.session import Session as Session
else:
    __getattr__ = lazy_exports(
        __name__,
        {
            "clients": "CLIENTS client_named",
            "clients.client": "CONTEXT_BYTES STOPS",
            "clients.reach": "Progress",
            "connect": "Connection FileChange check_connections",
            "context": "Context",
            "events": "serve_event",
            "handoff": "capsule_from origin_of",
            "handover": "draft_for hand_over",
            "serving.mcp_http": "http_app listen serve_http token_file",
            "serving.mcp_server": "CelldeckServer",
            "replay": "replay_runs",
            "oversight.roster": "Agent Agents Detail Subagent place_of",
            "servers": "client_server client_servers with_current_server",
            "session": "Session",
            "oversight.waits": "BLOCKING DEFERRED Wait Waits",
        },
    )
