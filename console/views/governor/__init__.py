"""The Governor pane."""
