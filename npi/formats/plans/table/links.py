"""Gives each row its links, from the columns of predecessors and of successors.

A cell holds a list: `3,8`, `3FS-2,5d`, `152FS -6d`, `5-SS=P2D`, `"rack, power" SS+2d`, or names.
"""

import json
import re
from collections.abc import Callable, Iterator
from typing import cast

from npi.formats.plans.builder import PlanBuilder, described
from npi.formats.plans.table import translations
from npi.formats.plans.table.cells import PLACEHOLDERS, span
from npi.formats.plans.table.dialects import PLAIN
from npi.formats.plans.table.lookup import Lookup
from npi.formats.plans.table.sheet import Sheet
from npi.formats.plans.table.values import Values, could_be_months, note_ambiguous_unit
from npi.formats.tabular.numbers import Numbers
from npi.model.diagnostics import cause_and_remedy
from npi.model.plan.duration import ZERO, Duration, parse_duration
from npi.model.plan.links import Link, LinkType

_TRANSLATED = {code: kind for kind, codes in translations.LINK_TYPES.items() for code in codes.split()}
_TYPES = "FS|SS|FF|SF"
_TYPED = re.compile(
    r"(?P<name>.+?)(?:"
    # Straight after a word, only capitals are a type: `class` is a name.
    rf"(?:[\s:-]+\(?|\()(?P<apart>(?i:{_TYPES}))"
    rf"|(?<=[\d\"])(?P<after_number>(?i:{_TYPES})|{'|'.join(_TRANSLATED)})"
    rf"|(?P<after_word>{_TYPES})"
    r")\s*(?P<lag>[+\-=>].*?)?\)?"
)
_LAGGED = re.compile(r"(.+?)\s*(\+\s*e?[\d.].*|(?<=\s)-\s*[\d.].*|-[\d.,]+\s*(?:e?[hdw]|days?|%))")
_PIECE = re.compile(r'[ \t]*("(?:[^"\\]|\\.)*"[^,;\n]*|[^,;\n]+)')
_BRACKETED = re.compile(r"\[([^\[\]]*)\]")
_BETWEEN_IDS = re.compile(r"\s+and\s+|[\s&|/\u3001\uff0c\uff1b]+")
_GANTT_LAG = re.compile(r"[=>]P(-?\d+)D", re.IGNORECASE)
_OPEN_LAG = re.compile(rf"(?i)(?:(?:{_TYPES}|[a-z]{{2}}|\s)-|\+)\s*\d+$")
_REST_OF_LAG = re.compile(rf"(?i)\d+\s*(?!(?:{_TYPES})\b)(?:[^\W\d]|%)")
_DOTTED = re.compile(r"\d+(\.\d+)+")
_LINKED = re.compile(r"(?:^|[,;])\s*(\d[\d.]*)")
_SHORT_ID = r"(\d{1,9}(?:\.\d{1,9})?|[A-Z]{1,2}\d{0,4})"
_TWO_IDS = re.compile(rf"{_SHORT_ID} ?([-\u2013.]) ?{_SHORT_ID}")
_LEAD_IN = re.compile(r"(?i)^after +")
_MAX_ROWS_IN_A_RANGE = 100
_MAX_COMMAS_IN_A_NAME = 8
_MAX_LINK_LENGTH = 500

Finder = Callable[[str], str | None]
"""From what a cell calls a row to its id."""

LagReader = Callable[[str], Duration]

_MIRRORS = {"predecessors": "successors", "successors": "predecessors"}
_SIMPLE = re.compile(r"(\S{1,200}?) ?(FS|SS|FF|SF)([+-][0-9]{1,4}[dh]?)?")


def links_in(cell: str, find: Finder, read_lag: LagReader) -> Iterator[Link]:
    """A link to no row keeps the name that the cell gave."""
    if (listed := _BRACKETED.fullmatch(cell)) and not find(cell):
        cell = listed[1].replace("'", "")
    for text in _texts(cell, find):
        if found := find(text):
            yield Link(found)
        elif text.casefold() not in PLACEHOLDERS:
            words = _BETWEEN_IDS.split(text)
            for each in words if len(words) > 1 and all(map(find, words)) else (text,):
                yield _link(each, find, read_lag)


def _texts(cell: str, find: Finder) -> Iterator[str]:
    """A comma separates links, unless it is part of a name or a lag's decimal mark."""
    pieces, first = list(_PIECE.finditer(cell)), 0
    while first < len(pieces):
        begin = pieces[first].start(1)
        longer = range(min(len(pieces) - 1, first + _MAX_COMMAS_IN_A_NAME), first, -1)
        last = next((n for n in longer if find(cell[begin : pieces[n].end()].strip())), first)
        has_next = last + 1 < len(pieces)
        if last == first and has_next and _is_split_lag(cell, pieces[first], pieces[first + 1], find):
            last += 1
        if text := cell[begin : pieces[last].end()].strip():
            yield text
        first = last + 1


