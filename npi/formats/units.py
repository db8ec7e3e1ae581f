"""A team's sheet of units, as CSV or Excel, and single rows from the dashboard or the API."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from datetime import UTC, datetime, tzinfo
from functools import cache
from typing import Any, NamedTuple
from unicodedata import normalize

from pydantic import Field

from npi.formats.evidence.own.cells import time_of, without_zone
from npi.formats.input_file import InputFile
from npi.formats.plans.table.cells import SHEET_ERROR, unguarded
from npi.formats.tabular.table import Table, find_table, is_workbook
from npi.model.base import MAX_ID_LENGTH, Frozen
from npi.model.bugs.words import word_key
from npi.model.dates import DateOrder, Dates
from npi.model.diagnostics import Diagnostic, cause_and_remedy, raise_errors
from npi.model.fleet import (
    DETAILS,
    IN_SERVICE,
    MAX_ROWS,
    MAX_UNITS,
    OUT_OF_SERVICE,
    SWAPPED_OUT,
    Unit,
    UnitRow,
)
from npi.model.formatting import plain_words, truncated_list

# Each list is in order of preference, and is compared without case, spaces and punctuation.
_HEADERS = {
    "serial": "serial, serial number, serial no, serial num, serial nr, s/n, sn, unit serial, "
    "unit serial number, unit sn, system serial, system serial number, system sn, "
    "tray serial, tray serial number, tray sn, server serial, server serial number, "
    "server sn, chassis serial, chassis serial number, chassis sn, serials, service tag",
    "node": "node, hostname, host, node name, server name, server, fqdn, machine",
    "from": "from, since, effective, effective from, effective date, valid from, from date, as of, "
    "installed, installed on, install date, date installed, in service since, date",
    "config": "config, configuration, build config, cfg, sku, variant",
    "state": "state, status, unit state, unit status",
    "rack": "rack, rack id, rack name, rack no, rack number, cabinet",
    "slot": "slot, slot no, slot number, position, rack position, rack unit, u position, ru, u, bay",
}
_STATES = {
    IN_SERVICE: "active, in use, deployed, installed, production, in production, online, live, up, ok, "
    "good, racked, running, ready, available, healthy, testing, in test, bring-up, burn-in",
    "out of service": "oos, not in service, inactive, offline, down, removed, pulled, "
    "quarantine, quarantined",
    SWAPPED_OUT: "swapped, replaced",
    "spare": "stock, in stock, storage, in storage, on order, ordered, in transit, shipped, planned",
    "repair": "in repair, under repair, rma, returned, rework, maintenance, broken, dead, faulty, "
    "failed, doa",
    "retired": "scrapped, scrap, decommissioned, disposed",
}
_COMPONENT = re.compile(
    r"\b(bmc|bios|uefi|vbios|cpld|fpga|board|pcb|pcba|hardware|hw|firmware|fw|driver|kernel|os|image|cuda|rocm|"
    r"nccl|ofed|microcode|silicon|stepping|software|sw|version|ver|rev|revision)\b"
)
_NOT_A_VERSION = re.compile(
    r"\b(ip|ipv4|ipv6|mac|addr|address|url|user|username|password|"
    r"serial|sn|s n|host|hostname|port|date|notes?|owner|status)\b"
)
_VERSION_WORD = re.compile(r"( (fw|firmware))?( (version|ver|rev|revision))?$")
_ABBREVIATIONS = {"fw": "firmware", "hw": "hardware", "sw": "software"}
_BLANK = frozenset(("", "-", "\u2013", "\u2014", "n/a", "none", "null", "tbd", "?"))
_ROUNDED = re.compile(r"\d(?:[.,]\d+)?E\+\d\d", re.IGNORECASE)
_HOST = re.compile(r"\w[\w.-]*")
_TOTAL = re.compile(r"(?:grand |sub)?totals?\b.*", re.IGNORECASE)


_HEADER_KEYS = {field: list(map(word_key, names.split(","))) for field, names in _HEADERS.items()}
_STATE_OF = {word_key(word): state for state, words in _STATES.items() for word in (state, *words.split(","))}


class UnitEdit(Frozen):
    """One row. What it leaves out stays as it was, and the empty text clears a field or a version."""

    serial: str
    since: str | None = Field(None, alias="from", description="A date or a time. By default, now.")
    node: str | None = None
    config: str | None = None
    state: str | None = None
    rack: str | None = None
    slot: str | None = None
    versions: dict[str, str] = Field(default_factory=dict)


class StatedRow(NamedTuple):
    """A row before it is recorded, and where it came from."""

    serial: str
    since: datetime | None
    details: tuple[Any, ...]
    """The fields of a `UnitRow` from `node` on."""
    file: str | None
    line: int

    def at(self, now: datetime) -> UnitRow:
        return UnitRow(self.serial, self.since or now, self.since is not None, *self.details)

    @property
    def place(self) -> str:
        return f"{'line' if self.file else 'row'} {self.line}"

    def error(self, code: str, message: str, remedy: str) -> Diagnostic:
        return Diagnostic(code, message, remedy, self.file or self.place, self.line if self.file else None)


def stated_rows(
    edits: Sequence[UnitEdit], zone: tzinfo, components: Collection[str]
) -> tuple[list[StatedRow], list[Diagnostic]]:
    """With their warnings. `components` are the names in use, whose spelling is kept."""
    parser, spelling = _Parser(None, zone, Dates(())), {word_key(name): name for name in components}
    for number, edit in enumerate(edits, start=1):
        versions = {
            spelling.get(word_key(name), name.strip()): version for name, version in edit.versions.items()
        }
        parser.add(number, edit.model_dump(by_alias=True, exclude={"versions"}, exclude_none=True), versions)
    return parser.finish()


def header_score(header: Sequence[str]) -> int:
    return len(found) if "serial" in (found := _fields(header)) else 0


def unit_rows(units: Collection[Unit], zone: tzinfo) -> Iterator[Sequence[str]]:
    """The header, and then a row for each. `read_units` reads them back."""
    components = sorted({name for unit in units for name, _ in unit.versions})
    yield "serial", "from", *DETAILS, *(f"{name} version" for name in components)
    for unit in sorted(units):
        since, versions = unit.since.astimezone(zone).isoformat(" ", "seconds"), dict(unit.versions)
        details = (getattr(unit, name) for name in DETAILS)
        yield unit.serial, since, *details, *(versions.get(name, "") for name in components)


def read_units(
    source: InputFile,
    zone: tzinfo,
    components: Collection[str],
    date_order: DateOrder | None = None,
    table: Table | None = None,
) -> tuple[list[StatedRow], list[Diagnostic]]:
    """With their warnings. Any error refuses the whole sheet."""
    table = table or find_table(source, header_score)
    if table is None or not table.score:
        remedy = 'Head a column "serial", "Serial No." or "S/N".'
        raise source.error("no-serials", "It has no column of serial numbers", remedy)
    fields = _fields(table.header)
    versions = _version_columns(source, table, fields.values(), components)
    rows = list(_filled_rows(source, table, fields))
    times = (without_zone(cells[fields["from"]]) for _, cells in rows) if "from" in fields else ()
    parser = _Parser(source.name, zone, Dates(filter(None, times), date_order))
    for line, cells in rows:
        # An empty cell says nothing, except that a unit with no hostname is at no node.
        given = {
            name: cell for name, at in fields.items() if (cell := cells[at]) or name in ("serial", "node")
        }
        if surplus := next(filter(None, cells[len(table.header) :]), None) if table.grid.separator else None:
            remedy = "Put quotes around a cell that holds the separator."
            parser.diagnostics.append(
                Diagnostic("bad-row", f'"{surplus}" is beyond the last column', remedy, source.name, line)
            )
        elif plain_words(given["serial"]) and not _TOTAL.fullmatch(given["serial"]):
            parser.add(line, given, {name: cells[at] for name, at in versions.items() if cells[at]})
        else:
            parser.skipped.append(str(line))
    if not (parser.rows or parser.diagnostics):
        raise source.error("no-units", "It holds no units", "Add a row for each below the header.")
    found, notes = parser.finish()
    return found, [
        *(() if is_workbook(source) else source.encoding_notes()),
        *_remarks(source, table, fields, versions, rows),
        *notes,
    ]


def _fields(header: Sequence[str]) -> dict[str, int]:
    """The column of each field. A remark in brackets is no part of a name."""
    keys = [word_key(re.sub(r"\(.*\)", "", name)) for name in header]
    found = (
        (field, next((name for name in names if name in keys), None)) for field, names in _HEADER_KEYS.items()
    )
    return {field: keys.index(name) for field, name in found if name}


def _version_columns(
    source: InputFile, table: Table, taken: Collection[int], components: Collection[str]
) -> dict[str, int]:
    """By component. `BMC FW version` is the component `bmc`, unless the program spells it otherwise."""
    spelling, found = {word_key(name): name for name in components}, dict[str, int]()
    used = {word_key(table.header[at]) for at in taken}
    for at, header in enumerate(table.header):
        words = plain_words(header)
        if at in taken or not words:
            continue
        short = _VERSION_WORD.sub("", words, count=1)
        plain = _ABBREVIATIONS.get(short, short)
        name = next(filter(None, (spelling.get(word_key(each)) for each in (words, short, plain))), None)
        if not name and _COMPONENT.search(words) and not _NOT_A_VERSION.search(words):
            name = plain.replace(" ", "_")
        if name in found or word_key(header) in used:
            raise source.error(
                "bad-header", f'Two columns are "{name or header}"', "Rename one.", table.header_line
            )
        if name:
            found[name] = at
    return found


def _filled_rows(
    source: InputFile, table: Table, fields: Mapping[str, int]
) -> Iterator[tuple[int, list[str]]]:
    """A cell that is merged down, as a rack's often is, counts for each of its rows."""
    above: dict[int, tuple[int, str]] = {}
    rows, merged, serials = table.rows(), None, set[str]()
    for number, (line, written) in enumerate(rows):
        if number > MAX_ROWS and any(written):
            raise source.error("too-large", f"It has over {MAX_ROWS:,} rows", "Leave the oldest out.")
        if merged is None:
            merged = {(each.first_line, each.column): each.last_line for each in table.grid.merged}
        cells = ["" if (cell := _text(each)).casefold() in _BLANK else cell for each in written]
        for at, cell in enumerate(cells if merged else ()):
            if (line, at) in merged:
                above[at] = merged[line, at], cell
            elif at in above and line <= above[at][0]:
                cells[at] = above[at][1]
        if any(cells) and cells[fields["serial"]] != _text(table.header[fields["serial"]]):
            serials.add(cells[fields["serial"]].casefold())
            if len(serials) > MAX_UNITS + 1:  # one may be the empty cell
                message = f"It names too many units, and the limit is {MAX_UNITS:,}"
                raise source.error("too-large", message, "Leave some out, or use a second program.", line)
            yield line, cells


