"""The main screen around the panes: their layout, the header, the help and the settings."""