def _is_split_lag(cell: str, piece: re.Match[str], following: re.Match[str], find: Finder) -> bool:
    joined_by_comma = cell[piece.end() : following.start(1)] == ","
    looks_split = _OPEN_LAG.search(piece[1][-40:]) and _REST_OF_LAG.match(following[1])
    return bool(joined_by_comma and looks_split and not find(piece[1]) and not find(following[1]))


def _link(text: str, find: Finder, read_lag: LagReader) -> Link:
    name, kind, lag = text, "FS", ""
    if len(text) <= _MAX_LINK_LENGTH and not re.fullmatch(r'"(?:[^"\\]|\\.)*"', text):
        if typed := _TYPED.fullmatch(text):
            name, lag = typed["name"], typed["lag"] or ""
            kind = (typed["apart"] or typed["after_number"] or typed["after_word"]).upper()
        elif lagged := _LAGGED.fullmatch(text):
            name, lag = lagged[1], lagged[2]
    name = _unquoted(name.strip())
    link_type = cast(LinkType, _TRANSLATED.get(kind, kind))
    return Link(find(name) or name, link_type, read_lag(lag) if lag else ZERO)


def parse_lag(text: str, minutes_per_day: int) -> Duration:
    if days := _GANTT_LAG.fullmatch(text):
        text = days[1]
    numbers = Numbers(("0,5",) if "," in text else ())  # within a lag, a comma is a decimal mark
    lag = span(text, numbers, "d", minutes_per_day)
    return lag if lag.amount else ZERO


def _unquoted(name: str) -> str:
    try:
        return str(json.loads(name)) if name.startswith('"') else name
    except ValueError:
        return name


def written_link(link: Link) -> str:
    """As `links_in` reads it back."""
    plain = re.fullmatch(r"[\w.:/-]+", link.predecessor) and link.predecessor.casefold() not in PLACEHOLDERS
    return str(link if plain else link._replace(predecessor=json.dumps(link.predecessor, ensure_ascii=False)))


class _SimpleLinks(dict[str, Link]):
    """The quick way, for most links: an id, perhaps with a type and a lag. Other text raises KeyError."""

    def __missing__(self, text: str) -> Link:
        simple = _SIMPLE.fullmatch(text)
        if not simple or simple[1] not in self or simple[1] != self[simple[1]].predecessor:
            raise KeyError(text)
        lag = parse_duration(simple[3] or "0")
        self[text] = link = Link(simple[1], cast(LinkType, simple[2]), lag if lag.amount else ZERO)
        return link


def links_count_rows(sheet: Sheet) -> bool:
    """Beside ids such as 2 and 2.1, a link to 2 may mean the second row. Links mostly point upwards."""
    ids, options = sheet["id"], sheet.builder.options
    if "id" in options.columns or not any(map(_DOTTED.fullmatch, ids[:100])):
        return False
    linked = [(n, found) for n, cell in enumerate(sheet["predecessors"]) for found in _LINKED.findall(cell)]
    by_id = {name: n for n, name in enumerate(ids)}
    by_row = {str(number): n for n, number in enumerate(sheet.numbers)}
    if any(name not in by_row for _, name in linked) or all(
        by_id.get(name) == by_row[name] for _, name in linked
    ):
        return False
    as_rows = sum(by_row[name] >= n for n, name in linked)
    as_ids = sum(by_id.get(name, n) >= n or ids[n].startswith(f"{name}.") for n, name in linked)
    title = sheet.title("id")
    if as_rows < as_ids:
        message = f'Its links are read as row numbers, and not as the numbers under "{title}"'
        remedy = f'If they are those: --column "id={title}".'
    else:
        message = f'Its links are read as the numbers under "{title}", though they could be row numbers'
        remedy = "If they are: --column id=."
    report = sheet.builder.warn if as_rows == as_ids else sheet.builder.note
    report(sheet.lines[linked[0][0]], "links-by-row", message, remedy)
    return as_rows < as_ids


