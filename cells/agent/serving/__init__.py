"""`celldeck mcp`: the tools over stdio or HTTP, and its agent's hook events."""
