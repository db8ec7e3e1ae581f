"""XML as nested records that know their lines. A document type, and so any entity, is refused."""

import math
import re
from collections.abc import Callable
from datetime import datetime
from typing import TypeVar
from xml.parsers import expat

from npi.formats.input_file import InputFile
from npi.model.dates import datetime_of, parse_moment

MAX_DEPTH = 32
MAX_RECORDS = 3_000_000
_BULK, _REMAINING_WORK = "TimephasedData", "1"
_SPAN = re.compile(r"P(?:([\d.]+)D)?(?:T(?:([\d.]+)H)?(?:([\d.]+)M)?(?:([\d.]+)S)?)?")
_MAX_MINUTES = 100 * 365 * 480
_Value = TypeVar("_Value")


class BadValueError(Exception):
    def __init__(self, message: str, line: int) -> None:
        super().__init__(message)
        self.line = line


class Record:
    """An element that holds other elements. Values that do not parse raise `BadValueError`."""

    __slots__ = ("children", "line", "values")

    def __init__(self, line: int) -> None:
        self.line = line
        self.values: dict[str, str] = {}
        self.children: dict[str, list[Record]] = {}

    def all(self, *path: str) -> list["Record"]:
        found = [self]
        for tag in path:
            found = [child for record in found for child in record.children.get(tag, ())]
        return found

    def text(self, tag: str) -> str:
        return self.values.get(tag, "")

    def flag(self, tag: str, default: bool = False) -> bool:
        return self.text(tag).lower() in ("1", "true") if tag in self.values else default

    def number(self, tag: str, default: int = 0) -> int:
        number = self._parsed(tag, _whole_number, "a number")
        return default if number is None else number

    def moment(self, tag: str) -> datetime | None:
        return None if self.text(tag) == "NA" else self._parsed(tag, _local_time, "a date from 1900 to 2999")

    def fraction(self, tag: str, default: float) -> float:
        number = self._parsed(tag, _finite, "a number")
        return default if number is None else number

    def seconds(self, tag: str) -> float | None:
        """Of work, which many people share, so that it may be longer than any duration."""
        return self._parsed(tag, _seconds, "an amount of work such as PT8H0M0S")

    def minutes(self, tag: str) -> int | None:
        return self._parsed(tag, _minutes, "a duration such as PT8H0M0S, of under 100 years")

    def _parsed(self, tag: str, parse: Callable[[str], _Value], expected: str) -> _Value | None:
        try:
            return parse(self.values[tag]) if tag in self.values else None
        except (ValueError, OverflowError):
            raise BadValueError(f'{tag} is "{self.text(tag)[:80]}", not {expected}', self.line) from None


def _whole_number(text: str) -> int:
    if abs(number := round(float(text))) >= 2**31:
        raise OverflowError
    return number


def _finite(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise ValueError(text)
    return number


def _local_time(text: str) -> datetime:
    return datetime_of(parse_moment(text)).replace(tzinfo=None)


def _seconds(text: str) -> float:
    if not (match := _SPAN.fullmatch(text)):
        raise ValueError(text)
    days, hours, minutes, seconds = (_finite(part or "0") for part in match.groups())
    return ((days * 24 + hours) * 60 + minutes) * 60 + seconds


def _minutes(text: str) -> int:
    if (total := round(_seconds(text) / 60)) > _MAX_MINUTES:
        raise OverflowError
    return total


def read_records(source: InputFile) -> Record:
    """The root element."""
    builder = _Builder(source)
    parse_xml(source, builder.parser)
    return next((found[0] for found in builder.document.children.values()), Record(1))


def xml_parser(source: InputFile) -> expat.XMLParserType:
    def refuse_document_type(*_: object) -> None:
        message = "It declares a document type, which no planning tool does and npi does not read"
        raise source.error("xml-doctype", message, "Remove the DOCTYPE.", parser.CurrentLineNumber)

    parser = expat.ParserCreate()
    parser.buffer_text = True
    parser.StartDoctypeDeclHandler = refuse_document_type
    return parser


def parse_xml(source: InputFile, parser: expat.XMLParserType) -> None:
    # The text is already decoded, whatever its declaration says.
    text = re.sub(r"\A(\s*)<\?xml[^>\n]*\?>", r"\1", source.text(), count=1)
    try:
        parser.Parse(text, True)
    except expat.ExpatError as error:
        message = f"It is not well-formed XML: {expat.ErrorString(error.code)}"
        remedy = "It may be cut short: save it again."
        raise source.error("bad-xml", message, remedy, error.lineno) from None


class _Builder:
    def __init__(self, source: InputFile) -> None:
        self.source, self.document = source, Record(1)
        self.open: list[Record | int] = [self.document]
        """An element stays a bare line number until it proves to have children."""
        self.text: list[str] = []
        self.records = 0
        self.parser = xml_parser(source)
        self.parser.StartElementHandler = self._start
        self.parser.EndElementHandler = self._end
        self.parser.CharacterDataHandler = self.text.append

    def _start(self, _tag: str, _attributes: object) -> None:
        if isinstance(line := self.open[-1], int):
            self.open[-1] = Record(line)
            if len(self.open) > MAX_DEPTH or self.records > MAX_RECORDS:
                message = f"It nests over {MAX_DEPTH} levels deep, or holds over {MAX_RECORDS:,} records"
                raise self.source.error("too-large", message, "Check the file, or split it.", line)
        self.open.append(self.parser.CurrentLineNumber)
        self.text.clear()

    def _end(self, tag: str) -> None:
        closed, parent = self.open.pop(), self.open[-1]
        assert isinstance(parent, Record)
        tag = tag.rpartition(":")[2]
        if isinstance(closed, int):
            if text := "".join(self.text).strip():
                parent.values[tag] = text
        elif tag != _BULK:
            self.records += 1
            parent.children.setdefault(tag, []).append(closed)
        elif closed.text("Type") == _REMAINING_WORK and re.search("[1-9]", closed.text("Value")):
            # Only the gaps in it matter, so periods that meet become one.
            periods = parent.children.setdefault(tag, [])
            if periods and periods[-1].text("Finish") == closed.text("Start"):
                periods[-1].values["Finish"] = closed.text("Finish")
            else:
                periods.append(closed)