def _text(cell: str) -> str:
    """`="0017"` and `'0017` are how people keep a spreadsheet from dropping zeros."""
    if not cell.isascii():
        cell = re.sub("[\u200b-\u200f\u2060\ufeff\u00ad]", "", normalize("NFKC", cell))
        cell = re.sub("[\u2010-\u2013\u2212]", "-", cell)
    cell = " ".join(cell.split())
    if cell.startswith(("=", "'")):
        cell = re.sub(r'^="(.*)"$|^\'(?=\d)', lambda found: found[1] or "", unguarded(cell))
    return cell


def _remarks(
    source: InputFile,
    table: Table,
    fields: Mapping[str, int],
    versions: Mapping[str, int],
    rows: Sequence[tuple[int, list[str]]],
) -> Iterator[Diagnostic]:
    def remark(code: str, message: str, remedy: str = "") -> Diagnostic:
        return Diagnostic(code, message, remedy, source.name, severity="warning" if remedy else "note")

    if versions:
        yield remark("versions", f"Read as component versions: {', '.join(versions)}")
    filled = {at for _, cells in rows for at, cell in enumerate(cells) if cell}
    unread = sorted(filled - {*fields.values(), *versions.values()})
    if names := [
        f'"{name}"' if (name := "".join(table.header[at : at + 1])) else f"column {at + 1}" for at in unread
    ]:
        remedy = 'For a component, end its header with "version", or add it to the program\'s build.'
        yield remark("unread-columns", f"Left out: {truncated_list(names, 20)}", remedy)
    if table.other_sheets:
        message = f'Only the sheet "{table.grid.sheet}" is read, not {truncated_list(table.other_sheets)}'
        yield remark("other-sheets", message, "Save any other units as a file of their own.")


