"""`PlanBuilder`, which plan readers fill with rows, and the checks that turn those into a valid program."""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cache, partial
from itertools import compress
from operator import itemgetter
from typing import Any, Literal, TypeVar

from propcache.api import cached_property
from pydantic import ValidationError

from npi.formats.input_file import InputFile
from npi.formats.parsed_plan import OutsideLink, ParsedPlan, PlanOptions, StoredDates
from npi.formats.plans import names
from npi.formats.plans.summaries import clear_summaries
from npi.model.base import MAX_ID_LENGTH
from npi.model.diagnostics import MAX_SUGGESTIONS, Diagnostic, InputError, suggest
from npi.model.nodes.bug import BugNode
from npi.model.nodes.kinds import RESERVED_PREFIXES
from npi.model.plan.calendar import Calendar
from npi.model.plan.duration import ZERO, Duration
from npi.model.plan.graph_ids import axis_node, gate_node
from npi.model.plan.links import Link, relinked
from npi.model.plan.tasks import MAX_TASKS, Task, checked_task, with_inherited_placement
from npi.model.program.program import Program

_CONTROL_CHARACTER = re.compile(r"[\x00-\x1f]")
_TRUSTED = {"id", "name", "kind", "estimate", "after", "parent", "notes", "axis", "phase", "group", "owner"}
"""Readers hand these over in their final form, so a row with no others needs no validation."""

_Named = TypeVar("_Named", bound=names.Named)
Row = dict[str, Any]
"""The fields of a `Task`."""


