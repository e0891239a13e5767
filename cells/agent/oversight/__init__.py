"""What the operator sees of agents and can do to them: their true states, their waits, and waking."""
