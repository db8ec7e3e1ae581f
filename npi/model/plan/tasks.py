"""Tasks, and the plan that holds them: all that scheduling needs."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from datetime import date
from typing import Annotated, ClassVar, Literal, Self

from pydantic import Field, NonNegativeInt, model_validator

from npi.model.base import Frozen, Id, Ids, OneOrMany
from npi.model.dates import Day, Moment, date_of
from npi.model.plan.calendar import Calendar
from npi.model.plan.duration import Age, Duration, Length
from npi.model.plan.identities import differing
from npi.model.plan.links import WrittenLink
from npi.model.plan.resources import Assignments, DaysOff, ResourceCalendar, Splits

ConstraintType = Literal[
    "as_late_as_possible",
    "must_start_on",
    "must_finish_on",
    "start_no_earlier_than",
    "start_no_later_than",
    "finish_no_earlier_than",
    "finish_no_later_than",
]
Links = Annotated[tuple[WrittenLink, ...], OneOrMany]
DEFAULT_POOL = "servers"
DEFAULT_PRIORITY = 500
MAX_TASKS = 500_000
MAX_QUANTITY = 1_000_000_000
UPDATE_DAYS = 7
"""With `updates: weekly`, how long a start or finish that has fallen due is taken as on plan."""

INHERITED = ("axis", "phase", "group")
DELIVERY_FIELDS = ("promised", "supplier", "quantity", "received")


class Constraint(Frozen):
    type: ConstraintType
    date: Moment | None = None

    @property
    def hard(self) -> bool:
        """Its date overrides links."""
        return self.type.startswith("must") or self.type.endswith("later_than")

    @property
    def holds_back(self) -> bool:
        """The task cannot come before its date."""
        return self.type.startswith("must") or self.type.endswith("earlier_than")

    @property
    def on_start(self) -> bool:
        """Its date is one for the task's start."""
        return "start" in self.type

    @model_validator(mode="after")
    def _has_its_date(self) -> Self:
        if self.date is None and self.type != "as_late_as_possible":
            raise ValueError(f"{self.type} needs a date. Add one, such as date: 2027-03-01.")
        return self


class ManualDates(Frozen):
    """Dates typed by hand, which links do not move."""

    start: Moment
    finish: Moment | None = None


class Task(Frozen):
    """A piece of work, a milestone, or the summary of the tasks that name it as `parent`."""

    id: Id
    name: str = ""
    kind: Literal["task", "milestone", "tapeout", "delivery"] = "task"
    axis: Id | None = None
    phase: Id | None = None
    group: Id | None = None
    owner: Id | None = None
    parent: Id | None = None
    estimate: Length | None = None
    range: tuple[Length, Length] | None = None
    after: Links = ()
    calendar: Id | None = None
    assignments: Assignments | None = None
    """Who works on it, if not just its owner. An empty list ignores the owner's resource calendar."""
    levelling_delay: Age | None = None
    splits: Splits = ()
    constraint: Constraint | None = None
    deadline: Moment | None = None
    manual: ManualDates | None = None
    actual_start: Moment | None = None
    actual_finish: Moment | None = None
    remaining: Length | None = None
    resume: Moment | None = None
    """When the rest of a started task goes on."""
    percent_complete: Annotated[float, Field(ge=0, le=100)] | None = None
    baseline_finish: Moment | None = None
    servers: NonNegativeInt | dict[Id, NonNegativeInt] = 0
    priority: int = DEFAULT_PRIORITY
    tags: Ids = ()
    notes: str = ""
    active: bool = True
    promised: Day | None = None
    supplier: Id | None = None
    quantity: Annotated[int, Field(ge=1, le=MAX_QUANTITY)] | None = None
    received: Annotated[int, Field(ge=0, le=MAX_QUANTITY)] = 0
    """How many of a delivery have arrived so far. Its `actual_finish` says that all have."""

    is_task: ClassVar[bool] = True
    """False for a `Node`, which npi adds to the plan."""
    label_prefix: ClassVar[str] = ""
    """Goes before its title in a chart."""
    always_shown: ClassVar[bool] = True
    """A drawn path includes it even when it takes no time."""

    @property
    def title(self) -> str:
        return self.name or self.id

    @property
    def people(self) -> tuple[str, ...]:
        """Those whose days off hold it up."""
        if self.assignments:
            return tuple(each.who for each in self.assignments)
        return (self.owner,) if self.owner else ()

    @property
    def finished(self) -> bool:
        return self.actual_finish is not None or self.percent_complete == 100

    @property
    def time_left(self) -> Duration | float | None:
        """What it states of its unfinished work: the `remaining` time, or else the percentage complete."""
        if self.finished:
            return None
        return self.remaining or self.percent_complete or None

    @property
    def awaits_promise(self) -> bool:
        """It is a delivery that has yet to arrive, and whose date does not come from an estimate."""
        return self.kind == "delivery" and not self.finished and bool(self.promised or not self.estimate)

    def work_spans(self, minutes_per_day: int) -> list[tuple[int, int]]:
        """When its estimate is worked, between its splits: in working minutes from its start."""
        estimate = self.estimate.minutes(minutes_per_day) if self.estimate else 0
        spans, done, paused = [], 0, 0
        for split in sorted(self.splits, key=lambda each: each.after.minutes(minutes_per_day)):
            if (after := split.after.minutes(minutes_per_day)) < estimate:
                spans.append((done + paused, after + paused))
                done, paused = after, paused + split.pause.minutes(minutes_per_day)
        return [span for span in (*spans, (done + paused, estimate + paused)) if span[0] < span[1]]

    def pauses_within(self, minutes_left: int, minutes_per_day: int) -> int:
        """How much of its last working minutes lies in splits."""
        if self.manual or not self.splits or not (spans := self.work_spans(minutes_per_day)):
            return 0
        since = max(0, spans[-1][1] - minutes_left)
        return spans[-1][1] - since - sum(end - max(begin, since) for begin, end in spans if end > since)

    def _check_delivery(self) -> None:
        if self.kind != "delivery":
            key = next(key for key in DELIVERY_FIELDS if getattr(self, key))
            raise ValueError(f"Only a delivery has `{key}`. Add kind: delivery.")
        if self.quantity and self.received >= self.quantity and not self.finished:
            raise ValueError(f"All {self.quantity:,} are received, on no date. Give its actual_finish.")

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if self.promised or self.supplier or self.quantity or self.received:
            self._check_delivery()
        spans = [(self.actual_start, self.actual_finish)]
        if self.manual:
            spans.append((date_of(self.manual.start), self.manual.finish))
        for start, finish in spans:
            if start and finish and _is_before(finish, start):
                raise ValueError(
                    f"It finishes on {finish}, before it starts on {start}. Correct one of the two."
                )
        return self


