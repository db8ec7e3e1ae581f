"""Gives each row its links, from the columns of predecessors and of successors."""

import re
from collections.abc import Iterator
from typing import cast

from npi.formats.plans.builder import PlanBuilder, described
from npi.formats.plans.table.dialects import PLAIN
from npi.formats.plans.table.link_cells import links_in, parse_lag
from npi.formats.plans.table.lookup import Lookup
from npi.formats.plans.table.minutes_or_months import could_be_months, note_ambiguous_unit
from npi.formats.plans.table.sheet import Sheet
from npi.formats.plans.table.values import Values
from npi.model.diagnostics import cause_and_remedy
from npi.model.plan.duration import ZERO, Duration, parse_duration
from npi.model.plan.links import Link, LinkType

_MIRRORS = {"predecessors": "successors", "successors": "predecessors"}
_SIMPLE = re.compile(r"(\S{1,200}?) ?(FS|SS|FF|SF)([+-][0-9]{1,4}[dh]?)?")


class _SimpleLinks(dict[str, Link]):
    """The quick way, for most links: an id, perhaps with a type and a lag. Other text raises KeyError."""

    def __missing__(self, text: str) -> Link:
        simple = _SIMPLE.fullmatch(text)
        if not simple or simple[1] not in self or simple[1] != self[simple[1]].predecessor:
            raise KeyError(text)
        lag = parse_duration(simple[3] or "0")
        self[text] = link = Link(simple[1], cast(LinkType, simple[2]), lag if lag.amount else ZERO)
        return link


def read_links(values: Values, lookup: Lookup) -> None:
    builder, sheet = values.builder, values.sheet
    column = sheet["predecessors"]
    simple = _SimpleLinks(zip(lookup.ids, map(Link, lookup.ids), strict=True)).__getitem__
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

    return links_in(sheet[field][row], find, read_lag)
