"""Reads what is typed or pasted into a row's cells, and gives the task's fields as in the program file."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import date
from typing import Any

from npi.formats.plans.names import Named, folded, matching_id
from npi.formats.plans.table import cells
from npi.formats.plans.table.links import Finder, links_in, parse_lag
from npi.formats.tabular.numbers import Numbers
from npi.model.dates import AmbiguousDateError, Dates, date_of
from npi.model.diagnostics import suggest
from npi.model.plan.duration import Duration
from npi.model.plan.edits import written
from npi.model.plan.links import Link
from npi.model.plan.tasks import Task
from npi.model.plan.worktime import wall_minutes
from npi.readiness.assessment import Assessment

DATE_COLUMNS = (
    "start",
    "finish",
    "actual_start",
    "actual_finish",
    "deadline",
    "constraint_date",
    "promised",
    "resume",
)
COLUMNS = (
    *("name", "estimate", "after", "owner", "remaining", "percent_complete", "phase", "axis", "group"),
    *("kind", "servers", "priority", "tags", "notes", "best", "worst", "constraint", "active", "manual"),
    *("supplier", "quantity", "received", "levelling_delay", "splits", *DATE_COLUMNS),
)

Fields = dict[str, Any]


class CellError(ValueError):
    def __init__(self, column: str, cause: object) -> None:
        super().__init__(str(cause))
        self.column = column


class CellReader:
    """Reads rows that were entered together, so that their dates share one order of day and month."""

    def __init__(self, assessment: Assessment, rows: Sequence[Mapping[str, str]], find: Finder) -> None:
        self._program, self._schedule = assessment.program, assessment.with_servers.schedule
        self._today, self._find = date_of(assessment.status_date or self._program.start), find
        self._dates = Dates(text for row in rows for key in DATE_COLUMNS if (text := row.get(key)))
        self._numbers = Numbers(text for row in rows if (text := row.get("estimate")))
        self.notes: dict[str, None] = {}
        """What the person should know of how a cell was taken."""

    def fields(self, row: Mapping[str, str], task: Task | None) -> Fields:
        """`task` is None for a new row."""
        values = {column: self._value(column, text.strip()) for column, text in row.items()}
        fields = {key: value for key, value in values.items() if key in Task.model_fields}
        if "after" in values:
            fields["after"] = written_links(_with_reasons(values["after"] or (), task))
        if {"best", "worst"} & values.keys():
            fields["range"] = _range(values, task)
        if {"constraint", "constraint_date"} & values.keys():
            fields["constraint"] = self._constraint(values, task)
        # In a whole row, the dates follow from the estimate and the links.
        if "start" in values and not any(map(values.get, ("after", "constraint", "actual_start"))):
            fields |= self._starting(values["start"], task)
        if values.get("finish") and not values.get("estimate"):
            fields |= self._finishing(values["finish"], values.get("start"), task, fields)
        return {key: value.isoformat() if isinstance(value, date) else value for key, value in fields.items()}

    def _value(self, column: str, text: str) -> Any:
        if column not in COLUMNS:
            raise CellError(column, "It cannot be edited.")
        try:
            return self._parser(column)(text) if text else None
        except AmbiguousDateError as error:
            days = " or ".join(f"{day.day} {day:%b %Y}" for day in error.days)
            raise CellError(column, f'"{text}" could be {days}. Write one of those.') from None
        except ValueError as error:
            raise CellError(column, error) from None

    def _parser(self, column: str) -> Callable[[str], Any]:
        program, numbers = self._program, self._numbers
        parsers: dict[str, Callable[[str], Any]] = {
            **dict.fromkeys(DATE_COLUMNS, self._date),
            **dict.fromkeys(("estimate", "remaining", "best", "worst", "levelling_delay"), self._length),
            "splits": _no_new_splits,
            "after": self._links,
            "percent_complete": lambda text: cells.percent(text, numbers, 1) or None,
            "phase": lambda text: _one_of(text, program.phases, "a phase"),
            "axis": lambda text: _one_of(text, program.axes, "an axis"),
            "group": lambda text: _one_of(text, program.product_groups, "a product group"),
            "kind": cells.kind,
            "servers": lambda text: cells.servers(text, numbers),
            **dict.fromkeys(
                ("priority", "quantity", "received"), lambda text: cells.whole_number(text, numbers)
            ),
            "tags": lambda text: list(cells.tags(text)),
            "constraint": cells.constraint_type,
            "active": cells.yes_or_no,
            "manual": _only_cleared,
            "name": lambda text: " ".join(text.split()),
        }
        return parsers.get(column, str)

    def _length(self, text: str) -> str:
        length = cells.length(text, self._numbers, "d", self._program.minutes_per_day)
        if length.unit == "m":
            self.notes[f'"{text}" is read as minutes. Write mo for months.'] = None
        return str(length)

    def _date(self, text: str) -> date:
        """Without a year, `12 Mar` is the nearest such day."""
        if text.casefold() == "today":
            return self._today
        if len(words := text.replace("-", " ").split()) == 2 and any(map(str.isalpha, words)):
            with suppress(ValueError):
                years = range(self._today.year - 1, self._today.year + 2)
                days = (date_of(Dates(()).parse(f"{' '.join(words)} {year}")) for year in years)
                return min(days, key=lambda day: abs(day - self._today))
        return self._dates.parse(text)

    def _links(self, text: str) -> list[Link]:
        def find(name: str) -> str | None:
            if found := self._find(name):
                known.add(found)
            return found

        known: set[str] = set()
        links = list(links_in(text, find, lambda lag: parse_lag(lag, self._program.minutes_per_day)))
        if unknown := [link.predecessor for link in links if link.predecessor not in known]:
            raise ValueError(f'There is no row "{unknown[0]}". Write row numbers, such as 12, 15SS+2d.')
        return list(dict.fromkeys(links))

    def _constraint(self, values: Fields, task: Task | None) -> Fields | None:
        held = written(task).get("constraint", {}) if task else {}
        kind = values.get("constraint", held.get("type", "start_no_earlier_than"))
        if kind in (None, "as_late_as_possible"):
            return kind and {"type": kind}
        if "constraint" not in values and not values["constraint_date"]:
            return None
        day = values.get("constraint_date") or held.get("date")
        if not day:  # as in MS Project, it takes the date that the task has
            dated = self._schedule.start_of if "start" in kind else self._schedule.finish_of
            day = dated(task.id).date() if task and task.active else self._today
        return {"type": kind, "date": day if isinstance(day, str) else day.isoformat()}

    def _starting(self, day: date | None, task: Task | None) -> Fields:
        held = task.constraint if task else None
        if task and (task.actual_start or task.finished):
            return {"actual_start": day}
        if task and task.awaits_promise and day:
            return {"promised": date_of(day)}
        if task and task.manual:
            estimate = task.estimate or self._between(task.manual.start, task.manual.finish, task)
            return {"manual": day and {"start": day.isoformat()}, "estimate": str(estimate)}
        if day is None:
            return {"constraint": None} if held and held.on_start else {}
        kind = "must_start_on" if held and held.type == "must_start_on" else "start_no_earlier_than"
        if held and held.type != kind:
            self.notes[f'That replaces the constraint "{held.type.replace("_", " ")}".'] = None
        elif task and kind != "must_start_on":
            self.notes["It now starts no earlier than that day. Clear Start to let its links decide."] = None
        fields: Fields = {"constraint": {"type": kind, "date": day.isoformat()}}
        if task and task.levelling_delay:
            self.notes["That replaces its levelling delay."] = fields["levelling_delay"] = None
        return fields

    def _finishing(self, day: date, start: date | None, task: Task | None, fields: Fields) -> Fields:
        """It sets the length that ends on that day."""
        schedule = self._schedule
        if task is None or not task.active:
            if start is None:
                raise CellError("finish", "Give it a start or an estimate as well.")
            return {"estimate": str(self._between(start, day, task))}
        number = schedule.position(task.id)
        if schedule.network.summary[number]:
            raise CellError("finish", "A summary ends with its last task. Give it a deadline instead.")
        if task.finished:
            return {"actual_finish": day}
        if task.awaits_promise:
            return {"promised": date_of(day)}
        if task.manual:
            begins = (start or task.manual.start).isoformat()
            return {"manual": {"start": begins, "finish": day.isoformat()}}
        if task.estimate is None or not task.estimate.amount:
            return {"constraint": {"type": "finish_no_earlier_than", "date": day.isoformat()}}
        if task.actual_start or task.time_left or "actual_start" in fields:
            resumes = max(wall_minutes(self._today), int(schedule.early_walls.start[number]))
            return {"remaining": str(self._between(resumes, day, task))}
        return {"estimate": str(self._between(start or schedule.start_of(task.id), day, task))}

    def _between(self, start: date | int, finish: date | None, task: Task | None) -> Duration:
        network = self._schedule.network
        number = network.index.get(task.id) if task else None
        calendar = self._schedule.calendar if number is None else network.office_calendar(number)
        begins = start if isinstance(start, int) else calendar.as_start(start)
        ends = calendar.as_finish(finish) if finish else begins
        elapsed = number is not None and network.is_elapsed(number)
        working = calendar if number is None else network.calendar_of(number)
        minutes = int(working.work_between(begins, ends))
        minutes -= task.pauses_within(minutes, self._program.minutes_per_day) if task else 0
        if finish and minutes <= 0:
            remedy = "If it is done, give the day under Finished."
            raise CellError("finish", f"That leaves it no working time. {remedy}")
        return Duration.of_minutes(minutes, self._program.minutes_per_day, elapsed)


def written_links(links: Iterable[Link]) -> list[Any] | None:
    return written(Task.model_construct(id="", after=tuple(links))).get("after")


def _with_reasons(links: Iterable[Link], task: Task | None) -> list[Link]:
    """A cell does not show a link's `why`, so retyping the cell must keep it."""
    reasons = {link.predecessor: link.why for link in task.after} if task else {}
    return [link._replace(why=reasons.get(link.predecessor, "")) for link in links]


def _range(values: Fields, task: Task | None) -> list[str] | None:
    """An end that is not given is the estimate."""
    estimate = values.get("estimate") or (task and task.estimate)
    best, worst = task.range if task and task.range else (None, None)
    ends = values.get("best", best), values.get("worst", worst)
    ends_or_estimate = [str(end or estimate or ends[0] or ends[1]) for end in ends]
    return ends_or_estimate if any(ends) and set(ends_or_estimate) != {str(estimate)} else None


def _one_of(text: str, known: Sequence[Named], what: str) -> str:
    """By its id or name, or by how only one of the names begins."""
    begun = [
        item.id for item in known if folded(text) and folded(item.name or item.id).startswith(folded(text))
    ]
    if found := matching_id([text], known) or (len(begun) == 1 and begun[0]):
        return found
    remedy = suggest(text, [item.name or item.id for item in known]) or "Add it under Set-up."
    raise ValueError(f'"{text[:80]}" is not {what} of this program. {remedy}')


def _no_new_splits(_: str) -> None:
    raise ValueError("Splits come from the imported plan. Clear this to let the task run without a pause.")


def _only_cleared(_: str) -> None:
    raise ValueError("Type into Start and Finish to change them, or clear this to let its links move it.")
