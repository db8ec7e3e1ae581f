"""The progress callback of long computations."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Takes the amount done and the total. Raising from it stops the work."""
