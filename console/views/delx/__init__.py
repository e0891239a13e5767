"""The Delx pane."""
