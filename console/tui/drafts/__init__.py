"""Text that the operator is writing, in a pane or in a dialog."""