@dataclass
class PlanBuilder:
    """Collects a plan's rows, settings and diagnostics as it is read. `build` checks them."""

    source: InputFile
    options: PlanOptions
    format: str
    exported: bool = True
    """Written by another tool, so a link to a missing row or a missing estimate is only a warning."""
    rows: list[Row] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)
    settings: dict[str, Any] = field(default_factory=dict)
    """The fields of a `Plan` that the file states."""
    stored_dates: dict[str, StoredDates] = field(default_factory=dict)
    status_date: date | None = None
    diagnostics: list[Diagnostic] = field(default_factory=list)
    outside_links: list[OutsideLink] = field(default_factory=list)
    exported_from: str | None = None
    counted_down: dict[str, Duration] = field(default_factory=dict)
    sheet: str = ""
    """Its name, in a workbook of several."""
    _reported: set[tuple[int, str]] = field(default_factory=set)

    @property
    def place(self) -> str:
        return self.source.sheet_place(self.sheet) if self.sheet else self.source.name

    @property
    def minutes_per_day(self) -> int:
        joined = self.options.joins
        return int(self.settings.get("minutes_per_day", joined.minutes_per_day if joined else 480))

    @cached_property
    def calendar(self) -> Calendar:
        joined = self.options.joins
        return self.settings.get("calendar") or (joined.calendar if joined else Calendar())

    def add(self, row: Row, line: int) -> None:
        self.rows.append(row)
        self.lines.append(line)

    def refusal(self, code: str, message: str, remedy: str = "", line: int | None = None) -> InputError:
        """For a fault that ends the reading."""
        return InputError(Diagnostic(code, message, remedy, self.place, line))

    def error(self, line: int | None, code: str, message: str, remedy: str = "") -> None:
        self.diagnostics.append(Diagnostic(code, message, remedy, self.place, line))

    def warn(self, line: int | None, code: str, message: str, remedy: str = "") -> None:
        """Something in the file could not be used. `--strict` refuses it."""
        severity: Literal["error", "warning"] = "error" if self.options.strict else "warning"
        self.diagnostics.append(Diagnostic(code, message, remedy, self.place, line, severity))

    def note(self, line: int | None, code: str, message: str, remedy: str = "") -> None:
        self.diagnostics.append(Diagnostic(code, message, remedy, self.place, line or None, "note"))

    def fault(self, line: int | None, code: str, message: str, remedy: str = "") -> None:
        """An error in a file that was typed, and a warning in one that was exported."""
        (self.warn if self.exported else self.error)(line, code, message, remedy)

    def fault_once(self, line: int, code: str, message: str, remedy: str = "") -> None:
        if (line, message) not in self._reported:
            self._reported.add((line, message))
            self.fault(line, code, message, remedy)

    def build(self) -> ParsedPlan:
        if not self.rows and all(found.severity != "error" for found in self.diagnostics):
            raise self.refusal("no-tasks", "It holds no tasks", "Add a row for each task.")
        if len(self.rows) > MAX_TASKS:
            raise self.refusal("too-large", f"It holds over {MAX_TASKS:,} tasks", "Split it.")
        _settle_gate_rows(self)
        line_of = self._drop_bad_ids()
        sections = self._sections_in_use()
        self._check_links(line_of, _nodes(sections))
        self._check_estimates()
        tasks = tuple(map(self._task, self.rows, self.lines))
        assumed: dict[str, Any] = {"start": self.options.start or self.options.today}
        program = Program.model_construct(
            id=names.slug(names.file_stem(self.source.name)),
            tasks=with_inherited_placement(tasks) if sections else tasks,
            **(assumed | sections | self.settings),
        )
        file = self.place
        return ParsedPlan(
            program,
            self.format,
            tuple(sorted(self.diagnostics, key=lambda found: found.line or 0)),
            lambda task_id: (file, line_of.get(task_id)),
            self.stored_dates,
            self.status_date,
            stated=frozenset(self.settings | sections),
            outside_links=tuple(self.outside_links),
            exported_from=self.exported_from,
            counted_down=self.counted_down,
        )

    def _drop_bad_ids(self) -> dict[str, int]:
        """Keeps the first row of each id, and gives its line."""
        ids = list(map(itemgetter("id"), self.rows))
        line_of = dict(zip(ids, self.lines, strict=True))
        longest = max(map(len, ids), default=0)
        if len(line_of) == len(ids) and "".join(ids).isprintable() and longest <= MAX_ID_LENGTH:
            return line_of
        line_of, kept = {}, []
        for row, line in zip(self.rows, self.lines, strict=True):
            if _CONTROL_CHARACTER.search(row["id"]) or len(row["id"]) > MAX_ID_LENGTH:
                self.error(line, "bad-id", f'"{row["id"][:80]}" is not an id', "Use one short line of text.")
            elif row["id"] in line_of:
                first = f"{self.place}:{line_of[row['id']]}"
                message = f'The id "{row["id"]}" is used twice: here and at {first}'
                self.error(line, "duplicate-id", message, "Give each row its own id.")
            else:
                line_of[row["id"]] = line
                kept.append(row)
        self.rows, self.lines = kept, list(line_of.values())
        return line_of

    def _sections_in_use(self) -> dict[str, Any]:
        """Defines the axes, phases and groups that rows name, and gives the rows their ids."""
        present: set[str] = set().union(*self.rows)
        sections: dict[str, Any] = {}
        if "axis" in present:
            sections["axes"] = self._defined("axis", partial(names.axis_named, library=self.options.library))
        if "phase" in present:
            sections["phases"] = names.in_phase_order(self._defined("phase", names.phase_named))
        if "group" in present:
            sections["product_groups"] = self._defined("group", names.group_named)
        return sections

    def _defined(self, key: str, define: Callable[[str], _Named]) -> tuple[_Named, ...]:
        define = cache(define)
        defined: dict[str, _Named] = {}
        for row in self.rows:
            if key in row:
                item = define(row[key])
                row[key] = defined.setdefault(item.id, item).id
        return tuple(defined.values())

    def _check_links(self, ids: Iterable[str], nodes: set[str]) -> None:
        known = {*ids, *nodes}
        if known.issuperset([link.predecessor for row in self.rows for link in row.get("after", ())]):
            return
        for row, line in zip(self.rows, self.lines, strict=True):
            links = row.get("after", ())
            row["after"] = tuple(link for link in links if link.predecessor in known)
            for link in links:
                if link.predecessor not in known:
                    self._missing_link(row, link, line, ids)

    def _missing_link(self, row: Row, link: Link, line: int, ids: Iterable[str]) -> None:
        message = f'{described(row)} depends on "{link.predecessor}", which is not in the plan'
        remedy = "The link is left out." if self.exported else "Add it, or remove the link."
        if not self.exported and len(self.diagnostics) + len(self.outside_links) < MAX_SUGGESTIONS:
            remedy = suggest(link.predecessor, ids, remedy)
        self.fault(line, "unknown-link", message, remedy)
        if (
            self.options.joins or link.predecessor in self.options.elsewhere
        ):  # reported only if the program lacks it too
            self.outside_links.append(OutsideLink(row["id"], link, self.diagnostics.pop()))

    def _check_estimates(self) -> None:
        parents = {row["parent"] for row in self.rows if "parent" in row}
        faulty = {found.line for found in self.diagnostics if found.code == "bad-estimate"}
        handed_down = self._clear_summaries() if parents else {}
        for row, line in zip(self.rows, self.lines, strict=True):
            if "estimate" in row or "kind" in row or "manual" in row or row["id"] in parents:
                continue
            row["estimate"] = length = handed_down.get(row["id"], ZERO)
            if line not in faulty and row.get("active", True):
                taken = f"its summary's {length}" if length.amount else "no time"
                remedy = f"It takes {taken} until it has one." if self.exported else "Add one, such as 5d."
                self.fault(line, "missing-estimate", f"{described(row)} has no estimate", remedy)

    def _clear_summaries(self) -> dict[str, Duration]:
        handed_down, lost = clear_summaries(self.rows)
        for row, line in zip(self.rows, self.lines, strict=True):
            if own := lost.get(row["id"]):
                message = f"{described(row)} has tasks under it, so its own estimate of {own} is not used"
                self.warn(line, "summary-estimate", message, "Estimate those tasks.")
        return handed_down

    def _task(self, row: Row, line: int) -> Task:
        if not _TRUSTED.issuperset(row):
            try:
                return Task.model_validate(row)
            except ValidationError as error:
                self._report_invalid(row, line, error)
                row = {key: value for key, value in row.items() if key in _TRUSTED}
        return checked_task(row)

    def _report_invalid(self, row: Row, line: int, error: ValidationError) -> None:
        from npi.formats.validation import validation_faults

        for fault in validation_faults(Task, row, error):
            message = f"{described(row)}: {fault.diagnostic.message.partition(': ')[2]}"
            self.diagnostics.append(replace(fault.diagnostic, message=message).at(self.place, line))


