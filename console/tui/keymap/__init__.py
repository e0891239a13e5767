"""The operator's own keys and theme: checking them, and fitting the keys in among ours."""
