"""The `celldeck` command."""

from console.cli.root import main

__all__ = ["main"]
