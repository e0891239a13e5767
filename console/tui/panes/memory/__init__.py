"""The Memory pane, with its history and its prompt preview."""
