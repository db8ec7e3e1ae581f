"""Adding rows to the units table, from a sheet or one by one."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from functools import partial
from itertools import pairwise
from typing import Any

from npi.formats.gpu_inventory import gpu_edits, gpu_report_format
from npi.formats.input_file import InputFile
from npi.formats.units import StatedRow, UnitEdit, read_units, stated_rows
from npi.gating.ledger_text import awaited, subject
from npi.gating.revisions.rosters import units_left_out
from npi.gating.selection.placement import Placement
from npi.gating.signoff.requests import Request, undecided_requests
from npi.model.dates import DateOrder
from npi.model.diagnostics import Diagnostic, InputError, raise_errors
from npi.model.fleet import (
    DETAILS,
    MAX_COMPONENTS,
    MAX_ROWS,
    MAX_UNITS,
    OUT_OF_SERVICE,
    Fleet,
    HeldUnit,
    UnitRow,
    UnitsTable,
    serial_key,
)
from npi.model.formatting import format_date, pluralize, truncated_list
from npi.model.ledger.events import RemovalRequested, UnitsChanged, events_of
from npi.model.program.builds import BEGINNING
from npi.model.program.program import Program
from npi.services.auth.permissions import require_any_owner
from npi.services.evidence.previews import hosts_by_words, node_in
from npi.services.state.context import Context
from npi.services.state.transaction import ProgramTransaction, read_program, write_program
from npi.services.state.unit_cache import still_held
from npi.services.text_validation import optional_text
from npi.store.revisions import digest_of
from npi.store.units import add_units, units_document

_ACTION = "change the units"
END_OF_TIME = datetime.max.replace(tzinfo=BEGINNING.tzinfo)


@dataclass(frozen=True)
class UnitsOutcome:
    added: int
    known: int
    """Rows that the table already held."""
    summary: str
    request: int | None = None
    """The ledger entry that asks to take failing or silent units off the roster."""
    waiting: tuple[str, ...] = ()
    removal: str = ""
    diagnostics: tuple[Diagnostic, ...] = ()

    @property
    def done(self) -> str:
        known = f", {self.known:,} already known" if self.known else ""
        return f"{pluralize(self.added, 'row')} added{known}" + (
            f": {self.summary}." if self.summary else "."
        )

    def sentence(self, program_id: str) -> str:
        if self.request is None:
            return self.done
        return (
            f"{self.done}\n"
            f"Ledger entry {self.request} asks for {self.removal}. They still count, until "
            f"{self.waiting[0]} agrees in the dashboard, or with: npi confirm {program_id} {self.request}"
        )


def import_units(
    context: Context,
    program_id: str,
    source: InputFile,
    reason: str = "",
    date_order: DateOrder | None = None,
) -> UnitsOutcome:
    with read_program(context, program_id) as tx:
        require_any_owner(context.caller, tx.program, _ACTION)
        zone, components = tx.program.zone, components_of(tx)
        fleet = tx.evaluator().fleet
    if form := gpu_report_format(source):
        edits = gpu_edits(source, form, zone, partial(_serial_at, fleet, source))
        return edit_units(context, program_id, list(edits), reason)
    rows, notes = read_units(source, zone, components, date_order)
    with write_program(context, program_id) as tx:
        require_any_owner(context.caller, tx.program, _ACTION)
        outcome = apply_units(tx, source, rows, reason)
    return replace(outcome, diagnostics=(*notes, *outcome.diagnostics))


def apply_units(
    tx: ProgramTransaction, source: InputFile, rows: Sequence[StatedRow], reason: str
) -> UnitsOutcome:
    """Inside `write_program`, once the caller's role has been checked."""
    sheet = digest_of(units_document(sorted((each.at(BEGINNING) for each in rows), key=repr)))
    earlier = next(
        (entry for entry, event in events_of(tx.entries, UnitsChanged) if event.sheet == sheet), None
    )
    if earlier and not _rejected(tx):
        # Rows with no date would otherwise undo every change since.
        remedy = "To return to what it says, give its rows a new date under `from`."
        message = f"Ledger entry {earlier.number} has already imported this sheet"
        note = Diagnostic("same-sheet", message, remedy, source.name, severity="note")
        return UnitsOutcome(0, len(rows), "", diagnostics=(note,))
    return _add(tx, rows, reason, sheet, repeated=bool(earlier))


def _serial_at(fleet: Fleet, source: InputFile, node: str | None) -> str:
    """The unit at the node that a GPU report names, or else that its file's name holds."""
    found = node_in(node or source.name, hosts_by_words(fleet.stays)) if fleet.stays else ""
    if serial := fleet.serial_at(found):
        return serial
    message = f'The table has no unit at "{node}"' if node else "Its name holds no node that has a unit"
    remedy = "Import the sheet of units first. Name a node's report after it, or collect all with pdsh."
    raise source.error("unknown-node", message, remedy)


