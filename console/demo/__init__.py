"""A scripted agent for `celldeck demo`. It has no model, and uses the real cells."""
