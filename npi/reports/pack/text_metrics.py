"""How much room text takes. Widths are upper estimates.

They hold for Roboto (PDF), for Arial (slides), and for DejaVu Sans, the much wider font that takes
Arial's place on Linux.
"""

import unicodedata
from collections.abc import Callable, Iterator
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import TypeVar

import regex
from PIL import ImageFont
from pydantic import BaseModel

Model = TypeVar("Model", bound=BaseModel)

BUNDLED_FONTS = Path(str(files("font_roboto") / "files"))
LINE_HEIGHT = 1.2  # in ems

_UNITS = 1000
_LAST_CYRILLIC = 0x52F
_ALLOWANCES = {
    character: ems
    for characters, ems in {"cfijls": 0.03, "mvxyDGOQW,:;'": 0.12, '%"“”+=<>#': 0.26, "…": 0.34}.items()
    for character in characters
}
_UNPRINTABLE = regex.compile(r"[\p{Cc}\p{Cs}\p{Noncharacter_Code_Point}\p{Bidi_Control}\ufeff]")
_AFTER_A_JOINT = regex.compile(r"(?<=[-/_@])")
_WIDE = r"\p{East_Asian_Width=W}\p{East_Asian_Width=F}"
_WORD = regex.compile(rf"[{_WIDE}][，。、；：！？）」]?[ \n]*|[^ \n{_WIDE}]+[ \n]*|[ \n]+")  # noqa: RUF001


def map_text(model: Model, change: Callable[[str], str]) -> Model:
    """A copy with all its text changed."""

    def visit(value: object) -> object:
        if isinstance(value, str):
            return change(value)
        if isinstance(value, tuple):
            return tuple(map(visit, value))
        return map_text(value, change) if isinstance(value, BaseModel) else value

    return model.model_copy(update={name: visit(value) for name, value in model})


def texts(value: object) -> Iterator[str]:
    """All the text in a model."""
    if isinstance(value, str):
        yield value
    elif isinstance(value, tuple | BaseModel):
        for part in value if isinstance(value, tuple) else dict(value).values():
            yield from texts(part)


def printable(text: str) -> str:
    """Removes characters that a PDF may not hold, and controls that reverse the text's direction."""
    return "\n".join(_UNPRINTABLE.sub("", line.replace("\t", " ")) for line in text.splitlines())


def one_line(text: str) -> str:
    return " ".join(printable(text).split())


def text_width(text: str, size: float, bold: bool = False) -> float:
    return size * sum(_advance(character, bold) for character in text)


def shorten(text: str, width: float, size: float, bold: bool = False) -> str:
    """The text, or as much as fits before an ellipsis."""
    if text_width(text, size, bold) <= width:
        return text
    return next(_pieces(text, width - text_width("…", size, bold), size, bold), "").rstrip() + "…"


def wrap(text: str, width: float, size: float, bold: bool = False) -> list[str]:
    """The lines that the text breaks into. Joined, they are the text."""
    paragraphs = text.splitlines(keepends=True) or [""]
    return [line for paragraph in paragraphs for line in _lines(paragraph, width, size, bold)]


def _lines(text: str, width: float, size: float, bold: bool) -> list[str]:
    lines, used = [""], 0.0
    for word in _WORD.findall(text):
        fits = text_width(word.rstrip(), size, bold) <= width
        for piece in [word] if fits else _pieces(word, width, size, bold):
            if lines[-1] and used + text_width(piece.rstrip(), size, bold) > width:
                lines.append("")
                used = 0.0
            lines[-1] += piece
            used += text_width(piece, size, bold)
    return lines


def longest_word(text: str, size: float, bold: bool = False) -> float:
    return max((text_width(word.rstrip(), size, bold) for word in _WORD.findall(text)), default=0.0)


def breakable(text: str, width: float, size: float, bold: bool = False) -> str:
    """With a zero-width space wherever a word would otherwise run past the width."""

    def broken(word: str) -> str:
        if longest_word(word, size, bold) <= width:
            return word
        parts = _AFTER_A_JOINT.split(word)
        return "\u200b".join(piece for part in parts if part for piece in _pieces(part, width, size, bold))

    return "".join(map(broken, _WORD.findall(text)))


def _pieces(text: str, width: float, size: float, bold: bool) -> Iterator[str]:
    piece, used = "", 0.0
    for found in regex.finditer(r"\X", text):
        step = text_width(found[0], size, bold)
        if piece and used + step > width:
            yield piece
            piece, used = "", 0.0
        piece += found[0]
        used += step
    yield piece


@cache
def _advance(character: str, bold: bool) -> float:
    """In ems: Roboto's width, with an allowance for DejaVu Sans."""
    if unicodedata.category(character) in ("Mn", "Me", "Cf", "Cc"):
        return 0.0
    if ord(character) > _LAST_CYRILLIC and not "\u1e00" <= character <= "\u206f":  # so not in Roboto
        if not character.isalpha():
            return 1.2
        return 1.05 if unicodedata.east_asian_width(character) in "WF" else 0.75
    allowance = _ALLOWANCES.get(character, 0.08) + 0.07 * bold
    return _face(bold).getlength(character) / _UNITS + allowance


@cache
def _face(bold: bool) -> ImageFont.FreeTypeFont:
    file = BUNDLED_FONTS / ("Roboto-Bold.ttf" if bold else "Roboto-Regular.ttf")
    return ImageFont.truetype(file, _UNITS, layout_engine=ImageFont.Layout.BASIC)
