"""The Fleet pane."""
