"""The Questions pane: everything that waits for the operator."""