class _Parser:
    """Checks each row's cells, and collects what is wrong with them."""

    def __init__(self, file: str | None, zone: tzinfo, dates: Dates) -> None:
        self._file = file
        self._time = cache(lambda text: time_of(text, dates, zone).astimezone(UTC))
        self._unknown_states: Counter[str] = Counter()
        self.rows: list[StatedRow] = []
        self.diagnostics: list[Diagnostic] = []
        self.skipped: list[str] = []

    def add(self, line: int, given: Mapping[str, str], versions: Mapping[str, str]) -> None:
        row = StatedRow("", None, (), self._file, line)
        try:
            cells = dict(zip(given, _checked(given.values()), strict=True))
            pairs = tuple(
                sorted(zip(_checked(versions), map(_version, _checked(versions.values())), strict=True))
            )
            if any(not name or "=" in name or "," in name for name, _ in pairs):
                raise ValueError("A component's name is empty, or holds = or a comma. Rename it.")
            if (node := cells.get("node")) and not _HOST.fullmatch(node):
                raise ValueError(f'"{node}" is not one hostname. Give each unit a row of its own.')
            if state := cells.pop("state", None):
                cells["state"] = self._state(state)
            if slot := cells.get("slot"):
                cells["slot"] = re.sub(r"(?<=\d)[.,]0+$", "", slot)
            since = self._time(cells["from"]) if cells.get("from") else None
            details = (*map(cells.get, DETAILS), pairs)
            self.rows.append(StatedRow(_serial(cells["serial"]), since, details, self._file, line))
        except ValueError as error:
            self.diagnostics.append(row.error("bad-unit", *cause_and_remedy(error)))

    def finish(self) -> tuple[list[StatedRow], list[Diagnostic]]:
        raise_errors(self.diagnostics)
        notes = []
        if self.skipped:
            message = f"Rows with no serial are left out: line {truncated_list(self.skipped, 20)}"
            notes.append(Diagnostic("no-serial", message, "", self._file, severity="warning"))
        if states := [f'"{state}"' for state in self._unknown_states]:
            message = f"Units in the state {truncated_list(states)} count as in service"
            remedy = f"To take one off the roster, use one of: {', '.join(OUT_OF_SERVICE)}."
            notes.append(Diagnostic("unknown-state", message, remedy, self._file, severity="warning"))
        return self.rows, notes

    def _state(self, text: str) -> str:
        if state := _STATE_OF.get(word_key(text)):
            return state
        self._unknown_states[text.casefold()] += 1
        return text.casefold()


def _checked(cells: Iterable[str]) -> Iterator[str]:
    for cell in map(str.strip, cells):
        if len(cell) > MAX_ID_LENGTH or not cell.isprintable():
            raise ValueError(
                f"A cell is over {MAX_ID_LENGTH} characters long, or is not plain text. Type it again."
            )
        if cell.startswith("#") and SHEET_ERROR.fullmatch(cell):
            raise ValueError(f'"{cell}" is a spreadsheet\'s error. Mend the formula, and save it again.')
        yield cell


def _serial(text: str) -> str:
    if not text:
        raise ValueError("The serial is empty. Give one.")
    if _ROUNDED.fullmatch(text):
        raise ValueError(
            f'A spreadsheet has rounded the serial to "{text}". Format its column as text, and type it again.'
        )
    return re.sub(
        r"^(\d+)[.,]0+$|^(\d{1,3}(?:,\d{3})+)$", lambda found: found[1] or found[2].replace(",", ""), text
    )


def _version(text: str) -> str:
    """A spreadsheet that writes decimal commas saves 1.10 as 1,10."""
    return text.replace(",", ".") if re.fullmatch(r"\d+,\d+", text) else text
