"""Gives each row its links, from the columns of predecessors and of successors."""

from collections.abc import Iterator

from npi.formats.plans.draft import Draft, described
from npi.formats.plans.table.link_cells import links_in
from npi.formats.plans.table.lookup import Lookup
from npi.formats.plans.table.sheet import Sheet
from npi.model.links import Link

_MIRRORS = {"predecessors": "successors", "successors": "predecessors"}


def read_links(draft: Draft, sheet: Sheet, lookup: Lookup) -> None:
    # Most cells are bare ids between commas, and need no parsing.
    plain = dict(zip(lookup.ids, map(Link, lookup.ids), strict=True)).__getitem__
    for n, (row, cell) in enumerate(zip(draft.rows, sheet["predecessors"], strict=True)):
        if cell:
            try:
                row["after"] = tuple(map(plain, cell.split(",")))
            except KeyError:
                row["after"] = tuple(dict.fromkeys(_links(draft, sheet, lookup, "predecessors", n)))
    if "successors" in sheet:
        _read_successors(draft, sheet, lookup)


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

    try:
        yield from links_in(sheet[field][row], find)
    except ValueError as error:
        cause, _, remedy = str(error).rpartition(". ")
        message = f"{described(draft.rows[row])}, {sheet.title(field)}: the lag {cause}"
        draft.fault(sheet.lines[row], "bad-value", message, remedy)
