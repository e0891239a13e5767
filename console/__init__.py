"""What the operator touches: the full-screen console and the command line."""
