"""What `celldeck doctor` looks at: one module a check, each with a function `check(home)`."""
