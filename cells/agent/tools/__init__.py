"""The tools that a model calls, under the cells' own names. MCP and `Session` both serve these."""

from cells.agent.tools.toolbox import Toolbox

__all__ = ["Toolbox"]
