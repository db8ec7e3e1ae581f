"""The indented `name : value` text that both tools print."""


class Outline:
    """Follows the headings above each line."""

    def __init__(self) -> None:
        self._above: list[tuple[int, str]] = []

    def path_of(self, text: str, name: str) -> str:
        """Such as `ecc errors/volatile/dram correctable`."""
        depth = len(text) - len(text.lstrip())
        while self._above and self._above[-1][0] >= depth:
            self._above.pop()
        self._above.append((depth, name.strip().casefold()))
        return "/".join(heading for _, heading in self._above[-8:])
