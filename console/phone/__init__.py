"""Answering from a phone, through an ntfy server."""
