"""Bringing a file into a stored program."""
