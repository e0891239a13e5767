"""Every setting, and the console's own."""
