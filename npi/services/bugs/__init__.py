"""Bugs: taking lists of them, editing them, and showing them."""
