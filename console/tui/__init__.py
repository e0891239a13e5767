"""The full-screen console, in Textual. It draws the views, and turns keys into their actions."""
