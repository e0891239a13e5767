"""The Governor pane, with its window on the report."""
