"""Gives each row its links, from the columns of predecessors and of successors."""

import re
from collections.abc import Iterator
from typing import cast

from npi.formats.plans.draft import Draft, described
from npi.formats.plans.table.link_cells import links_in
from npi.formats.plans.table.lookup import Lookup
from npi.formats.plans.table.sheet import Sheet
from npi.model.diagnostics import cause_and_remedy
from npi.model.duration import ZERO, parse_duration
from npi.model.links import Link, LinkType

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


def read_links(draft: Draft, sheet: Sheet, lookup: Lookup) -> None:
    column = sheet["predecessors"]
    simple = _SimpleLinks(zip(lookup.ids, map(Link, lookup.ids), strict=True)).__getitem__
    whole = "".join(column)
    separator = next((mark for mark in (", ", ",", "; ", ";") if mark in whole), " ")
    for n, (row, cell) in enumerate(zip(draft.rows, column, strict=True)):
        if not cell:
            continue
        try:
            row["after"] = tuple(map(simple, (cell,) if cell in lookup.row_of else cell.split(separator)))
        except KeyError:
            row["after"] = tuple(dict.fromkeys(_links(draft, sheet, lookup, "predecessors", n)))
    if "successors" in sheet:
        _read_successors(draft, sheet, lookup)
    if sheet.overlong and "predecessors" in sheet:
        _report_spilled_links(draft, sheet, lookup)


def _report_spilled_links(draft: Draft, sheet: Sheet, lookup: Lookup) -> None:
    """Without quotes, `a,b` fills the next column too, and pushes an empty cell past the last header."""
    beside = sheet.places["predecessors"][0] + 1
    if beside == len(sheet.header):
        return
    for n, line in enumerate(sheet.lines):
        if line in sheet.overlong and sheet["predecessors"][n] and sheet.cells_of(n)[beside] in lookup.row_of:
            message = f'This row has a cell too many, and a task\'s id under "{sheet.header[beside]}"'
            draft.fault(line, "extra-cells", message, "Put quotes around its list of links.")


def _read_successors(draft: Draft, sheet: Sheet, lookup: Lookup) -> None:
    """A link that is listed at both of its ends counts once."""
    for n, row in enumerate(draft.rows):
        for link in _links(draft, sheet, lookup, "successors", n):
            if link.predecessor not in lookup.row_of:
                message = f'{described(row)} comes before "{link.predecessor}", which is not in the plan'
                remedy = "The link is left out." if draft.exported else "Add it, or remove the link."
                draft.fault_once(sheet.lines[n], "unknown-link", message, remedy)
                continue
            successor = draft.rows[lookup.row_of[link.predecessor]]
            if all(known.predecessor != row["id"] for known in successor.get("after", ())):
                successor["after"] = (*successor.get("after", ()), link._replace(predecessor=row["id"]))


def _links(draft: Draft, sheet: Sheet, lookup: Lookup, field: str, row: int) -> Iterator[Link]:
    name, mirror = sheet["name"][row], sheet[_MIRRORS[field]]

    def find(text: str) -> str | None:
        return lookup.nearest(text, row, lambda other: bool(name) and name in mirror[other])

    def bad_lag(error: ValueError) -> None:
        cause, remedy = cause_and_remedy(error)
        message = f"{described(draft.rows[row])}, {sheet.title(field)}: the lag {cause}"
        draft.fault(sheet.lines[row], "bad-value", message, "It is left out." if draft.exported else remedy)

    return links_in(sheet[field][row], find, bad_lag)
