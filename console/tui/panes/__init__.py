"""The widget that draws any view, and the few panes that need widgets of their own."""
