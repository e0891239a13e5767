"""Scripted agents for `celldeck demo`. They have no model, and use the real cells."""
