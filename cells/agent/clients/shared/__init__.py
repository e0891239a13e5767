"""What several clients' packages have in common. It is not a client."""
