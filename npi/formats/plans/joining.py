"""Fits a plan's tasks to the program that they join: its ids, axes, phases, calendar and length of day."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cache
from typing import Any

from pydantic import Field

from npi.formats.parsed_plan import OutsideLink, ParsedPlan
from npi.formats.plans.names import Named, file_stem, label, matching_id
from npi.formats.plans.outline import with_descendants
from npi.formats.table_layout import Layout
from npi.model.base import MAX_ID_LENGTH, Frozen, Id
from npi.model.dates import date_of
from npi.model.diagnostics import Diagnostic, suggest
from npi.model.plan.calendar import Calendar
from npi.model.plan.duration import Duration
from npi.model.plan.links import Link, relinked
from npi.model.plan.resources import Assignment, DaysOff, ResourceCalendar, Split
from npi.model.plan.tasks import Constraint, ServerSupply, Task, with_inherited_placement
from npi.model.program.program import Program

_SECTIONS = {"axis": "axes", "phase": "phases", "group": "product_groups"}


class Placement(Frozen):
    axis: Id | None = None
    phase: Id | None = None
    group: Id | None = None


class ImportOptions(Placement, Layout):
    """How to import a plan. The axis, phase and group are defaults for tasks that have none."""

    prefix: str | None = Field(default=None, max_length=100, pattern=r"^([^\s\x00-\x1f][^\x00-\x1f]*)?$")
    summaries: dict[str, Placement] = Field(default_factory=dict)
    """By the summary task's name or id."""


@dataclass
class Part:
    """What one plan adds to a program."""

    tasks: tuple[Task, ...] = ()
    calendars: dict[str, Calendar] = field(default_factory=dict)
    resource_calendars: dict[str, ResourceCalendar] = field(default_factory=dict)
    days_off: tuple[DaysOff, ...] = ()
    servers: tuple[ServerSupply, ...] = ()
    outside_links: tuple[OutsideLink, ...] = ()
    diagnostics: list[Diagnostic] = field(default_factory=list)


def joined(parsed: ParsedPlan, file: str, program: Program, how: ImportOptions) -> Part:
    plan, prefix, stated = parsed.program, how.prefix or "", parsed.stated or frozenset()
    part = Part(diagnostics=list(_faults(plan, file, how)))
    tasks = _placed(plan, program, how)
    if "start" in stated and date_of(plan.start) != date_of(program.start):
        tasks = _held_until(tasks, plan.start)
    if "minutes_per_day" in stated and plan.minutes_per_day != program.minutes_per_day:
        tasks = [_rescaled(task, plan.minutes_per_day, program.minutes_per_day) for task in tasks]
    # The plan's main calendar, which its tasks know as None, is named after its file.
    main = {None: plan.calendar} if "calendar" in stated and plan.calendar != program.calendar else {}
    names: dict[str | None, str] = {}
    for name, calendar in (main | plan.calendars).items():
        names[name] = label(prefix + (name or file_stem(file))) or "plan"
        part.calendars[names[name]] = calendar
    people, on_their_own = _resource_calendars(plan, has_main=bool(main))
    part.resource_calendars = {
        name: each.model_copy(update={"base": names.get(each.base, each.base)})
        for name, each in people.items()
    }
    part.days_off = tuple(
        each.model_copy(update={"who": names.get(each.who, each.who)}) for each in plan.days_off
    )
    tasks = [
        task if task.id in on_their_own else _updated(task, calendar=names.get(task.calendar, task.calendar))
        for task in tasks
    ]
    part.tasks = prefixed(tasks, prefix)
    pools = {supply.pool for supply in program.servers}
    part.servers = tuple(supply for supply in plan.servers if supply.pool not in pools)
    part.outside_links = tuple(
        each._replace(successor=prefix + each.successor) for each in parsed.outside_links
    )
    return part


def _resource_calendars(plan: Program, has_main: bool) -> tuple[dict[str, ResourceCalendar], set[str]]:
    """And the tasks that must not name the plan's main calendar, which would limit someone on another."""
    people, tasks = dict(plan.resource_calendars), set[str]()
    elsewhere = {name for name, each in people.items() if each.base and has_main}
    for task in plan.tasks if elsewhere else ():
        if not task.calendar and task.assignments != () and not elsewhere.isdisjoint(task.people):
            people = dict.fromkeys(task.people, ResourceCalendar()) | people
            tasks.add(task.id)
    return people, tasks