def read_links(values: Values, lookup: Lookup) -> None:
    builder, sheet = values.builder, values.sheet
    column = sheet["predecessors"]
    ids = () if lookup.numbered else lookup.ids
    simple = _SimpleLinks(zip(ids, map(Link, ids), strict=True)).__getitem__
    whole = "".join(column)
    separator = next((mark for mark in (", ", ",", "; ", ";") if mark in whole), " ")
    for n, (row, cell) in enumerate(zip(builder.rows, column, strict=True)):
        if not cell:
            continue
        try:
            row["after"] = tuple(map(simple, (cell,) if cell in lookup.row_of else cell.split(separator)))
        except KeyError:
            row["after"] = tuple(dict.fromkeys(_links(values, lookup, "predecessors", n)))
    if "successors" in sheet:
        _read_successors(values, lookup)
    if sheet.overlong and "predecessors" in sheet:
        _report_spilled_links(builder, sheet, lookup)


def _report_spilled_links(builder: PlanBuilder, sheet: Sheet, lookup: Lookup) -> None:
    """Without quotes, `a,b` fills the next column too, and pushes an empty cell past the last header."""
    beside = sheet.places["predecessors"][0] + 1
    if beside == len(sheet.header):
        return
    for n, line in enumerate(sheet.lines):
        if line in sheet.overlong and sheet["predecessors"][n] and sheet.cells_of(n)[beside] in lookup.row_of:
            message = f'This row has a cell too many, and a task\'s id under "{sheet.header[beside]}"'
            builder.fault(line, "extra-cells", message, "Put quotes around its list of links.")


def _read_successors(values: Values, lookup: Lookup) -> None:
    """A link that is listed at both of its ends counts once, also where this end says less about it."""
    builder, sheet = values.builder, values.sheet
    for n, row in enumerate(builder.rows):
        for link in _links(values, lookup, "successors", n):
            if link.predecessor not in lookup.row_of:
                message = f'{described(row)} comes before "{link.predecessor}", which is not in the plan'
                remedy = "The link is left out." if builder.exported else "Add it, or remove the link."
                builder.fault_once(sheet.lines[n], "unknown-link", message, remedy)
                continue
            successor = builder.rows[lookup.row_of[link.predecessor]]
            known, new = successor.get("after", ()), link._replace(predecessor=row["id"])
            if all(new not in (each, each._replace(lag=ZERO), Link(each.predecessor)) for each in known):
                successor["after"] = (*known, new)


def _links(values: Values, lookup: Lookup, field: str, row: int) -> Iterator[Link]:
    builder, sheet = values.builder, values.sheet
    name, mirror = sheet["name"][row], sheet[_MIRRORS[field]]

    def find(text: str) -> str | None:
        if field == "predecessors" and values.dialect is PLAIN and not lookup.candidates(text):
            text = _LEAD_IN.sub("", text, count=1)
        return lookup.nearest(text, row, lambda other: bool(name) and name in mirror[other])

    def read_lag(text: str) -> Duration:
        if values.dialect is PLAIN and could_be_months(text):
            note_ambiguous_unit(sheet, row, field, text)
        try:
            return parse_lag(text, builder.minutes_per_day)
        except ValueError as error:
            cause, remedy = cause_and_remedy(error)
        message = f"{described(builder.rows[row])}, {sheet.title(field)}: the lag {cause}"
        builder.fault(
            sheet.lines[row], "bad-value", message, "It is left out." if builder.exported else remedy
        )
        return ZERO

    cell = sheet[field][row]
    return links_in(_spelled_out(cell, sheet, lookup) if values.dialect is PLAIN else cell, find, read_lag)


def _spelled_out(cell: str, sheet: Sheet, lookup: Lookup) -> str:
    """`3-6` is four rows, and `0` none. A workbook whose decimal mark is a comma takes `4,5` for 4.5."""
    if cell in ("0", "0.0") and not lookup.candidates(cell):
        return ""
    if "," in cell and _TWO_IDS.search(cell):
        pieces = ((piece, piece.strip()) for piece in cell.split(","))
        return ",".join(
            piece.replace(text, _spelled_out(text, sheet, lookup)) if "-" in text else piece
            for piece, text in pieces
        )
    if not (pair := _TWO_IDS.fullmatch(cell)) or lookup.candidates(cell):
        return cell
    first, last = lookup.candidates(pair[1]), lookup.candidates(pair[3])
    if len(first) != 1 or len(last) != 1:
        return cell
    if pair[2] == ".":
        return f"{pair[1]},{pair[3]}" if sheet.table.grid.sheet and not lookup.has_dotted_ids else cell
    if not 0 < last[0] - first[0] < _MAX_ROWS_IN_A_RANGE:
        return cell
    numbers = sheet.numbers if lookup.numbered else lookup.ids
    return ",".join(map(str, numbers[first[0] : last[0] + 1]))
