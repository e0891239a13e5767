"""Setting a client up, checking that it still is, and taking that back."""

from cells.agent.connect.connection import Connection
from cells.agent.connect.health import ConnectionHealth, check_connections, connections
from cells.agent.connect.rewriting import FileChange

__all__ = ["Connection", "ConnectionHealth", "FileChange", "check_connections", "connections"]