def edit_units(
    context: Context, program_id: str, edits: Sequence[UnitEdit], reason: str = ""
) -> UnitsOutcome:
    with write_program(context, program_id) as tx:
        require_any_owner(context.caller, tx.program, _ACTION)
        rows, notes = stated_rows(edits, tx.program.zone, components_of(tx))
        outcome = _add(tx, rows, reason)
        return replace(outcome, diagnostics=(*notes, *outcome.diagnostics))


def components_of(tx: ProgramTransaction) -> set[str]:
    return tx.program.components | tx.units.components


def _add(
    tx: ProgramTransaction, stated: Sequence[StatedRow], reason: str, sheet: str = "", repeated: bool = False
) -> UnitsOutcome:
    """A `repeated` sheet only asks again for the removals that were rejected."""
    table, reason = tx.units, optional_text(reason)
    rows = _as_spelt([each.at(tx.moment) for each in stated], table.at(END_OF_TIME))
    raise_errors(_conflicts(stated, rows))
    serials, nodes = {row.serial for row in rows}, {row.node for row in rows}
    again = [
        each for each in _rejected(tx) if (each.serial in serials if each.serial else each.node in nodes)
    ]
    edited = _edited_in_place(table, rows, tx.moment)
    added = [] if repeated else _new_rows(table, [edited.get(row, row) for row in rows], tx.moment)
    added += [UnitRow(each.serial, tx.moment, dated=False) for each in again if each.serial]
    if not (added or again):
        return UnitsOutcome(0, len(rows), "")
    new = UnitsTable([*table.rows, *added], still_held(table.held, added))
    _check_limits(new)
    units = _left_out(tx, new, added).union(each for each in again if not each.serial)
    summary = (
        "; ".join(_changes(table.at(END_OF_TIME), new.at(END_OF_TIME), tx.program))
        or "no unit's present state differs"
    )
    if added:
        document = units_document(added)
        changed = UnitsChanged(
            digest=digest_of(document), rows=len(added), summary=summary, sheet=sheet, reason=reason
        )
        add_units(tx.session, tx.program_id, tx.record(changed).number, document)
    outcome = UnitsOutcome(len(added), max(len(rows) - len(added), 0), summary)
    if redated := sorted(row.serial for row in set(edited.values()).intersection(added)):
        message = (
            f"The rows of {truncated_list(redated)} have changed but kept their dates, and count from now"
        )
        remedy = "To date a change, add a row with the time at which it was made."
        outcome = replace(
            outcome, diagnostics=(Diagnostic("same-date", message, remedy, severity="warning"),)
        )
    if not units:
        return outcome
    asked = RemovalRequested(
        units=tuple(sorted(units, key=lambda each: (each.node, each.serial))), reason=reason
    )
    request = Request(tx.record(asked), asked)
    return replace(
        outcome,
        request=request.number,
        waiting=awaited(tx.program, request),
        removal=subject(asked, tx.program),
    )


def _rejected(tx: ProgramTransaction) -> set[HeldUnit]:
    """The units that are held on the roster, with no request open for them."""
    requests = (each.event for each in undecided_requests(tx.entries))
    return set(tx.units.held).difference(
        *(each.units for each in requests if isinstance(each, RemovalRequested))
    )


def _left_out(tx: ProgramTransaction, new: UnitsTable, added: Sequence[UnitRow]) -> set[HeldUnit]:
    """Now, and once the rows that are dated ahead have taken effect."""
    now, evaluation = tx.evaluator(), tx.evaluation()
    found = units_left_out(now, evaluation, new)
    if (last := max((row.since for row in added), default=tx.moment)) > tx.moment:
        early = [row._replace(since=min(row.since, tx.moment)) for row in new.rows if row.since <= last]
        found |= units_left_out(now, evaluation, UnitsTable(early, new.held))
    return found


def _as_spelt(rows: Sequence[UnitRow], fleet: Fleet) -> list[UnitRow]:
    """A serial or a node keeps the spelling that it first had."""
    serials, known = {serial_key(each): each for each in fleet.history}, Placement.of(fleet).nodes
    nodes, spelt = dict[str, str](), []
    for row in rows:
        node = row.node and known.hosts(row.node)[0]
        node = node and nodes.setdefault(node.casefold(), node)
        spelt.append(row._replace(serial=serials.setdefault(serial_key(row.serial), row.serial), node=node))
    return spelt


