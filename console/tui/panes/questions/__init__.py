"""The Questions pane's own use of its room."""
