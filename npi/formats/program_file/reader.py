"""Reads a program file, and reports all of its errors at once.

A faulty item's name still counts as declared, so that a reference to it is not a second error.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import Any, TypeVar

from propcache.api import cached_property
from pydantic import BaseModel, ValidationError

from npi.formats.evidence_as_plan import refuse_evidence
from npi.formats.input_file import InputFile
from npi.formats.parsed_plan import ParsedPlan, Place, PlanOptions
from npi.formats.program_file.plan_files import PlanFile, TakenTasks, link_across_files, take_tasks
from npi.formats.validation import validation_faults, without_blanks
from npi.formats.yaml_tree import read_document
from npi.model.diagnostics import MAX_ERRORS, Diagnostic, InputError, raise_errors, suggest
from npi.model.plan.graph_ids import criterion_node
from npi.model.plan.tasks import Task, with_inherited_placement
from npi.model.program.criteria import Criterion
from npi.model.program.limits import overlong_lists
from npi.model.program.program import DEFAULT_PHASES, Axis, ProductGroup, Program
from npi.model.program.references import Fault, Path, missing_estimates, reference_faults
from npi.model.registers.risks import Risk

FORMAT = "program file"
_Model = TypeVar("_Model", bound=BaseModel)
_KEY_OF_A_BARE_NAME = {"criteria": "use", "plans": "file"}
_STAND_INS = {"id": "unnamed", "start": "2000-01-01", "rule": {"kind": "all_pass", "check": "unread"}}
"""Take the place of required values that are wrong, so that what names their holder is still checked."""


def read_program_file(source: InputFile, options: PlanOptions) -> ParsedPlan:
    return _Reader(source, options).read()


class _Reader:
    def __init__(self, source: InputFile, options: PlanOptions) -> None:
        self.source, self.options = source, options
        self.document = read_document(source)
        self.diagnostics = list(self.document.diagnostics)
        self.errors = len(self.diagnostics)
        self.written_at: dict[str, list[int]] = {}
        """For each list, the position in the file of each item that was kept."""
        self.faulty: set[Path] = set()
        self.taken = TakenTasks()

    def read(self) -> ParsedPlan:
        tree = self._top_level()
        axes_listed, written = "axes" in tree, WrittenNames(tree)
        lists = {
            "tasks": self._items(tree, "tasks", Task),
            "criteria": self._items(tree, "criteria", Criterion),
            "axes": self._items(tree, "axes", Axis),
            "product_groups": self._items(tree, "product_groups", ProductGroup),
            "risks": self._items(tree, "risks", Risk),
        }
        plans = self._items(tree, "plans", PlanFile)
        program = self._without_bad_keys(Program, tree, ())
        if program is None:
            raise InputError(*self.diagnostics)
        program = self._with_plan_files(program.model_copy(update=lists), plans)
        program = program.model_copy(update={"tasks": with_inherited_placement(program.tasks)})
        self.program = program = program if axes_listed else self._with_axes_in_use(program)
        self._refuse_overlong(vars(program))
        partly_read = self.errors > 0
        for fault in (*reference_faults(program), *self._missing_estimates(program)):
            if not (partly_read and written.may_have(fault, every_plan_read=self.taken.whole)):
                self._report_on_program(fault)
        in_order = sorted(self.diagnostics, key=lambda found: (found.file or "", found.line or 0))
        return ParsedPlan(
            program, FORMAT, tuple(in_order), self._place_of, row_numbers=self.taken.row_numbers
        )

    def _top_level(self) -> dict[str, Any]:
        tree = self.document.tree
        if not isinstance(tree, dict) or tree.keys().isdisjoint(("start", "tasks", "plans", "criteria")):
            refuse_evidence(self.source)
        if not isinstance(tree, dict):
            remedy = "Begin with `id:` and `start:`, and list the tasks under `tasks:`."
            raise self.source.error("bad-value", "A program file holds keys with values", remedy, 1)
        self._refuse_overlong(tree)
        if isinstance(tree.get("exited"), dict):
            tree["exited"] = {phase: day or "" for phase, day in tree["exited"].items()}
        tree = without_blanks(tree)
        if (version := tree.pop("format", "1")) != "1":
            message = f'It is in format "{version}", and this version of npi reads format 1'
            raise self.source.error("newer-format", message, "Upgrade npi.", self.document.line(["format"]))
        if self.options.start:
            tree.setdefault("start", self.options.start)
        return dict(tree)

    def _refuse_overlong(self, lists: dict[str, Any]) -> None:
        raise_errors(diagnostic.at(self.source.name) for _, diagnostic in overlong_lists(lists))

    def _items(self, tree: dict[str, Any], key: str, model: type[_Model]) -> tuple[_Model, ...]:
        written = tree.pop(key, [])
        if isinstance(written, dict):
            self._report(
                (key,), Diagnostic("bad-value", f"{key} is not a list", "Begin each item with a dash.")
            )
            written = []
        elif not isinstance(written, list):
            written = [written]
        items, self.written_at[key] = [], []
        for index, item in enumerate(written):
            try:
                read = self._without_bad_keys(model, self._expanded(key, item), (key, index))
            except InputError as error:
                read = None
                for diagnostic in error.diagnostics:
                    self._report((key, index), diagnostic)
            if read is not None:
                items.append(read)
                self.written_at[key].append(index)
        return tuple(items)

    def _expanded(self, key: str, item: Any) -> Any:
        library = self.options.library
        if isinstance(item, str):
            if key == "axes" and item not in library.axes:
                remedy = f"{suggest(item, library.axes)} To define your own, write {{id: {item}}}."
                raise InputError(Diagnostic("unknown-axis", f'The library has no axis "{item}"', remedy))
            item = {_KEY_OF_A_BARE_NAME.get(key, "id"): item}
        if isinstance(item, dict) and key == "criteria" and "use" in item:
            return library.criterion(item)
        if isinstance(item, dict) and key == "axes":
            return library.axes.get(str(item.get("id")), {}) | item
        return item

    def _without_bad_keys(self, model: type[_Model], tree: Any, at: Path) -> _Model | None:
        """The model, without the keys that are wrong."""
        try:
            return model.model_validate(tree)
        except ValidationError as error:
            faults = list(islice(validation_faults(model, tree, error, within=at), MAX_ERRORS + 1))
        for fault in faults:
            self._report((*at, *fault.path), fault.diagnostic)
        self.faulty.add(at)
        if not isinstance(tree, dict):
            return None
        # A fault with no key is a task's dates in the wrong order.
        wrong = {fault.path[0] for fault in faults if fault.path} or {"actual_finish", "manual"}
        if at and "id" in wrong:
            return None
        kept = {key: value for key, value in tree.items() if key not in wrong}
        required = {key: _STAND_INS[key] for key in wrong & _STAND_INS.keys() if key in model.model_fields}
        try:
            return model.model_validate(kept | required)
        except ValidationError:
            return None

    def _with_plan_files(self, program: Program, plans: tuple[PlanFile, ...]) -> Program:
        for index, plan in zip(self.written_at["plans"], plans, strict=True):
            program, diagnostics = take_tasks(program, plan, len(plans) > 1, self.options, self.taken)
            self._refuse_overlong(vars(program))
            for diagnostic in diagnostics:
                self._report(("plans", index), diagnostic)
        program, unresolved = link_across_files(program, self.taken)
        self.diagnostics += unresolved
        return program

    def _with_axes_in_use(self, program: Program) -> Program:
        items: tuple[Task | Criterion, ...] = (*program.tasks, *program.criteria)
        axes = []
        for name in dict.fromkeys(item.axis for item in items if item.axis):
            try:
                axes.append(Axis.model_validate(self.options.library.axes.get(name, {"id": name})))
            except ValidationError:
                continue  # reported with the task that names it
        return program.model_copy(update={"axes": tuple(axes)})

    def _missing_estimates(self, program: Program) -> Iterator[Fault]:
        """Of the tasks written here, unless their estimate was left out for being wrong."""
        sound = {
            n for n, position in enumerate(self.written_at["tasks"]) if ("tasks", position) not in self.faulty
        }
        return (fault for fault in missing_estimates(program) if fault.path[1] in sound)

    def _report(self, path: Path, diagnostic: Diagnostic) -> None:
        placed = diagnostic if diagnostic.file else diagnostic.at(self.source.name, self.document.line(path))
        self._add(placed)

    def _add(self, diagnostic: Diagnostic) -> None:
        self.diagnostics.append(diagnostic)
        self.errors += diagnostic.severity == "error"
        if self.errors > MAX_ERRORS:
            raise_errors(self.diagnostics)

    def _report_on_program(self, fault: Fault) -> None:
        diagnostic = fault.diagnostic
        if fault.other:
            file, line = self._place(fault.other)
            diagnostic = replace(diagnostic, message=f"{diagnostic.message}: here and at {file}:{line}")
        self._add(diagnostic.at(*self._place(fault.path)))

    def _place(self, path: Path) -> Place:
        """From a path in the program to a place in its files."""
        key, index = (*path, None)[:2]
        if isinstance(key, str) and isinstance(index, int) and key in self.written_at:
            positions = self.written_at[key]
            if key == "tasks" and index >= len(positions):
                return self.taken.place_of(self.program.tasks[index].id)
            path = (key, positions[index], *path[2:]) if index < len(positions) else (key,)
        return self.source.name, self.document.line(path)

    def _place_of(self, node_id: str) -> Place:
        return self._place(self._paths[node_id]) if node_id in self._paths else (self.source.name, None)

    @cached_property
    def _paths(self) -> dict[str, Path]:
        paths: dict[str, Path] = {task.id: ("tasks", n) for n, task in enumerate(self.program.tasks)}
        return paths | {criterion_node(c.id): ("criteria", n) for n, c in enumerate(self.program.criteria)}


class WrittenNames:
    def __init__(self, tree: dict[str, Any]) -> None:
        self._tasks, self._criteria = _names(tree.get("tasks")), _names(tree.get("criteria"))
        self._axes, self._phases = _names(tree.get("axes")), _names(tree.get("phases", [*DEFAULT_PHASES]))
        components = _names(tree.get("build")) | _names(tree.get("unit_components"))
        for build in _items(tree.get("builds")):
            components |= _names(build.get("components") if isinstance(build, dict) else None)
        self._by_code = {
            "unknown-axis": self._axes,
            "unknown-phase": self._phases,
            "unknown-group": _names(tree.get("product_groups")),
            "unknown-calendar": _names(tree.get("calendars")),
            "unknown-component": components,
        }

    def may_have(self, fault: Fault, every_plan_read: bool) -> bool:
        """Whether the file defines the name that the fault misses, or a plan that it could not open might."""
        if not fault.unknown:
            return False
        if fault.diagnostic.code in self._by_code:
            return fault.unknown in self._by_code[fault.diagnostic.code]
        match fault.unknown.split(":"):
            case ["criterion", criterion]:
                return criterion in self._criteria
            case ["gate", phase]:
                return phase in self._phases
            case ["axis", axis, phase]:
                return phase in self._phases and (axis in self._axes or not every_plan_read)
        return fault.unknown in self._tasks or not every_plan_read


def _items(written: Any) -> list[Any]:
    """Of a list, of a mapping's keys, or of one item alone."""
    return list(written) if isinstance(written, list | dict) else [written]


def _names(written: Any) -> set[str]:
    names = (item.get("id", item.get("use")) if isinstance(item, dict) else item for item in _items(written))
    return {name for name in names if isinstance(name, str)}
