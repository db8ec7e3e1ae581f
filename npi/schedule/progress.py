"""How a long computation reports on itself."""

from collections.abc import Callable

Progress = Callable[[int, int], None]
"""Is told how much is done, and of how much. Raising from it stops the work."""
