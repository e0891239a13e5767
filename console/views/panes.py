"""The list of panes. Each is the class `VIEW` of `console.views.NAME.view`, and its place gives its F key."""

PANES = ("questions", "memory", "governor", "fleet", "delx")
