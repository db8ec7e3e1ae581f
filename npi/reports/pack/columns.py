"""How wide a table's columns are, on paper and on slides."""

from collections.abc import Sequence

from npi.reports.pack.document import Cell, State, Table
from npi.reports.pack.text_metrics import longest_word, text_width

PADDING = 0.5  # on each side of a cell, in ems
NOTE_SCALE = 0.88

_KEPT_WHOLE = 7.5  # in ems: a date or a state does not wrap
_MAX_UNBROKEN_LENGTH = 14


def column_widths(table: Table, total: float, size: float) -> list[float]:
    """In the table's own proportions, except that none splits words or wastes room that another needs."""
    minimum, maximum = _limits(table, size)
    weights = [column.width for column in table.columns]
    if not weights:
        return []
    if sum(minimum) >= total:
        return _shared(total, [1.0] * len(minimum), [0.0] * len(minimum), minimum)
    if sum(maximum) <= total:
        return _shared(total, weights, maximum, [total] * len(maximum))
    return _shared(total, weights, minimum, maximum)


def keeps_words_whole(table: Table, total: float, size: float) -> bool:
    return sum(_limits(table, size)[0]) <= total


def _limits(table: Table, size: float) -> tuple[list[float], list[float]]:
    needs = [
        _needs(column.title, [row[index] for row in table.rows], size)
        for index, column in enumerate(table.columns)
    ]
    return [minimum for minimum, _ in needs], [maximum for _, maximum in needs]


def _needs(title: str, cells: Sequence[Cell], size: float) -> tuple[float, float]:
    """The width below which words break, and the width at which nothing wraps."""
    texts = [(title, size, True), *((cell, size, False) for cell in cells if isinstance(cell, str))]
    for state in (cell for cell in cells if isinstance(cell, State)):
        texts += [(state.text, size, True), (state.note, size * NOTE_SCALE, False)]
    wholes = [text_width(*text) for text in texts]
    words = [longest_word(*text) for text in texts]
    # A word that must break anyway takes no room from the other columns.
    kept = [word if word <= _MAX_UNBROKEN_LENGTH * size else _KEPT_WHOLE * size for word in words]
    minimum = max(kept + [whole for whole in wholes if whole <= _KEPT_WHOLE * size])
    padding = 2 * PADDING * size + 0.1  # rounding must not wrap what just fits
    return minimum + padding, max(wholes) + padding


def _shared(total: float, weights: list[float], minimum: list[float], maximum: list[float]) -> list[float]:
    """Bisects for the width per unit of weight at which the columns, each within its limits, add up."""

    def widths(unit: float) -> list[float]:
        limits = zip(weights, minimum, maximum, strict=True)
        return [min(high, max(low, weight * unit)) for weight, low, high in limits]

    below, above = 0.0, total / min(weights)
    for _ in range(40):
        middle = (below + above) / 2
        below, above = (middle, above) if sum(widths(middle)) < total else (below, middle)
    return widths(below)