def described(row: Row) -> str:
    name = row.get("name")
    return f'Task "{row["id"]}"' + (f" ({names.label(name)[:60]})" if name and name != row["id"] else "")


def _nodes(sections: dict[str, Any]) -> set[str]:
    phases, axes = sections.get("phases", ()), sections.get("axes", ())
    exits = {axis_node(axis.id, phase.id) for axis in axes for phase in phases}
    return exits | {gate_node(phase.id) for phase in phases}


def _settle_gate_rows(builder: PlanBuilder) -> None:
    """A program has its own gates. In a plan that stands alone, `gate:dvt` becomes the task `gate/dvt`."""
    reserved = {row["id"] for row in builder.rows if row["id"].startswith(RESERVED_PREFIXES)}
    if not reserved:
        return
    as_tasks, program = {name: name.replace(":", "/") for name in reserved}, builder.options.joins
    # A program that was made from this file already has them as tasks.
    if program and {task.id for task in program.tasks}.isdisjoint(as_tasks.values()):
        awaited = {
            link.predecessor for row in builder.rows if row["id"] in reserved for link in row.get("after", ())
        }
        reserved |= {name for name in awaited if name.startswith(BugNode.id_prefix)} - {
            task.id for task in program.tasks
        }
        kept = [row["id"] not in reserved for row in builder.rows]
        builder.rows, builder.lines = list(compress(builder.rows, kept)), list(compress(builder.lines, kept))
        builder.stored_dates.clear()  # without those rows, they cannot be reproduced
        outcome = "are not imported, since the program has its own"
    else:
        _rename(builder, as_tasks)
        outcome = "are read as ordinary tasks"
    builder.note(None, "gate-rows", f"Its rows for gates, criteria and sign-offs ({len(reserved)}) {outcome}")


def _rename(builder: PlanBuilder, new: dict[str, str]) -> None:
    for row in builder.rows:
        for key in {"id", "parent"} & row.keys():
            row[key] = new.get(row[key], row[key])
        row["after"] = relinked(row.get("after", ()), new)
    builder.stored_dates = {new.get(name, name): dates for name, dates in builder.stored_dates.items()}
