"""Storing evidence, pulling it from sources, and reading it back."""
