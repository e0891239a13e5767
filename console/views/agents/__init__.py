"""The Agents pane, and what `celldeck sessions` prints."""
