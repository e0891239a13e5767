"""The five panes, each filed with what only it uses."""
