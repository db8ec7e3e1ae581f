"""Finds fonts for a pack's characters. Typst would print a box for a missing one, and say nothing."""

import json
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from itertools import islice
from pathlib import Path
from typing import Final, NamedTuple

import regex
import typst

from npi.model.diagnostics import Diagnostic, InputError
from npi.reports.pack.text_metrics import BUNDLED_FONTS

STANDARD: Final = "a-2b"  # which makes a missing character an error

_TEXT, _SYMBOLS = "Roboto", "DejaVu Sans Mono"  # the second is built into typst
_CHINESE = ("Noto Sans CJK SC", "Source Han Sans SC", "PingFang SC", "Microsoft YaHei")
_JAPANESE = ("Noto Sans CJK JP", "Source Han Sans", "Hiragino Sans", "Yu Gothic")
_CJK = regex.compile(r"[\p{scx=Han}\p{scx=Hiragana}\p{scx=Katakana}\p{scx=Hangul}]")
_KANA = regex.compile(r"[\p{Hiragana}\p{Katakana}]")
_CHARACTER = regex.compile(r"\X")  # as a reader sees it: with its accents, or a whole emoji
_UNDISPLAYED = regex.compile(r"the text `(.*)` could not be displayed")
_MAX_NAMED = 5
_PROBE = b"#set text(font: json(bytes(sys.inputs.families)))\n#sys.inputs.text"


class Typefaces(NamedTuple):
    fonts: typst.Fonts
    families: tuple[str, ...]
    lacking: frozenset[str] = frozenset()
    """Emoji and other symbols, which are not worth refusing a pack for."""

    def name_symbols(self, text: str) -> str:
        characters = _CHARACTER.findall(text)
        return "".join(f"[{_name(each)}]" if each in self.lacking else each for each in characters)

    @property
    def notice(self) -> str:
        if not self.lacking:
            return ""
        return (
            "Symbols for which there was no font are named in square brackets. To print them, "
            "install Noto Color Emoji and Noto Sans Symbols, or name a folder that has them in NPI_FONTS."
        )


def typefaces_for(text: str, folders: Sequence[Path]) -> Typefaces:
    """The host's fonts are used only if they are needed, so a Latin pack is the same on every host."""
    _require_folders(folders)
    characters = sorted(each for each in set(_CHARACTER.findall(text)) if not each.isascii())
    bundled = Typefaces(typst.Fonts(False, font_paths=[BUNDLED_FONTS]), (_TEXT, _SYMBOLS))
    if _can_print(bundled, characters):
        return bundled
    eastern = _JAPANESE + _CHINESE if _KANA.search(text) else _CHINESE
    hosted = Typefaces(typst.Fonts(font_paths=[BUNDLED_FONTS, *folders]), (_TEXT, _SYMBOLS, *eastern))
    letters = [each for each in characters if each[0].isalpha() and not each[0].isascii()]
    if lacking := list(islice(_lacking(hosted, letters), _MAX_NAMED)):
        raise InputError(_missing_font(lacking))
    return hosted._replace(lacking=frozenset(_lacking(hosted, sorted(set(characters) - set(letters)))))


@contextmanager
def missing_glyph_errors() -> Iterator[None]:
    """Characters that print alone may still have no font in combination, as when scripts' marks are mixed."""
    try:
        yield
    except typst.TypstError as error:
        if not (found := _UNDISPLAYED.search(error.message)):
            raise
        cause = f"The PDF was not made, as no installed font has {found[1]} with the marks that are on it"
        remedy = "Retype that name without them, or install a font for its script, such as Noto Sans."
        raise InputError(Diagnostic("missing-font", cause, remedy)) from error


def _require_folders(folders: Sequence[Path]) -> None:
    for folder in folders:
        if not folder.is_dir():
            fault = Diagnostic("not-found", "There is no such font folder", "Check NPI_FONTS.", str(folder))
            raise InputError(fault)


def _lacking(typefaces: Typefaces, characters: Sequence[str]) -> Iterator[str]:
    if _can_print(typefaces, characters):
        return
    if len(characters) == 1:
        yield characters[0]
        return
    half = len(characters) // 2
    yield from _lacking(typefaces, characters[:half])
    yield from _lacking(typefaces, characters[half:])


def _can_print(typefaces: Typefaces, characters: Sequence[str]) -> bool:
    inputs = {"families": json.dumps(typefaces.families), "text": "\n".join(characters)}
    try:
        typst.compile(
            _PROBE, font_paths=typefaces.fonts, sys_inputs=inputs, timestamp=0, pdf_standards=STANDARD
        )
    except typst.TypstError:
        return False
    return True


def _name(character: str) -> str:
    parts = regex.sub(r"\p{Default_Ignorable_Code_Point}", "", character) or character
    return " ".join(
        part if part.isascii() else unicodedata.name(part, "").lower() or f"U+{ord(part):04X}"
        for part in parts
    )


def _missing_font(letters: Sequence[str]) -> Diagnostic:
    listed = ", ".join(f'"{each}" (U+{ord(each[0]):04X})' for each in letters)
    if _CJK.match(letters[0]):
        font = "Noto Sans CJK (Debian and Ubuntu: fonts-noto-cjk)"
    else:
        script = _name(letters[0][0]).split()[0].title()
        font = f"a font for {script}, such as Noto Sans (Debian and Ubuntu: fonts-noto-core)"
    remedy = f"Install {font}, or name a folder that has it in NPI_FONTS. The other formats need no font."
    return Diagnostic("missing-font", f"The PDF was not made, as no installed font has {listed}", remedy)