def _conflicts(stated: Sequence[StatedRow], rows: Sequence[UnitRow]) -> Iterator[Diagnostic]:
    of_unit: dict[tuple[str, datetime], tuple[StatedRow, UnitRow]] = {}
    at_node: dict[tuple[str, datetime], tuple[StatedRow, UnitRow]] = {}
    for given, row in zip(stated, rows, strict=True):
        first, same = of_unit.setdefault((row.serial, row.since), (given, row))
        if same != row:
            message = f"{row.serial} is also in {first.place}, with other details for the same time"
            yield given.error(
                "serial-twice", message, "Keep one row, or give each a date of its own under `from`."
            )
        if row.node and row.state not in OUT_OF_SERVICE:
            first, other = at_node.setdefault((row.node, row.since), (given, row))
            if other.serial != row.serial:
                message = (
                    f"{row.serial} and {other.serial} ({first.place}) are both at {row.node} at the same time"
                )
                remedy = "For a swap, give the new unit a later `from`, or mark the old one out of service."
                yield given.error("node-twice", message, remedy)


def _edited_in_place(table: UnitsTable, rows: Sequence[UnitRow], now: datetime) -> dict[UnitRow, UnitRow]:
    """Rows whose cells were typed over while their date stayed, each with the change to make from now.

    From that date, a new tray or version would take over the old one's passes.
    """
    said = {(row.serial, row.since): row for row in table.rows}
    placed = {(row.node, row.since): row.serial for row in table.rows if row.node}
    last = {row.serial: row for row in sorted(rows, key=lambda row: row.since)}
    found = {}
    for row in (each for each in last.values() if each.dated and each.since < now):
        if (was := said.get((row.serial, row.since))) and was != row:
            same: dict[str, Any] = {
                name: None for name in DETAILS if getattr(row, name) == getattr(was, name)
            }
            versions = tuple(pair for pair in row.versions if pair not in was.versions)
            found[row] = row._replace(since=now, dated=False, versions=versions, **same)
        elif not was and placed.get((row.node or "", row.since), row.serial) != row.serial:
            found[row] = row._replace(since=now, dated=False)
    return found


def _new_rows(table: UnitsTable, rows: Sequence[UnitRow], now: datetime) -> list[UnitRow]:
    """A dated row is known if the table says the same for that time; any other, if it changes nothing."""
    said = {(row.serial, row.since): row for row in table.rows}
    dated = [row for row in dict.fromkeys(rows) if row.dated and said.get((row.serial, row.since)) != row]
    undated = [row for row in dict.fromkeys(rows) if not row.dated]
    if not (undated and table.rows):
        return dated + undated
    before, after = (UnitsTable([*table.rows, *dated, *more]).at(now).units for more in ((), undated))
    differs = {
        serial for serial, unit in after.items() if serial not in before or before[serial][2:] != unit[2:]
    }
    return dated + [row for row in undated if row.serial in differs]


def _check_limits(table: UnitsTable) -> None:
    sizes = (
        ("units", len({row.serial for row in table.rows}), MAX_UNITS),
        ("rows", len(table.rows), MAX_ROWS),
        ("components", len(table.components), MAX_COMPONENTS),
    )
    for noun, size, most in sizes:
        if size > most:
            message = f"The units table would hold {size:,} {noun}, and the limit is {most:,}"
            raise InputError(Diagnostic("too-large", message, "Leave some out, or use a second program."))


def _changes(before: Fleet, after: Fleet, program: Program) -> Iterator[str]:
    """Swaps come first, since one may be a mistyped serial."""
    swaps = [
        f"{serial} replaces {earlier} at {node} from {format_date(since.astimezone(program.zone))}"
        for node, stays in after.stays.items()
        for (_, earlier), (since, serial) in pairwise(stays)
        if earlier and serial and (since, serial) not in before.stays.get(node, ())
    ]
    if swaps:
        yield truncated_list(swaps)
    kinds: dict[str, list[str]] = defaultdict(list)
    for serial, unit in after.units.items():
        if (was := before.units.get(serial)) is None:
            kinds["new"].append(serial)
        elif was[2:] != unit[2:]:
            versions = (
                f"{name} {version}" for name, version in unit.versions if (name, version) not in was.versions
            )
            moved = ["moved"] if unit.node and unit.node != was.node else []
            state = [f"now {unit.state}"] if unit.state != was.state else []
            for kind in [*moved, *state, *(f"now on {each}" for each in versions)] or ["edited"]:
                kinds[kind].append(serial)
    for kind, serials in list(kinds.items())[:10]:
        yield f"{pluralize(len(serials), 'unit')} {kind} ({truncated_list(serials, 3)})"