def prefixed(tasks: Sequence[Task], prefix: str) -> tuple[Task, ...]:
    return renamed(tasks, {task.id: prefix + task.id for task in tasks} if prefix else {})


def renamed(tasks: Iterable[Task], new: Mapping[str, str]) -> tuple[Task, ...]:
    if not new:
        return tuple(tasks)
    return tuple(
        _updated(
            task,
            id=new.get(task.id, task.id),
            parent=task.parent and new.get(task.parent, task.parent),
            after=relinked(task.after, new),
        )
        for task in tasks
    )


def with_links(tasks: Iterable[Task], links: Iterable[tuple[str, Link]]) -> tuple[Task, ...]:
    """Each link is paired with its successor's id."""
    added: dict[str, list[Link]] = {}
    for successor, link in links:
        added.setdefault(successor, []).append(link)
    return tuple(_updated(task, after=(*task.after, *added.get(task.id, ()))) for task in tasks)


def _updated(task: Task, **fields: Any) -> Task:
    return task if fields.items() <= vars(task).items() else task.model_copy(update=fields)


def _faults(plan: Program, file: str, how: ImportOptions) -> Iterator[Diagnostic]:
    names = {name for task in plan.tasks for name in (task.id, task.name)}
    for name in how.summaries.keys() - names:
        yield Diagnostic("unknown-summary", f'"{file}" has no task "{name}"', suggest(name, sorted(names)))
    if max((len(task.id) for task in plan.tasks), default=0) + len(how.prefix or "") > MAX_ID_LENGTH:
        message = f'With its prefix, an id in "{file}" is over {MAX_ID_LENGTH} characters'
        yield Diagnostic("bad-id", message, "Use a shorter prefix.")


def _placed(plan: Program, program: Program, how: ImportOptions) -> Sequence[Task]:
    @cache
    def known_as(key: str, written: str) -> str:
        own: Sequence[Named] = getattr(plan, _SECTIONS[key])
        names = [written, *(item.name for item in own if item.id == written)]
        return matching_id(names, getattr(program, _SECTIONS[key])) or written

    placed, nowhere = [], Placement()
    for task in plan.tasks:
        stated = how.summaries.get(task.id) or how.summaries.get(task.name) or nowhere
        # The first that gives a value wins. A task under a summary inherits the rest from it.
        places = (stated, task) if task.parent else (stated, task, how)
        written = {key: next(filter(None, (vars(each)[key] for each in places)), None) for key in _SECTIONS}
        placed.append(_updated(task, **{key: known_as(key, name) for key, name in written.items() if name}))
    return with_inherited_placement(placed)


def _held_until(tasks: Sequence[Task], start: date) -> list[Task]:
    """Constrains the tasks that began with their own plan, so they do not move to the program's start."""
    active = {task.id for task in tasks if task.active}
    pushed = (
        task.id
        for task in tasks
        if any(link.type != "FF" and link.predecessor in active for link in task.after)
    )
    summaries = {task.parent for task in tasks}
    exempt = with_descendants(pushed, ((task.id, task.parent) for task in tasks)) | summaries
    hold = Constraint(type="start_no_earlier_than", date=start)
    return [task if task.id in exempt or task.manual else _held(task, hold) for task in tasks]


def _held(task: Task, hold: Constraint) -> Task:
    """A task has one constraint. With no link to override, "finish no later than" equals a deadline."""
    if task.constraint is None:
        return _updated(task, constraint=hold)
    if task.constraint.type == "finish_no_later_than" and not task.deadline:
        return _updated(task, constraint=hold, deadline=task.constraint.date)
    return task


def _rescaled(task: Task, old: int, new: int) -> Task:
    """A day of ten hours is a day and a quarter of eight."""

    def scaled(length: Duration) -> Duration:
        in_days = length.unit in ("d", "w", "mo") and not length.elapsed
        return Duration.of_minutes(length.minutes(old), new) if in_days else length

    return _updated(
        task,
        estimate=task.estimate and scaled(task.estimate),
        remaining=task.remaining and scaled(task.remaining),
        splits=tuple(Split(after=scaled(each.after), pause=scaled(each.pause)) for each in task.splits),
        assignments=task.assignments
        and tuple(
            Assignment(who=each.who, until=each.until and scaled(each.until)) for each in task.assignments
        ),
        range=task.range and tuple(map(scaled, task.range)),
        after=tuple(link._replace(lag=scaled(link.lag)) for link in task.after),
    )