def _is_before(one: date, other: date) -> bool:
    """A bare date is neither before nor after a time on that day."""
    return one < other if type(one) is type(other) else date_of(one) < date_of(other)


_TASK_DEFAULTS = {name: field.default for name, field in Task.model_fields.items()}


def checked_task(fields: dict[str, object]) -> Task:
    """A task from values that are already valid and of their final types.

    It sets pydantic's attributes directly, since it runs for every row of an import: `model_validate` takes
    twice as long, and `model_construct` over ten times. A test checks that it equals a validated task.
    """
    task = Task.__new__(Task)
    assign = object.__setattr__
    assign(task, "__dict__", _TASK_DEFAULTS | fields)
    assign(task, "__pydantic_fields_set__", set(fields))
    assign(task, "__pydantic_extra__", None)
    assign(task, "__pydantic_private__", None)
    return task


class ServerSupply(Frozen):
    """The pool's total from that day on."""

    since: Day = Field(alias="from")
    count: NonNegativeInt
    pool: Id = DEFAULT_POOL


class Plan(Frozen):
    name: str = ""
    start: Moment
    minutes_per_day: int = Field(default=480, ge=1, le=1440)
    critical_float_days: float = 0
    calendar: Calendar = Field(default_factory=Calendar)
    calendars: dict[Id, Calendar] = Field(default_factory=dict)
    resource_calendars: dict[Id, ResourceCalendar] = Field(default_factory=dict)
    days_off: tuple[DaysOff, ...] = ()
    servers: tuple[ServerSupply, ...] = ()
    updates: Literal["weekly"] | None = None
    tasks: tuple[Task, ...] = ()

    @property
    def counts_from(self) -> Mapping[str, date]:
        """By id: the day from which a stated length runs. A file knows none, so uses its status date."""
        return {}


def replaced_tasks(old: Sequence[Task], new: Sequence[Task]) -> list[tuple[Task, Task]] | None:
    """The pairs that stand in the same place and are not one object. None if the lengths differ.

    Revisions of a plan share their unchanged tasks, so this finds an edit without reading any task.
    """
    if len(old) != len(new):
        return None
    return [(old[n], new[n]) for n in differing(old, new)]


def with_inherited_placement(tasks: Sequence[Task]) -> tuple[Task, ...]:
    placed = list(tasks)
    children: dict[str | None, list[int]] = defaultdict(list)
    for index, task in enumerate(tasks):
        children[task.parent].append(index)
    outermost_first = children.pop(None, [])
    for index in outermost_first:
        parent = placed[index]
        for child in children.pop(parent.id, ()):
            own = vars(placed[child])
            if taken := {key: vars(parent)[key] for key in INHERITED if vars(parent)[key] and not own[key]}:
                placed[child] = placed[child].model_copy(update=taken)
            outermost_first.append(child)
    return tuple(placed)
