"""Numbers as a column spells them: 1,234.5 or 1.234,5 or 1 234,5."""

import math
import re
import unicodedata
from collections.abc import Iterable

_COULD_BE_THOUSANDS = re.compile(r"[+-]?[1-9]\d{0,2}([.,])\d{3}")
_DIGITS = re.compile(r"\d[\d.,]*\d")
_SPACED = re.compile(r"(?<=\d)[ '\u2019](?=\d{3}(?!\d))")
_SPELLINGS = {
    decimal: re.compile(
        rf"[+-]?(?:(?:[1-9]\d{{0,2}}(?:[{group}]\d{{3}})+|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:e[+-]?\d+)?",
        re.IGNORECASE | re.ASCII,
    )
    for decimal, group in (".,", ",.")
}


class AmbiguousNumberError(ValueError):
    pass


class Numbers:
    """The column's other cells settle whether 1,200 is a little over one or over a thousand."""

    def __init__(self, cells: Iterable[str], separator: str = ",") -> None:
        marks = {_decimal_mark(digits) for cell in set(cells) for digits in _DIGITS.findall(cell)} - {None}
        self._decimal = marks.pop() if len(marks) == 1 else None
        # Those who save with semicolons usually write a decimal comma.
        self._doubtful = ",." if separator == ";" else ","

    def parse(self, text: str) -> float:
        """Raises ValueError, with the cause and the remedy."""
        plain = _SPACED.sub("", unicodedata.normalize("NFKC", text).replace("\u2212", "-").strip())
        marks = ".,"
        if doubt := _COULD_BE_THOUSANDS.fullmatch(plain):
            if not self._decimal and doubt[1] in self._doubtful:
                whole, part = plain.replace(doubt[1], ""), f"{float(plain.replace(',', '.')):g}"
                raise AmbiguousNumberError(
                    f'"{text}" could be {whole} or {part}. Write {whole}, or add a fourth decimal.'
                )
            marks = self._decimal or "."
        for decimal in marks:
            if _SPELLINGS[decimal].fullmatch(plain):
                number = float(plain.replace("," if decimal == "." else ".", "").replace(",", "."))
                if math.isfinite(number):
                    return number
        raise ValueError(f'"{text[:80]}" is not a number. Write it like 12 or 12.5.')


def _decimal_mark(digits: str) -> str | None:
    fitting = [mark for mark, spelling in _SPELLINGS.items() if spelling.fullmatch(digits)]
    return fitting[0] if len(fitting) == 1 else None
